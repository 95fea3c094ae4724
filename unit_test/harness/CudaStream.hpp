#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>

namespace Testing {

struct Stream {
  cudaStream_t stream = create();
  Kokkos::Cuda exec{stream};

  static cudaStream_t create() {
    cudaStream_t stream = nullptr;
    EXPECT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    return stream;
  }

  ~Stream() {
    exec = Kokkos::Cuda();
    cudaStreamDestroy(stream);
  }
};

// The work that `queue` puts on a stream, captured and not yet run.
class Graph {
 public:
  Graph(const Stream& stream, const std::function<void()>& queue) : Graph(stream.exec, queue) {}

  Graph(const Kokkos::Cuda& exec, const std::function<void()>& queue) : stream_(exec.cuda_stream()) {
    EXPECT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
    EXPECT_NO_THROW(queue());
    EXPECT_EQ(cudaStreamEndCapture(stream_, &graph_), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiateWithFlags(&replay_, graph_, 0), cudaSuccess);
  }

  ~Graph() {
    cudaGraphExecDestroy(replay_);
    cudaGraphDestroy(graph_);
  }

  void run() const {
    EXPECT_EQ(cudaGraphLaunch(replay_, stream_), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
  }

 private:
  cudaStream_t stream_;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t replay_ = nullptr;
};

}  // namespace Testing
