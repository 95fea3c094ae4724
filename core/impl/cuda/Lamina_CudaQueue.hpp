// Where tuned kernels run. Nothing in this folder includes Kokkos.
#pragma once

#include <cuda_runtime_api.h>

#include "core/impl/Lamina_Messages.hpp"
#include "core/impl/Lamina_Scratch.hpp"

#if CUDART_VERSION < 11080
#error "Lamina needs CUDA 11.8 or later, for cudaLaunchKernelEx."
#endif

namespace Lamina::Impl::Cuda {

// The GPU that kernels are planned for: the real one, except in the tests, which pretend to have others.
const cudaDeviceProp& planned_device(const cudaDeviceProp& real);

struct Queue {
  const char* label;  // begins with "Lamina::", and names the operation in messages
  int device_number;
  const cudaDeviceProp& device;
  cudaStream_t stream;
  Scratch& scratch;
};

inline void check(const char* label, cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Error(text(label, ": ", what, " failed: ", cudaGetErrorString(status)));
}

// Asking is cheaper than setting, and small operations are bound by the host.
inline void use_device(const char* label, int device) {
  int current = 0;
  if (cudaGetDevice(&current) != cudaSuccess || current != device) check(label, cudaSetDevice(device), "cudaSetDevice");
}

// Lets the first call on an instance allocate even while its stream is being captured into a graph.
class AllowAllocationInCapture {
 public:
  AllowAllocationInCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~AllowAllocationInCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace Lamina::Impl::Cuda
