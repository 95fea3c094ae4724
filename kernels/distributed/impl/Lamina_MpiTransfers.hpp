// Messages from one rank to another over MPI, and the checks of what MPI returns.
#pragma once

#include <mpi.h>

#include <algorithm>

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

// MPI counts with an int, so anything longer goes in pieces.
inline constexpr Index max_mpi_count = Index{1} << 30;

inline std::string error_text(int status) {
  char message[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, message, &length);
  return message;
}

inline void check_mpi(const char* operation, const char* call, int status) {
  if (status != MPI_SUCCESS) fail(operation, call, " failed: ", error_text(status));
}

// A notice is an empty message with this tag. Its sender promises to receive no more data until the ranks have met.
inline constexpr int notice_tag = 0;

inline void send_notice(const char* operation, MPI_Comm comm, int rank) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(operation, "MPI_Isend", MPI_Isend(nullptr, 0, MPI_BYTE, rank, notice_tag, comm, &request));
  MPI_Request_free(&request);
}

// The messages of one exchange. None reads or writes its buffer once this object is gone, even after an exception.
class Transfers {
 public:
  Transfers(const char* operation, MPI_Comm comm, int tag) : operation_(operation), comm_(comm), tag_(tag) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;

  ~Transfers() {
    for (Piece& send : sends_) finish_send(send);
    for (Piece& receive : receives_) {
      if (receive.request == MPI_REQUEST_NULL) continue;
      MPI_Cancel(&receive.request);
      MPI_Wait(&receive.request, MPI_STATUS_IGNORE);
    }
  }

  void start(const std::vector<Message>& receives, const std::vector<Message>& sends) {
    receives_ = pieces_of(receives);
    sends_ = pieces_of(sends);
    for (Piece& piece : receives_) {
      check_mpi(operation_, "MPI_Irecv",
                MPI_Irecv(piece.data, piece.bytes, MPI_BYTE, piece.rank, MPI_ANY_TAG, comm_, &piece.request));
    }
    for (Piece& piece : sends_) {
      check_mpi(operation_, "MPI_Isend",
                MPI_Isend(piece.data, piece.bytes, MPI_BYTE, piece.rank, tag_, comm_, &piece.request));
    }
  }

  // Waits for the messages one by one, because MPI_Waitall in Open MPI 4.1 can hang on a message that has failed.
  // Returns whether all of them had this rank's tag, which means that the ranks are in step.
  bool finish() {
    bool is_in_step = true;
    for (Piece& receive : receives_) {
      if (has_notice_from(receive.rank)) continue;
      receive.status.MPI_TAG = tag_;
      keep_first_error(MPI_Wait(&receive.request, &receive.status));
      if (receive.status.MPI_TAG != tag_) is_in_step = false;
      if (receive.status.MPI_TAG == notice_tag) notices_.push_back(receive.rank);
    }
    for (Piece& send : sends_) finish_send(send);
    return is_in_step;
  }

  void require_complete() const {
    check_mpi(operation_, "a message between ranks", first_error_);
    for (const Piece& receive : receives_) {
      int bytes = 0;
      MPI_Get_count(&receive.status, MPI_BYTE, &bytes);
      if (bytes != receive.bytes) {
        fail(operation_, "rank ", receive.rank, " sent ", bytes, " bytes where ", receive.bytes,
             " were due; all ranks must make the same call, with as many vectors");
      }
    }
  }

 private:
  struct Piece {
    int rank;
    void* data;
    int bytes;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status = {};
  };

  static std::vector<Piece> pieces_of(const std::vector<Message>& messages) {
    std::vector<Piece> pieces;
    pieces.reserve(messages.size());
    for (const Message& message : messages) {
      for (Index done = 0; done < message.bytes; done += max_mpi_count) {
        pieces.push_back({message.rank, static_cast<char*>(message.data) + done,
                          static_cast<int>(smaller(max_mpi_count, message.bytes - done))});
      }
    }
    return pieces;
  }

  // A send that is given up would deliver whatever its buffer holds later. So only a notice from the receiver ends the
  // wait early.
  void finish_send(Piece& send) {
    while (send.request != MPI_REQUEST_NULL) {
      int is_done = 0;
      int has_notice = 0;
      int status = MPI_Test(&send.request, &is_done, MPI_STATUS_IGNORE);
      if (status == MPI_SUCCESS && is_done == 0)
        status = MPI_Iprobe(send.rank, notice_tag, comm_, &has_notice, MPI_STATUS_IGNORE);
      keep_first_error(status);
      if (send.request != MPI_REQUEST_NULL && (status != MPI_SUCCESS || has_notice != 0 || has_notice_from(send.rank)))
        MPI_Request_free(&send.request);
    }
  }

  bool has_notice_from(int rank) const { return std::find(notices_.begin(), notices_.end(), rank) != notices_.end(); }

  void keep_first_error(int status) {
    if (first_error_ == MPI_SUCCESS) first_error_ = status;
  }

  const char* operation_;
  MPI_Comm comm_;
  int tag_;
  int first_error_ = MPI_SUCCESS;
  std::vector<Piece> receives_;
  std::vector<Piece> sends_;
  std::vector<int> notices_;  // the ranks from which one has been received
};

}  // namespace Lamina::Impl
