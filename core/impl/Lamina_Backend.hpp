// The one way in which a kernel is chosen. An operation describes its work in a task, offers that to try_tuned, and
// runs its portable kernel if no tuned one accepts. A back end accepts a kind of task by an overload
//
//   bool run_tuned(const CudaBackend& backend, const Task& task);
//
// which may still return false, with nothing done, for operands that it cannot handle.
#pragma once

#include "core/impl/Lamina_Scalar.hpp"
#include "core/impl/Lamina_Spaces.hpp"

namespace Lamina::Impl {

// An execution space that has no tuned kernels.
struct PortableBackend {};

template <class Exec>
struct HostBackend {
  const Exec& exec;
  const Scratch& scratch;
};

template <class Exec>
auto backend_of([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Scratch& scratch) {
  if constexpr (on_host<Exec>) {
    return HostBackend<Exec>{exec, scratch};
  } else {
    return PortableBackend{};
  }
}

#ifdef KOKKOS_ENABLE_CUDA
struct CudaBackend {
  const Kokkos::Cuda& exec;
  const Scratch& scratch;

  const cudaDeviceProp& device() const { return Cuda::planned_device(exec.cuda_device_prop()); }

  // Calls queue_kernels(queue) in a frame of its own, and shows that to Kokkos Tools as one kernel.
  template <class QueueKernels>
  bool launch(const char* label, const QueueKernels& queue_kernels) const {
    const ToolsKernel announce(label, exec);
    Cuda::use_device(label, exec.cuda_device());
    Scratch frame = scratch.nested();
    queue_kernels(Cuda::Queue{label, exec.cuda_device(), device(), exec.cuda_stream(), frame});
    return true;
  }
};

inline CudaBackend backend_of(const Kokkos::Cuda& exec, const Scratch& scratch) { return {exec, scratch}; }
#endif

template <class Exec>
using BackendOf = decltype(backend_of(std::declval<const Exec&>(), std::declval<const Scratch&>()));

template <class Exec, class Task, class = void>
inline constexpr bool has_tuned_kernel = false;
template <class Exec, class Task>
inline constexpr bool has_tuned_kernel<
    Exec, Task, std::void_t<decltype(run_tuned(std::declval<BackendOf<Exec>>(), std::declval<const Task&>()))>> = true;

// Returns whether a tuned kernel has done the task.
template <class Exec, class Task>
bool try_tuned([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Scratch& scratch,
               [[maybe_unused]] const Task& task) {
  if constexpr (has_tuned_kernel<Exec, Task>) {
    return !tests_want_portable() && run_tuned(backend_of(exec, scratch), task);
  } else {
    return false;
  }
}

// The result of run_tuned, for kernels that exist only for the scalar types compiled into the library.
template <class T>
using IfCompiled = std::enable_if_t<is_compiled_scalar<T>, bool>;

}  // namespace Lamina::Impl
