#pragma once

#include <cstdint>
#include <string>

#include "core/Lamina_Error.hpp"

namespace Lamina {

namespace Impl {
template <class T>
struct BtaStorage;
}

/// The exception of a Cholesky factorisation whose matrix is not positive definite, or holds or leads to Inf or NaN.
/// The handles stay valid, so the call can be repeated with new values.
class NotPositiveDefinite : public Error {
 public:
  /// The diagonal block in which the factorisation failed, counted from zero; BtaShape::num_blocks for the arrow's tip.
  std::int64_t block() const { return block_; }

 private:
  template <class T>
  friend struct Impl::BtaStorage;

  NotPositiveDefinite(const std::string& message, std::int64_t block) : Error(message), block_(block) {}

  std::int64_t block_;
};

}  // namespace Lamina
