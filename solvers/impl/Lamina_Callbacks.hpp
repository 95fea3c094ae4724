#pragma once

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

// Runs code of the user's within a collective algorithm. If that throws on one rank, the others would wait for it for
// ever. So the rank keeps the exception and goes on, until all ranks reach `rethrow`.
class Callbacks {
 public:
  // `ranks` is null if there is one rank, or if no rank has any such code.
  explicit Callbacks(const Ranks* ranks) : ranks_(ranks) {}

  template <class Call>
  void call(const Call& user_code) {
    if (ranks_ == nullptr) return user_code();
    try {
      user_code();
    } catch (...) {
      if (!first_failure_) first_failure_ = std::current_exception();
    }
  }

  // Collective.
  void rethrow() const {
    if (ranks_ == nullptr) return;
    ranks_->all_or_none("solve", [&] {
      if (first_failure_) std::rethrow_exception(first_failure_);
    });
  }

 private:
  const Ranks* ranks_;
  std::exception_ptr first_failure_;
};

}  // namespace Lamina::Impl
