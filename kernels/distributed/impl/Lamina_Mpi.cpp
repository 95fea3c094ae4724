// Every call that Lamina makes to MPI.
#include "kernels/distributed/impl/Lamina_Mpi.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <cmath>
#include <exception>

#include "core/impl/Lamina_Hash.hpp"

namespace Lamina::Impl {
namespace {

// MPI counts with an int, so anything longer goes in pieces.
constexpr Index max_mpi_count = Index{1} << 30;

void check_mpi(const char* operation, const char* call, int status) {
  if (status == MPI_SUCCESS) return;
  char message[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, message, &length);
  fail(operation, call, " failed: ", std::string(message, length));
}

bool mpi_is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

void require_not_finalized(const char* operation) {
  if (mpi_is_finalized()) fail(operation, "MPI_Finalize has been called");
}

// A rank is out of step after a collective call threw on only some ranks. It then sends empty messages with this tag.
constexpr int out_of_step_tag = 0;

// The messages of one exchange. The destructor cancels receives, so none writes to memory that an exception frees.
class Transfers {
 public:
  Transfers(const char* operation, MPI_Comm comm, int tag) : operation_(operation), comm_(comm), tag_(tag) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;

  ~Transfers() {
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      if (requests_[i] == MPI_REQUEST_NULL) continue;
      if (i < expected_.size()) {
        MPI_Cancel(&requests_[i]);
        MPI_Wait(&requests_[i], MPI_STATUS_IGNORE);
      } else {
        MPI_Request_free(&requests_[i]);
      }
    }
  }

  void start(const std::vector<Message>& receives, const std::vector<Message>& sends) {
    for_pieces(receives, [&](void* data, int bytes, int rank, MPI_Request* request) {
      expected_.push_back(bytes);
      check_mpi(operation_, "MPI_Irecv", MPI_Irecv(data, bytes, MPI_BYTE, rank, MPI_ANY_TAG, comm_, request));
    });
    for_pieces(sends, [&](void* data, int bytes, int rank, MPI_Request* request) {
      check_mpi(operation_, "MPI_Isend",
                MPI_Isend(data, tag_ == out_of_step_tag ? 0 : bytes, MPI_BYTE, rank, tag_, comm_, request));
    });
  }

  // Waits for the messages one by one, because MPI_Waitall in Open MPI 4.1 can hang on a message that has failed.
  // Returns whether all of them had this rank's tag, which means that the ranks are in step.
  bool finish() {
    std::vector<MPI_Status> statuses(requests_.size());
    int first_error = MPI_SUCCESS;
    bool is_in_step = true;
    // If a neighbour is out of step, only the receives are waited for, since it may never receive what was sent.
    for (std::size_t i = 0; i < (is_in_step ? requests_.size() : expected_.size()); ++i) {
      statuses[i].MPI_TAG = tag_;
      const int status = MPI_Wait(&requests_[i], &statuses[i]);
      if (first_error == MPI_SUCCESS) first_error = status;
      if (i < expected_.size() && statuses[i].MPI_TAG != tag_) is_in_step = false;
    }
    if (!is_in_step) return false;
    check_mpi(operation_, "a message between ranks", first_error);
    for (std::size_t i = 0; i < expected_.size(); ++i) {
      int bytes = 0;
      MPI_Get_count(&statuses[i], MPI_BYTE, &bytes);
      if (bytes != expected_[i]) {
        fail(operation_, "rank ", statuses[i].MPI_SOURCE, " sent ", bytes, " bytes where ", expected_[i],
             " were due; all ranks must make the same call, with as many vectors");
      }
    }
    return true;
  }

 private:
  template <class Start>
  void for_pieces(const std::vector<Message>& messages, const Start& start_piece) {
    for (const Message& message : messages) {
      for (Index done = 0; done < message.bytes; done += max_mpi_count) {
        start_piece(static_cast<char*>(message.data) + done,
                    static_cast<int>(smaller(max_mpi_count, message.bytes - done)), message.rank,
                    &requests_.emplace_back(MPI_REQUEST_NULL));
      }
    }
  }

  const char* operation_;
  MPI_Comm comm_;
  int tag_;
  std::vector<MPI_Request> requests_;  // the receives come first
  std::vector<int> expected_;          // bytes of each receive
};

class MpiRanks : public Ranks {
 public:
  MpiRanks(MPI_Comm original, int size) : size_(size) {
    check_mpi("Communicator", "MPI_Comm_rank", MPI_Comm_rank(original, &rank_));
    check_mpi("Communicator", "MPI_Comm_dup", MPI_Comm_dup(original, &comm_));
    check_mpi("Communicator", "MPI_Comm_set_errhandler", MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN));
  }

  ~MpiRanks() override {
    // If out of step, leak the communicator: its unreceived messages could reach a later one that reuses its context.
    if (!mpi_is_finalized() && is_in_step_) MPI_Comm_free(&comm_);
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

  void count_failed_call() const override { ++failed_calls_; }

  void add_up(const char* operation, double* sums, Index count) const override {
    add_up_in_step(operation, sums, count, MPI_DOUBLE);
  }

  void add_up(const char* operation, long double* sums, Index count) const override {
    add_up_in_step(operation, sums, count, MPI_LONG_DOUBLE);
  }

  long double maximum(const char* operation, long double local) const override {
    // MPI_MAX may drop a NaN, so a second number says whether there was one.
    long double all[] = {std::isnan(local) ? 0 : local, std::isnan(local) ? 1.0L : 0.0L, 1.0L * tag(), -1.0L * tag()};
    require_in_step(operation);
    reduce(operation, all, 4, MPI_LONG_DOUBLE, MPI_MAX);
    require_in_step(operation, all[2] == -all[3]);
    return all[1] == 0 ? all[0] : std::nanl("");
  }

  std::vector<Index> gather(const char* operation, const std::vector<Index>& local) const override {
    require_not_finalized(operation);
    require_in_step(operation);
    std::vector<Index> sent = local;
    sent.push_back(tag());
    const auto count = static_cast<int>(sent.size());
    std::vector<Index> received(sent.size() * size_);
    check_mpi(operation, "MPI_Allgather",
              MPI_Allgather(sent.data(), count, MPI_INT64_T, received.data(), count, MPI_INT64_T, comm_));
    std::vector<Index> all;
    for (auto first = received.begin(); first != received.end(); first += count) {
      require_in_step(operation, first[count - 1] == tag());
      all.insert(all.end(), first, first + count - 1);
    }
    return all;
  }

  std::vector<Index> all_to_all(const char* operation, const std::vector<Index>& local) const override {
    require_not_finalized(operation);
    std::vector<Index> received(size_);
    check_mpi(operation, "MPI_Alltoall",
              MPI_Alltoall(local.data(), 1, MPI_INT64_T, received.data(), 1, MPI_INT64_T, comm_));
    return received;
  }

  std::string broadcast(const char* operation, int root, const std::string& local) const override {
    require_not_finalized(operation);
    auto length = static_cast<int>(smaller(max_mpi_count, static_cast<Index>(local.size())));
    check_mpi(operation, "MPI_Bcast", MPI_Bcast(&length, 1, MPI_INT, root, comm_));
    std::string message = local;
    message.resize(length);
    check_mpi(operation, "MPI_Bcast", MPI_Bcast(message.data(), length, MPI_CHAR, root, comm_));
    return message;
  }

  void exchange(const char* operation, const std::vector<Message>& receives, const std::vector<Message>& sends,
                const std::function<void()>& meanwhile) const override {
    require_not_finalized(operation);
    Transfers transfers(operation, comm_, tag());
    // A rank that is out of step tells those that wait for it, so that they throw too.
    if (!is_in_step_) transfers.start({}, sends);
    require_in_step(operation);
    transfers.start(receives, sends);
    std::exception_ptr error;
    try {
      meanwhile();
    } catch (...) {
      error = std::current_exception();  // the neighbours still get their messages
    }
    require_in_step(operation, transfers.finish());
    if (error != nullptr) std::rethrow_exception(error);
  }

 private:
  int meet(const char* operation, bool has_failed) const override {
    int all[] = {has_failed ? size_ - rank_ : 0, tag(), -tag()};
    reduce(operation, all, 3, MPI_INT, MPI_MAX);
    if (all[1] != -all[2] || all[1] == out_of_step_tag) {
      // Continue on a new communicator, so that messages which were never received stay behind in the old one.
      MPI_Comm fresh = MPI_COMM_NULL;
      check_mpi(operation, "MPI_Comm_dup", MPI_Comm_dup(comm_, &fresh));
      comm_ = fresh;
      failed_calls_ = 0;
      is_in_step_ = true;
    }
    return size_ - all[0];
  }

  // Every MPI allows tags up to 32767.
  int tag() const { return is_in_step_ ? static_cast<int>(1 + failed_calls_ % 32767) : out_of_step_tag; }

  void require_in_step(const char* operation, bool counts_agree = true) const {
    is_in_step_ = is_in_step_ && counts_agree;
    if (is_in_step_) return;
    fail(operation,
         "the ranks are out of step, because an earlier collective call threw on only some of them; "
         "all_or_none, called by all, brings them back in step");
  }

  // Appends a hash of the tag to the sums. Its total shows whether all ranks have the same tag.
  template <class Number>
  void add_up_in_step(const char* operation, Number* sums, Index count, MPI_Datatype type) const {
    require_in_step(operation);
    const auto mark = static_cast<Number>(hash_of(0, tag()) >> 36);
    sums[count] = mark;
    reduce(operation, sums, count + 1, type, MPI_SUM);
    require_in_step(operation, sums[count] == mark * size_);
  }

  template <class Number>
  void reduce(const char* operation, Number* data, Index count, MPI_Datatype type, MPI_Op op) const {
    require_not_finalized(operation);
    for (Index done = 0; done < count; done += max_mpi_count) {
      const auto now = static_cast<int>(smaller(max_mpi_count, count - done));
      check_mpi(operation, "MPI_Allreduce", MPI_Allreduce(MPI_IN_PLACE, data + done, now, type, op, comm_));
    }
  }

  mutable MPI_Comm comm_ = MPI_COMM_NULL;
  mutable Index failed_calls_ = 0;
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
