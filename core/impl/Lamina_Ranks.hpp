// The processes that share the rows of vectors and matrices. Neither mpi.h nor Kokkos is included.
#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/impl/Lamina_Hash.hpp"
#include "core/impl/Lamina_Indices.hpp"
#include "core/impl/Lamina_Messages.hpp"

namespace Lamina::Impl {

struct Message {
  int rank;  // of the other end
  void* data;
  Index bytes;
};

// Another rank, and how many items go to it or come from it.
struct Neighbour {
  int rank;
  Index count;
};

// By itself this is one process alone; Lamina_Mpi.cpp overrides it. Every rank makes the same calls in the same order.
//
// A call that throws on some ranks only would pair their next call with the others' earlier one. So each rank records
// which of its calls have failed, every message and reduction carries a hash of that, and ranks that differ throw.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }

  // Whether messages may lie in the memory of the GPU execution space with this name.
  virtual bool takes_memory_of(const std::string& /*space*/) const { return false; }

  // Records the failure of a call that is not collective, but on which the results of other ranks depend.
  virtual void count_failed_call() const {}

  // In place, and with the same bits on every rank. The array has room for one more number.
  virtual void add_up(const char* /*operation*/, double* /*sums*/, Index /*count*/) const {}
  virtual void add_up(const char* /*operation*/, long double* /*sums*/, Index /*count*/) const {}

  // NaN if any is.
  virtual long double maximum(const char* /*operation*/, long double own) const { return own; }

  // The numbers of all ranks, one rank after another.
  virtual std::vector<Index> gather(const char* /*operation*/, std::vector<Index> own) const { return own; }

  // Tells each receiver its count, and returns the ranks that have named this one, in rising order. No other rank gets
  // a message. It must be called within all_or_none.
  virtual std::vector<Neighbour> find_senders(const char* /*operation*/,
                                              const std::vector<Neighbour>& /*receivers*/) const {
    return {};
  }

  virtual std::string broadcast(const char* /*operation*/, int /*root*/, const std::string& own) const { return own; }

  // Calls `meanwhile` while the messages are under way. None goes to this rank itself.
  virtual void exchange(const char* /*operation*/, const std::vector<Message>& /*receives*/,
                        const std::vector<Message>& /*sends*/, const std::function<void()>& meanwhile) const {
    meanwhile();
  }

  // Of the counts of the ranks before this one.
  virtual Index sum_before(const char* /*operation*/, Index /*own*/) const { return 0; }

  // Of a count from each rank.
  Index total(const char* operation, Index own) const {
    double sum[2] = {static_cast<double>(own)};
    add_up(operation, sum, 1);
    return static_cast<Index>(sum[0]);
  }

  // Whether all ranks give these same numbers or enumerators. If they do not, at least one rank learns of it.
  template <class... Numbers>
  bool agree_on(const char* operation, Numbers... numbers) const {
    std::uint64_t hash = 0;
    ((hash = hash_of(hash, std::hash<Numbers>()(numbers))), ...);
    const auto own = static_cast<Index>(hash >> 34);  // small enough for an exact sum over millions of ranks
    return total(operation, own) == own * size();
  }

  // If `work` throws on any rank, this throws on all. The work may communicate through this object, and may call this
  // function again, since each communication within it begins with check_in. But it cannot recover from a failure.
  void all_or_none(const char* operation, const std::function<void()>& work) const {
    if (size() == 1) return work();
    std::optional<std::string> own_failure;
    ++open_works_;
    try {
      work();
    } catch (const std::exception& error) {
      own_failure = error.what();
    } catch (...) {
      own_failure = text("Lamina::", operation, ": an exception that is no std::exception");
    }
    --open_works_;
    share_failures(operation, own_failure);
    if (!shared_failure_) return;
    if (open_works_ > 0) throw Error(*shared_failure_);
    const std::string message = *std::exchange(shared_failure_, std::nullopt);
    meet(operation, false);  // on their way here, the ranks may have left different calls by an exception
    throw Error(message);
  }

  // The same, but it throws if the ranks are out of step, where all_or_none would bring them back and so hide that.
  void all_or_none_in_step(const char* operation, const std::function<void()>& work) const {
    total(operation, 0);
    all_or_none(operation, work);
  }

  // Within all_or_none, this meets the other ranks, and throws if one of them has left its work by an exception. So no
  // rank waits for a message that will never come. Anywhere else it does nothing.
  void check_in(const char* operation) const {
    if (open_works_ == 0) return;
    share_failures(operation, {});
    if (shared_failure_) throw Error(*shared_failure_);
  }

 private:
  friend class CollectiveCall;
  virtual void begin_call() const {}
  virtual void end_call(bool /*has_failed*/) const {}

  // Returns the lowest rank that has failed, or size(). Whatever happened before, the ranks are then in step.
  virtual int meet(const char* /*operation*/, bool has_failed) const { return has_failed ? 0 : 1; }

  void share_failures(const char* operation, const std::optional<std::string>& own) const {
    if (shared_failure_) return;
    const int speaker = meet(operation, own.has_value());
    if (speaker < size())
      shared_failure_ = text(broadcast(operation, speaker, own.value_or("")), " (on rank ", speaker, ")");
  }

  mutable int open_works_ = 0;
  mutable std::optional<std::string> shared_failure_;  // known to all ranks, until they leave their outermost work
};

// Lasts as long as a public collective call, and tells the ranks whether that ends in an exception. Calls may nest.
class CollectiveCall {
 public:
  explicit CollectiveCall(const Ranks* ranks, const Ranks* more = nullptr)
      : ranks_{ranks, more == ranks ? nullptr : more},
        exceptions_(ranks != nullptr || more != nullptr ? std::uncaught_exceptions() : 0) {
    for (const Ranks* group : ranks_) {
      if (group != nullptr) group->begin_call();
    }
  }
  CollectiveCall(const CollectiveCall&) = delete;
  CollectiveCall& operator=(const CollectiveCall&) = delete;

  ~CollectiveCall() {
    for (const Ranks* group : ranks_) {
      if (group != nullptr) group->end_call(std::uncaught_exceptions() > exceptions_);
    }
  }

 private:
  const Ranks* ranks_[2];
  int exceptions_;  // that were under way at the start
};

// Lets a Communicator find the `duplicate` of Lamina_Mpi.hpp, which is declared after it.
struct FromMpi {};

}  // namespace Lamina::Impl
