#pragma once

#include <functional>
#include <mutex>
#include <typeindex>

#include "Lamina_Arena.hpp"

namespace Lamina::Impl {

// One operation's hold on the work arrays of an execution space instance. They grow and are never freed before
// Kokkos::finalize, because a captured graph may still point into an outgrown one. The hold keeps another host
// thread from queueing kernels that use them between this operation's own.
class Scratch {
 public:
  // Arrays for different uses may be in use together. Counters, which only CUDA kernels use, start at zero, and
  // must be left so.
  enum Use {
    row_parts,
    counters,
    dot_terms,
    result,
    staging,
    first_small,  // copies of small operands from the host
    second_small,
    image,    // of vectors under an inner-product matrix
    factors,  // the small matrices of an algorithm
    packed,   // a small operand in the layout that a library call needs
    row_chunk,
    use_count
  };

  Scratch(std::uint32_t instance, Allocator allocator) : instance_(instance), allocator_(allocator) {}

  // Takes the hold now, and not at the first get().
  void hold();

  // Null for a count of zero, which costs nothing.
  template <class T>
  T* get(Use use, Index count) {
    return count == 0 ? nullptr : static_cast<T*>(reserve(use, count * static_cast<Index>(sizeof(T))));
  }

  // The instance's one object of this type, such as a library's handle. It is made from the instance's arena and
  // these arguments when it is first asked for.
  template <class T, class... Arguments>
  T& keep(const Arguments&... arguments) {
    return *static_cast<T*>(kept(typeid(T), [&](Arena& arena) { return std::make_shared<T>(arena, arguments...); }));
  }

 private:
  struct Pool;

  void* reserve(Use use, Index bytes);
  void* kept(std::type_index type, const std::function<std::shared_ptr<void>(Arena&)>& make);

  std::uint32_t instance_;
  Allocator allocator_;
  Pool* pool_ = nullptr;
  std::unique_lock<std::mutex> hold_;
};

}  // namespace Lamina::Impl
