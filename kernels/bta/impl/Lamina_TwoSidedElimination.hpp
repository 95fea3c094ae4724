// Eliminates a block tridiagonal matrix from both ends towards the middle, as in a twisted factorisation. The two sides
// are independent: on CUDA they run concurrently, without synchronising the host, and elsewhere they alternate.
#pragma once

#include "kernels/bta/impl/Lamina_BtaLayout.hpp"
#include "kernels/dense/impl/Lamina_DenseKernels.hpp"

namespace Lamina::Impl {

template <class Exec>
class Fork {
 public:
  Fork(const Exec& exec, const Scratch& scratch, bool /*is_wanted*/) : exec_(exec), scratch_(scratch) {}

  // Returns the kernels for side 0 or side 1. They may be used only until the next call.
  template <class T>
  DenseKernels<Exec, T> side(int /*number*/) {
    return {exec_, scratch_};
  }

 private:
  const Exec& exec_;
  const Scratch& scratch_;
};

#ifdef KOKKOS_ENABLE_CUDA

struct ChainEvents {
  Cuda::Event of_side[2];

  explicit ChainEvents(Arena& /*arena*/) {}
};

struct SecondStream {
  std::shared_ptr<CUstream_st> stream = Cuda::make_stream();
  Kokkos::Cuda exec{stream.get()};

  explicit SecondStream(Arena& /*arena*/) {}
};

// The second side has its own workspace and stream, which events order against the caller's stream. But Kokkos uses
// CUDA's legacy stream when it creates an instance, which a graph capture may forbid. So during a capture both sides go
// to the caller's stream, as two branches of the graph.
template <>
class Fork<Kokkos::Cuda> {
 public:
  Fork(const Kokkos::Cuda& exec, const Scratch& scratch, bool is_wanted)
      : exec_(exec), scratch_(scratch), second_scratch_(scratch_of(exec)) {
    Cuda::use_device("Lamina::bta", exec.cuda_device());
    const bool branches = Cuda::is_capturing(exec.cuda_stream());
    if (!is_wanted || (!branches && Cuda::legacy_stream_is_barred())) return;
    events_ = second_scratch_.keep<ChainEvents>().of_side;
    if (!branches) second_ = &second_scratch_.keep<SecondStream>().exec;
    events_[1].record(exec.cuda_stream());
    if (!branches) events_[1].make_wait(second_->cuda_stream());
  }

  ~Fork() {
    if (events_ == nullptr) return;
    try {
      if (second_ != nullptr) events_[1].record(second_->cuda_stream());
      events_[1 - branch_].make_wait(exec_.cuda_stream());
    } catch (const Error&) {
      // A destructor must not throw. If the join fails, so will the next call on the stream, which reports it.
    }
  }

  template <class T>
  DenseKernels<Kokkos::Cuda, T> side(int number) {
    if (events_ != nullptr && second_ == nullptr && number != branch_) {
      events_[branch_].record(exec_.cuda_stream());
      events_[number].branch_from(exec_.cuda_stream());
      branch_ = number;
    }
    if (number == 0 || events_ == nullptr) return {exec_, scratch_};
    return {second_ != nullptr ? *second_ : exec_, second_scratch_};
  }

 private:
  const Kokkos::Cuda& exec_;
  const Scratch& scratch_;
  const Scratch second_scratch_;
  const Cuda::Event* events_ = nullptr;   // null if the two sides alternate on one stream
  const Kokkos::Cuda* second_ = nullptr;  // null in a capture
  int branch_ = 0;                        // the side whose work the caller's stream has last been given
};

#endif

enum class Direction { inwards, outwards };

// Calls step(dense, side, block) for every block but the middle one. The calls alternate between the sides, so that
// both streams always have work. `caller` holds the kernels on the caller's instance, and `dense` those of the side.
template <class Exec, class T, class Step>
void on_both_ends(const DenseKernels<Exec, T>& caller, const BtaLayout& layout, Direction direction, const Step& step) {
  Fork<Exec> fork(caller.exec, caller.scratch, layout.count > 2);
  for (Index turn = 0; turn < layout.middle(); ++turn) {
    const Index depth = direction == Direction::inwards ? turn : layout.middle() - 1 - turn;
    step(fork.template side<T>(0), 0, depth);
    if (layout.count - 1 - depth > layout.middle()) step(fork.template side<T>(1), 1, layout.count - 1 - depth);
  }
}

// For every block, calls prepare(dense, block) just before the block is first needed, then eliminate(dense, side,
// block), and then propagate(dense, block), which updates the next block. Both sides update the middle block, so the
// second side does so only after the streams have joined.
template <class Exec, class T, class Prepare, class Eliminate, class Propagate>
void eliminate_from_both_ends(const DenseKernels<Exec, T>& caller, const BtaLayout& layout, const Prepare& prepare,
                              const Eliminate& eliminate, const Propagate& propagate) {
  if (layout.count == 0) return;
  const Index last_of_second = layout.middle() + 1;
  on_both_ends(caller, layout, Direction::inwards, [&](const DenseKernels<Exec, T>& dense, int side, Index block) {
    if (block == 0 || block == layout.count - 1) prepare(dense, block);
    eliminate(dense, side, block);
    if (block == last_of_second) return;
    prepare(dense, layout.next(block));
    propagate(dense, block);
  });
  if (last_of_second < layout.count) propagate(caller, last_of_second);
  if (layout.count == 1) prepare(caller, 0);
  eliminate(caller, 0, layout.middle());
}

}  // namespace Lamina::Impl
