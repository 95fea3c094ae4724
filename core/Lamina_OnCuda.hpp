// From a Kokkos::Cuda instance to the tuned kernels.
#pragma once

#include "Lamina_Spaces.hpp"
#include "Lamina_ToolsKernel.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "Lamina_CudaQueue.hpp"

namespace Lamina::Impl {

template <class Exec>
inline constexpr bool is_cuda = std::is_same_v<Exec, Kokkos::Cuda>;

template <class Launch>
void on_cuda(const char* label, const Kokkos::Cuda& exec, const Scratch& scratch, const Launch& launch) {
  const ToolsKernel announce(label, exec);
  Cuda::use_device(label, exec.cuda_device());
  Scratch frame = scratch.nested();
  launch(Cuda::Queue{label, exec.cuda_device(), exec.cuda_device_prop(), exec.cuda_stream(), frame});
}

}  // namespace Lamina::Impl
#endif
