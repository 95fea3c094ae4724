#include "formats/impl/Lamina_Origin.hpp"

#include <atomic>

namespace Lamina::Impl {

// The address keeps apart the numbers of two copies of the library in one process.
std::uint64_t new_identity() {
  static std::atomic<std::uint64_t> count;
  return hash_of(hash_of(0, reinterpret_cast<std::uintptr_t>(&count)), ++count);
}

template PatternKey key_of_indices(const DefaultExec&, Index, const Shape&, const IndexList&, const IndexList&);

}  // namespace Lamina::Impl
