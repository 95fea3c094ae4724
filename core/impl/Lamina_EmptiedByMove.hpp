#pragma once

#include <utility>

namespace Lamina::Impl {

// The members of a handle. A plain move would take their memory but leave their sizes and pointers behind; this one
// leaves what a default-made handle has.
template <class Members>
struct EmptiedByMove : Members {
  EmptiedByMove() : Members() {}
  EmptiedByMove(Members members) : Members(std::move(members)) {}
  EmptiedByMove(const EmptiedByMove&) = default;
  EmptiedByMove(EmptiedByMove&& other) noexcept : Members(other.take()) {}
  EmptiedByMove& operator=(const EmptiedByMove&) = default;

  EmptiedByMove& operator=(EmptiedByMove&& other) noexcept {
    Members::operator=(other.take());
    return *this;
  }

 private:
  Members take() { return std::exchange<Members>(*this, Members()); }
};

}  // namespace Lamina::Impl
