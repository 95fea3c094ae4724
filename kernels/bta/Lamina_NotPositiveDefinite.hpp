#pragma once

#include <cstdint>
#include <string>

#include "core/Lamina_Error.hpp"

namespace Lamina {

namespace Impl {
template <class T>
struct BtaStorage;
}

/// What a Cholesky factorisation throws for a matrix that is not positive definite, or that holds or leads to Inf or
/// NaN. Nothing else is harmed: the next call may succeed.
class NotPositiveDefinite : public Error {
 public:
  /// The block where it showed, counted from zero; num_blocks for the arrow's tip.
  std::int64_t block() const { return block_; }

 private:
  template <class T>
  friend struct Impl::BtaStorage;

  NotPositiveDefinite(const std::string& message, std::int64_t block) : Error(message), block_(block) {}

  std::int64_t block_;
};

}  // namespace Lamina
