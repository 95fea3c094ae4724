// The ranks of an MPI communicator: their collective calls, and how they get back in step after a failure.
#include "kernels/distributed/impl/Lamina_Mpi.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cmath>
#include <exception>
#include <numeric>

#include "kernels/distributed/impl/Lamina_FailedCalls.hpp"
#include "kernels/distributed/impl/Lamina_MpiTransfers.hpp"

namespace Lamina::Impl {
namespace {

bool mpi_is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

void require_not_finalized(const char* operation) {
  if (mpi_is_finalized()) fail(operation, "MPI_Finalize has been called");
}

// Combines pairs of a mark and a number: it adds the marks, and keeps the larger number or a NaN. MPI_MAX will not do,
// since it may drop a NaN, and cannot show that every rank has given its mark.
void add_marks_and_keep_larger(void* in, void* in_out, int* pairs, MPI_Datatype* /*type*/) {
  const auto* from = static_cast<const long double*>(in);
  auto* to = static_cast<long double*>(in_out);
  for (int i = 0; i < 2 * *pairs; i += 2) {
    to[i] += from[i];
    if (std::isnan(from[i + 1]) || from[i + 1] > to[i + 1]) to[i + 1] = from[i + 1];
  }
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks(MPI_Comm original, int size) : size_(size) {
    const char* const operation = "Communicator";
    check_mpi(operation, "MPI_Comm_rank", MPI_Comm_rank(original, &rank_));
    check_mpi(operation, "MPI_Comm_dup", MPI_Comm_dup(original, &meeting_comm_));
    check_mpi(operation, "MPI_Comm_set_errhandler", MPI_Comm_set_errhandler(meeting_comm_, MPI_ERRORS_RETURN));
    check_mpi(operation, "MPI_Comm_dup", MPI_Comm_dup(meeting_comm_, &comm_));
    check_mpi(operation, "MPI_Op_create", MPI_Op_create(add_marks_and_keep_larger, 1, &maximum_op_));
    int* largest_tag = nullptr;
    int is_known = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &is_known);
    if (is_known != 0) largest_tag_ = static_cast<std::uint64_t>(*largest_tag);
  }

  ~MpiRanks() override {
    if (mpi_is_finalized()) return;
    MPI_Op_free(&maximum_op_);
    MPI_Comm_free(&meeting_comm_);
    // If out of step, leak the communicator: its unreceived messages could reach a later one that reuses its context.
    if (is_in_step_) MPI_Comm_free(&comm_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  bool takes_memory_of([[maybe_unused]] const std::string& space) const override {
    if (mpi_is_finalized()) return false;
#if defined(OMPI_HAVE_MPI_EXT_CUDA) && OMPI_HAVE_MPI_EXT_CUDA
    if (space == "Cuda") return MPIX_Query_cuda_support() != 0;
#endif
#if defined(OMPI_HAVE_MPI_EXT_ROCM) && OMPI_HAVE_MPI_EXT_ROCM
    if (space == "HIP") return MPIX_Query_rocm_support() != 0;
#endif
    int supported = 0;
#if defined(MPIX_GPU_SUPPORT_CUDA) && defined(MPIX_GPU_SUPPORT_HIP)  // MPICH and its descendants
    if (space == "Cuda") MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported);
    if (space == "HIP") MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &supported);
#endif
    return supported != 0;
  }

  void count_failed_call() const override { failed_calls_.add_local_failure(); }

  void add_up(const char* operation, double* sums, Index count) const override {
    add_up_in_step(operation, Kind::sum_of_doubles, sums, count, MPI_DOUBLE);
  }

  void add_up(const char* operation, long double* sums, Index count) const override {
    add_up_in_step(operation, Kind::sum_of_long_doubles, sums, count, MPI_LONG_DOUBLE);
  }

  long double maximum(const char* operation, long double local) const override {
    require_ready(operation);
    const auto mark = static_cast<long double>(mark_of(Kind::maximum, 1));
    // The pair travels as one complex number, so that MPI cannot split it.
    long double pair[] = {mark, local};
    check_collective(operation, "MPI_Allreduce",
                     MPI_Allreduce(MPI_IN_PLACE, pair, 1, MPI_C_LONG_DOUBLE_COMPLEX, maximum_op_, comm_));
    require_in_step(operation, pair[0] == mark * size_);
    return std::isnan(pair[1]) ? std::nanl("") : pair[1];
  }

  std::vector<Index> gather(const char* operation, std::vector<Index> local) const override {
    require_ready(operation);
    const Index mark = mark_of(Kind::gather, static_cast<Index>(local.size()));
    std::vector<Index> sent(local.size() + 1, mark);
    std::copy(local.begin(), local.end(), sent.begin() + 1);
    const auto count = static_cast<int>(sent.size());
    std::vector<Index> received(sent.size() * static_cast<std::size_t>(size_));
    check_collective(operation, "MPI_Allgather",
                     MPI_Allgather(sent.data(), count, MPI_INT64_T, received.data(), count, MPI_INT64_T, comm_));
    return without_marks(operation, received, count, mark);
  }

  Index sum_before(const char* operation, Index local) const override {
    const std::vector<Index> all = gather(operation, {local});
    return std::accumulate(all.begin(), all.begin() + rank(), Index{0});
  }

  // A synchronous send ends only once it has been received. So when all ranks have reached the barrier after theirs, no
  // message is left under way.
  std::vector<Neighbour> find_senders(const char* operation, const std::vector<Neighbour>& receivers) const override {
    std::vector<MPI_Request> sends(receivers.size(), MPI_REQUEST_NULL);
    require_ready(operation);
    for (std::size_t i = 0; i < sends.size(); ++i) {
      check_collective(operation, "MPI_Issend",
                       MPI_Issend(&receivers[i].count, 1, MPI_INT64_T, receivers[i].rank, 0, meeting_comm_, &sends[i]));
    }
    std::vector<Neighbour> senders;
    MPI_Request barrier = MPI_REQUEST_NULL;
    for (int is_over = 0, all_are_sent = 0; is_over == 0;) {
      if (const auto sender = receive_count(operation)) senders.push_back(*sender);
      if (all_are_sent != 0) {
        check_collective(operation, "MPI_Test", MPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE));
        continue;
      }
      check_collective(operation, "MPI_Testall",
                       MPI_Testall(static_cast<int>(sends.size()), sends.data(), &all_are_sent, MPI_STATUSES_IGNORE));
      if (all_are_sent != 0) check_collective(operation, "MPI_Ibarrier", MPI_Ibarrier(meeting_comm_, &barrier));
    }
    std::sort(senders.begin(), senders.end(), [](const Neighbour& a, const Neighbour& b) { return a.rank < b.rank; });
    return senders;
  }

  std::string broadcast(const char* operation, int root, const std::string& local) const override {
    require_not_finalized(operation);
    auto length = static_cast<int>(smaller(max_mpi_count, static_cast<Index>(local.size())));
    check_mpi(operation, "MPI_Bcast", MPI_Bcast(&length, 1, MPI_INT, root, meeting_comm_));
    std::string message = local;
    message.resize(static_cast<std::size_t>(length));
    check_mpi(operation, "MPI_Bcast", MPI_Bcast(message.data(), length, MPI_CHAR, root, meeting_comm_));
    return message;
  }

  void exchange(const char* operation, const std::vector<Message>& receives, const std::vector<Message>& sends,
                const std::function<void()>& meanwhile) const override {
    require_not_finalized(operation);
    check_in(operation);
    if (!is_in_step_) {
      // The neighbours would otherwise wait for this rank to send or to receive.
      for (const Message& message : sends) send_notice(operation, comm_, message.rank);
      for (const Message& message : receives) send_notice(operation, comm_, message.rank);
    }
    require_in_step(operation);
    Transfers transfers(operation, comm_, tag());
    is_in_step_ = false;  // stays so if only some of the messages can be started
    transfers.start(receives, sends);
    is_in_step_ = true;
    std::exception_ptr error;
    try {
      meanwhile();
    } catch (...) {
      error = std::current_exception();  // the neighbours still get their messages
    }
    require_in_step(operation, transfers.finish());
    transfers.require_complete();
    if (error != nullptr) std::rethrow_exception(error);
  }

 private:
  enum class Kind { sum_of_doubles, sum_of_long_doubles, maximum, gather };

  static constexpr const char* how_to_recover = "all_or_none, called by all, brings them back in step";

  void begin_call() const override { failed_calls_.begin_call(); }
  void end_call(bool has_failed) const override { failed_calls_.end_call(has_failed); }

  int meet(const char* operation, bool has_failed) const override {
    require_not_finalized(operation);
    // After a failure here, other ranks may be waiting in an exchange. A notice makes them throw, so that they can
    // come.
    const bool sends_notices = !is_in_step_ || failed_calls_.hash() != 0;
    for (int other = 0; sends_notices && other < size_; ++other) {
      if (other != rank_) send_notice(operation, comm_, other);
    }
    const auto hash = static_cast<Index>(failed_calls_.hash() >> 1);
    Index all[] = {has_failed ? size_ - rank_ : 0, is_in_step_ ? 0 : 1, hash, -hash};
    check_collective(operation, "MPI_Allreduce",
                     MPI_Allreduce(MPI_IN_PLACE, all, 4, MPI_INT64_T, MPI_MAX, meeting_comm_));
    if (all[1] != 0 || all[2] != -all[3] || (sends_notices && !receive_notices(operation))) {
      // Continue on a new communicator, so that messages which were never received stay behind in the old one.
      MPI_Comm fresh = MPI_COMM_NULL;
      check_collective(operation, "MPI_Comm_dup", MPI_Comm_dup(meeting_comm_, &fresh));
      comm_ = fresh;
    }
    failed_calls_.clear();
    is_in_step_ = true;
    return size_ - static_cast<int>(all[0]);
  }

  // Ranks that have failed in the same calls have all sent notices. Returns whether no other message was left over on
  // any rank, as one is if a call threw before its exchange on one rank and after it on another.
  bool receive_notices(const char* operation) const {
    for (int other = 0; other < size_; ++other) {
      if (other == rank_) continue;
      check_collective(operation, "MPI_Recv",
                       MPI_Recv(nullptr, 0, MPI_BYTE, other, notice_tag, comm_, MPI_STATUS_IGNORE));
    }
    int is_left_over = 0;
    check_collective(operation, "MPI_Iprobe",
                     MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &is_left_over, MPI_STATUS_IGNORE));
    check_collective(operation, "MPI_Allreduce",
                     MPI_Allreduce(MPI_IN_PLACE, &is_left_over, 1, MPI_INT, MPI_MAX, meeting_comm_));
    return is_left_over == 0;
  }

  std::optional<Neighbour> receive_count(const char* operation) const {
    int has_come = 0;
    MPI_Status status;
    check_collective(operation, "MPI_Iprobe", MPI_Iprobe(MPI_ANY_SOURCE, 0, meeting_comm_, &has_come, &status));
    if (has_come == 0) return {};
    Neighbour sender{status.MPI_SOURCE, 0};
    check_collective(operation, "MPI_Recv",
                     MPI_Recv(&sender.count, 1, MPI_INT64_T, sender.rank, 0, meeting_comm_, MPI_STATUS_IGNORE));
    return sender;
  }

  // A rank on which nothing has failed has a tag that no hash can collide with.
  int tag() const {
    return failed_calls_.hash() == 0 ? 1 : static_cast<int>(2 + failed_calls_.hash() % (largest_tag_ - 1));
  }

  // Each rank's part of a collective call begins with this number, so that it is seen even by a rank that expects
  // another length. It is positive, and its sum over 2^23 ranks is exact in a double.
  Index mark_of(Kind kind, Index count) const {
    const std::uint64_t call = hash_of(static_cast<std::uint64_t>(kind), static_cast<std::uint64_t>(count));
    return static_cast<Index>(1 + (hash_of(failed_calls_.hash(), call) >> 34));
  }

  void require_in_step(const char* operation, bool marks_agree = true) const {
    is_in_step_ = is_in_step_ && marks_agree;
    if (is_in_step_) return;
    fail(operation,
         "the ranks are out of step, because an earlier call threw on only some of them, or their calls differ; ",
         how_to_recover);
  }

  void require_ready(const char* operation) const {
    require_not_finalized(operation);
    check_in(operation);
    require_in_step(operation);
  }

  // A collective call that has failed may have met one of another length, and may have left messages behind.
  void check_collective(const char* operation, const char* call, int status) const {
    if (status == MPI_SUCCESS) return;
    is_in_step_ = false;
    fail(operation, call, " failed: ", error_text(status), "; the ranks are out of step, and ", how_to_recover);
  }

  // Each rank has sent `count` numbers, of which the first is its mark.
  std::vector<Index> without_marks(const char* operation, const std::vector<Index>& received, int count,
                                   Index mark) const {
    std::vector<Index> all;
    for (auto first = received.begin(); first != received.end(); first += count) {
      require_in_step(operation, *first == mark);
      all.insert(all.end(), first + 1, first + count);
    }
    return all;
  }

  // The first sum moves to the end to make room for the mark, whose total shows whether all ranks gave the same one.
  template <class Number>
  void add_up_in_step(const char* operation, Kind kind, Number* sums, Index count, MPI_Datatype type) const {
    require_ready(operation);
    const auto mark = static_cast<Number>(mark_of(kind, count));
    sums[count] = mark;
    std::swap(sums[0], sums[count]);
    for (Index done = 0; done <= count; done += max_mpi_count) {
      const auto now = static_cast<int>(smaller(max_mpi_count, count + 1 - done));
      check_collective(operation, "MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, sums + done, now, type, MPI_SUM, comm_));
      require_in_step(operation, sums[0] == mark * size_);
    }
    sums[0] = sums[count];
  }

  // Only all_or_none and its work use this communicator, so nothing that went wrong on the other one can disturb a
  // recovery.
  MPI_Comm meeting_comm_ = MPI_COMM_NULL;
  mutable MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Op maximum_op_ = MPI_OP_NULL;
  std::uint64_t largest_tag_ = 32767;  // every MPI allows this one
  mutable FailedCalls failed_calls_;
  mutable bool is_in_step_ = true;
  int rank_ = 0;
  int size_;
};

}  // namespace

std::shared_ptr<const Ranks> duplicate(FromMpi, MPI_Comm comm) {
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized == 0) fail("Communicator", "MPI_Init has not been called, and Lamina does not call it");
  require_not_finalized("Communicator");
  if (comm == MPI_COMM_NULL) fail("Communicator", "comm is MPI_COMM_NULL");
  int is_intercommunicator = 0;
  check_mpi("Communicator", "MPI_Comm_test_inter", MPI_Comm_test_inter(comm, &is_intercommunicator));
  if (is_intercommunicator != 0) fail("Communicator", "comm is an intercommunicator");
  int size = 0;
  check_mpi("Communicator", "MPI_Comm_size", MPI_Comm_size(comm, &size));
  return size == 1 ? nullptr : std::make_shared<MpiRanks>(comm, size);
}

}  // namespace Lamina::Impl
