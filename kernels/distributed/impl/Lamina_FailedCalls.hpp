#pragma once

#include <initializer_list>

#include "core/impl/Lamina_Hash.hpp"

namespace Lamina::Impl {

// Which calls have failed on this rank, as a hash that is zero if none has. Outermost calls are numbered apart from
// nested ones, because a user's callback may make more calls on one rank than on another.
class FailedCalls {
 public:
  std::uint64_t hash() const { return hash_; }

  void begin_call() {
    if (depth_++ > 0) {
      ++nested_calls_;
    } else {
      ++calls_;
      nested_calls_ = 0;
      hash_before_call_ = hash_;
    }
  }

  // The failure of an outermost call replaces those nested in it, so it does not matter where the exception began.
  void end_call(bool has_failed) {
    --depth_;
    if (has_failed)
      hash_ = depth_ == 0 ? hash_of(hash_before_call_, calls_) : hash_of(hash_of(hash_, calls_), nested_calls_);
  }

  // A call that is not collective has no number of its own, and no later failure replaces it.
  void add_local_failure() {
    for (std::uint64_t* hash : {&hash_, &hash_before_call_}) *hash = hash_of(~*hash, calls_);
  }

  void clear() { hash_ = hash_before_call_ = calls_ = nested_calls_ = 0; }

 private:
  std::uint64_t hash_ = 0;
  std::uint64_t hash_before_call_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t nested_calls_ = 0;
  int depth_ = 0;
};

}  // namespace Lamina::Impl
