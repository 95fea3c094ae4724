// Ranks whose calls have failed differently must throw and never compute. These tests drive Impl::Ranks, without
// Kokkos.
#include <chrono>
#include <cmath>
#include <thread>

#include "Plain.hpp"
#include "Traffic.hpp"
#include "kernels/distributed/impl/Lamina_Mpi.hpp"

namespace Testing {
namespace {

struct OutOfStep : testing::Test {
  using Call = std::function<void()>;
  using Index = Lamina::Impl::Index;

  // MPI does not copy a message of this many numbers when the send starts.
  static constexpr Index long_message = 1 << 17;

  std::shared_ptr<const Lamina::Impl::Ranks> ranks;
  int rank = 0;
  int size = 1;

  void SetUp() override { use(MPI_COMM_WORLD); }

  void use(MPI_Comm comm) {
    ranks = duplicate(Lamina::Impl::FromMpi{}, comm);
    if (ranks == nullptr) GTEST_SKIP() << "it takes two";
    rank = ranks->rank();
    size = ranks->size();
  }

  static bool is_refused(const Call& call) {
    try {
      call();
    } catch (const Lamina::Error& error) {
      return std::string(error.what()).find("out of step") != std::string::npos;
    }
    return false;
  }

  void collective(const Call& work) const {
    const Lamina::Impl::CollectiveCall call(ranks.get());
    work();
  }

  static void throw_if(bool fails) {
    if (fails) throw std::range_error("a wrong shape");
  }

  void catching(const Call& work) const {
    try {
      collective(work);
    } catch (const std::range_error&) {
    }
  }

  void call_that_fails_if(bool fails) const {
    catching([&] { throw_if(fails); });
  }

  template <class Number>
  Call sum(Index count) const {
    return [this, count] {
      std::vector<Number> sums(count + 1);
      for (Index i = 0; i < count; ++i) sums[i] = static_cast<Number>(i + 1);
      collective([&] { ranks->add_up("test", sums.data(), count); });
      for (Index i = 0; i < count; ++i) ASSERT_EQ(sums[i], static_cast<Number>((i + 1) * size));
    };
  }

  // Sends copies of `value`, and expects the same. The buffer is overwritten afterwards, as workspace is.
  void exchange(const std::vector<int>& from, const std::vector<int>& to, double value, Index count = 1) {
    std::vector<double> arriving(from.size() * count);
    leaving.assign(count, value);
    std::vector<Lamina::Impl::Message> receives, sends;
    for (const int other : from) receives.push_back({other, &arriving[receives.size() * count], 8 * count});
    for (const int other : to) sends.push_back({other, leaving.data(), 8 * count});
    try {
      collective([&] { ranks->exchange("test", receives, sends, [] {}); });
    } catch (...) {
      leaving.assign(count, -1);
      throw;
    }
    leaving.assign(count, -1);
    EXPECT_TRUE(arriving == std::vector<double>(arriving.size(), value));
  }

  std::vector<int> previous() const { return rank > 0 ? std::vector{rank - 1} : std::vector<int>{}; }
  std::vector<int> next() const { return rank + 1 < size ? std::vector{rank + 1} : std::vector<int>{}; }

  void exchange_in_ring(double value, Index count = 1) {
    exchange({(rank + 1) % size}, {(rank + size - 1) % size}, value, count);
  }

  void expect_in_step() {
    EXPECT_NO_THROW(exchange_in_ring(7));
    EXPECT_NO_THROW(sum<double>(3)());
  }

  void recover() {
    ranks->all_or_none("test", [] {});
    expect_in_step();
  }

  std::vector<double> leaving;
};

TEST_F(OutOfStep, CollectiveCallsGiveTheirResults) {
  for (const Index count : {0, 1, 5, 20000}) {
    sum<double>(count)();
    sum<long double>(count)();
  }
  EXPECT_EQ(ranks->maximum("test", -1 - rank), -1);
  for (int other = 0; other < size; ++other) EXPECT_TRUE(std::isnan(ranks->maximum("test", rank == other ? NAN : 1)));
  EXPECT_EQ(ranks->sum_before("test", rank + 1), rank * (rank + 1) / 2);
  EXPECT_EQ(ranks->total("test", rank), size * (size - 1) / 2);

  // Each rank names all the later ones.
  std::vector<Lamina::Impl::Neighbour> receivers, senders;
  for (int other = rank + 1; other < size; ++other) receivers.push_back({other, 10 * rank + other});
  ranks->all_or_none("test", [&] { senders = ranks->find_senders("test", receivers); });
  EXPECT_EQ(senders.size(), rank);
  for (int other = 0; other < static_cast<int>(senders.size()); ++other)
    EXPECT_EQ(std::pair(senders[other].rank, senders[other].count), std::pair(other, Index{10} * other + rank));
}

TEST_F(OutOfStep, WorkThatCommunicatesThrowsOnAllWhereverItFails) {
  for (int fatal_step = 0; fatal_step < 4; ++fatal_step) {
    int step = 0;
    const auto may_fail = [&] {
      const Lamina::Impl::CollectiveCall call(ranks.get());
      if (rank == 1 && step++ == fatal_step) throw std::runtime_error("on purpose");
    };
    const auto work = [&] {
      may_fail();
      ranks->total("test", 1);
      ranks->all_or_none("test", [&] {
        may_fail();
        ranks->gather("test", {1});
        may_fail();
      });
      may_fail();
    };
    EXPECT_TRUE(throws([&] { ranks->all_or_none("test", work); }, "on purpose (on rank 1)")) << fatal_step;
    EXPECT_EQ(ranks->total("test", 1), size);
  }
}

// The ranks work in pairs, because among more of them a reduction that MPI gives up can leave a third one blocked.
TEST_F(OutOfStep, NoReductionIsTakenForOneOfAnotherLengthOrKind) {
  MPI_Comm pair = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
  use(pair);
  MPI_Comm_free(&pair);
  if (IsSkipped()) return;
  const Call maximum = [&] { collective([&] { ranks->maximum("test", 1); }); };
  const auto gather = [&](Index count) -> Call {
    return [this, count] { ranks->gather("test", std::vector<Index>(count)); };
  };
  const std::vector<Call> reductions{sum<double>(0), sum<double>(1),      sum<double>(2),      sum<double>(3),
                                     sum<double>(7), sum<long double>(1), sum<long double>(3), maximum};
  const std::vector<Call> gathers{gather(1), gather(2), gather(4)};
  for (const std::vector<Call>& calls : {reductions, gathers}) {
    for (std::size_t first = 0; first < calls.size(); ++first) {
      for (std::size_t second = 0; second < calls.size(); ++second) {
        const Call& call = calls[rank == 0 ? first : second];
        calls[second]();  // leaves valid marks in MPI's buffers
        if (rank == 0) call_that_fails_if(true);
        EXPECT_TRUE(is_refused(call)) << first << " with " << second;
        recover();
      }
    }
  }
}

TEST_F(OutOfStep, EachCollectiveCallIsRefusedOnAllRanks) {
  for (const Call& call : std::vector<Call>{sum<double>(20000), sum<long double>(2), [&] { ranks->maximum("test", 1); },
                                            [&] { ranks->sum_before("test", 1); }}) {
    call_that_fails_if(rank == 1);
    EXPECT_TRUE(is_refused(call));
    EXPECT_TRUE(is_refused(call));
    recover();
  }
}

TEST_F(OutOfStep, AnErrorOfMpiInAReductionNeedsARecovery) {
  reductions_fail = true;
  EXPECT_TRUE(is_refused(sum<double>(1)));
  reductions_fail = false;
  EXPECT_TRUE(is_refused(sum<double>(1)));
  recover();
}

TEST_F(OutOfStep, ARankThatRecoversAtOnceReleasesThoseInAnExchange) {
  if (rank == 0) {
    call_that_fails_if(true);
  } else {
    EXPECT_TRUE(is_refused([&] { exchange(previous(), previous(), 1, long_message); }));
  }
  recover();
}

TEST_F(OutOfStep, AnExchangeThatThrowsStillSendsWhatItsBufferHeld) {
  if (size < 3) GTEST_SKIP() << "it takes three";
  // Rank 1 learns from rank 0 that they are out of step, long before rank 2 takes its message.
  if (rank == 0) {
    call_that_fails_if(true);
    exchange({}, {1}, 2);
  } else if (rank == 1) {
    EXPECT_TRUE(is_refused([&] { exchange({0}, {2}, 1, long_message); }));
  } else if (rank == 2) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    EXPECT_NO_THROW(exchange({1}, {}, 1, long_message));
  }
  recover();
}

TEST_F(OutOfStep, NoSendWaitsForARankThatIsOutOfStep) {
  if (rank == 0) call_that_fails_if(true);
  if (rank < 2) {
    const Call one_way = [&] { rank == 0 ? exchange({}, {1}, 1, long_message) : exchange({0}, {}, 1, long_message); };
    for (int call = 0; call < 3; ++call) EXPECT_EQ(is_refused(one_way), rank == 1);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  recover();
}

TEST_F(OutOfStep, FailuresInDifferentCallsDoNotCancel) {
  const Call fail_in_turn = [&] {
    call_that_fails_if(rank == 0);
    call_that_fails_if(rank != 0);
  };
  const Call local_and_collective = [&] { rank == 0 ? ranks->count_failed_call() : call_that_fails_if(true); };
  for (const Call& fail : std::vector<Call>{fail_in_turn, [&] { collective(fail_in_turn); }, local_and_collective}) {
    fail();
    EXPECT_TRUE(is_refused(sum<double>(1)));
    recover();
    fail();
    EXPECT_EQ(is_refused([&] { exchange(previous(), next(), 1); }), rank == 1);
    recover();
  }
}

TEST_F(OutOfStep, ALocalFailureOnOneRankIsNotForgotten) {
  catching([&] {
    if (rank == 0) ranks->count_failed_call();
    throw_if(true);
  });
  EXPECT_TRUE(is_refused(sum<double>(1)));
  recover();
}

TEST_F(OutOfStep, TheSameFailureOnAllRanksNeedsNoRecovery) {
  const Call unequal_nested_calls = [&] {
    for (int call = 0; call < rank; ++call) collective([] {});
  };
  collective(unequal_nested_calls);
  call_that_fails_if(true);
  expect_in_step();
  ranks->count_failed_call();
  expect_in_step();
  collective([&] { call_that_fails_if(true); });
  expect_in_step();
  catching([&] {
    unequal_nested_calls();
    throw_if(rank == 0);
    collective([] { throw_if(true); });
  });
  expect_in_step();
  EXPECT_EQ(traffic_of([&] { recover(); }).duplicates, 0);
}

TEST_F(OutOfStep, ARecoveryForgetsHowManyCallsEachRankHasMade) {
  for (int call = 0; call < rank; ++call) call_that_fails_if(true);
  recover();
  call_that_fails_if(true);
  expect_in_step();
}

TEST_F(OutOfStep, ARecoveryDropsTheMessageOfACallThatFailedEverywhere) {
  catching([&] {
    if (rank == 1) exchange({}, {0}, 1);
    throw_if(true);
  });
  recover();
}

}  // namespace
}  // namespace Testing
