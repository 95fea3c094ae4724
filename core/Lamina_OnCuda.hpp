// From a Kokkos::Cuda instance to the tuned kernels.
#pragma once

#include "Lamina_Spaces.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "Lamina_CudaQueue.hpp"

namespace Lamina::Impl {

template <class Exec>
inline constexpr bool is_cuda = std::is_same_v<Exec, Kokkos::Cuda>;

// Shows Kokkos Tools a kernel that Kokkos does not launch.
class ToolsKernel {
 public:
  ToolsKernel(const char* label, const Kokkos::Cuda& exec) : active_(Kokkos::Tools::profileLibraryLoaded()) {
    if (active_) Kokkos::Tools::beginParallelFor(label, instance_id(exec), &id_);
  }
  ~ToolsKernel() {
    if (active_) Kokkos::Tools::endParallelFor(id_);
  }
  ToolsKernel(const ToolsKernel&) = delete;
  ToolsKernel& operator=(const ToolsKernel&) = delete;

 private:
  bool active_;
  std::uint64_t id_ = 0;
};

template <class Launch>
void on_cuda(const char* label, const Kokkos::Cuda& exec, Scratch& scratch, const Launch& launch) {
  const ToolsKernel announce(label, exec);
  Cuda::use_device(label, exec.cuda_device());
  launch(
      Cuda::Queue{label, exec.cuda_device(), exec.cuda_stream(), exec.cuda_device_prop().multiProcessorCount, scratch});
}

}  // namespace Lamina::Impl
#endif
