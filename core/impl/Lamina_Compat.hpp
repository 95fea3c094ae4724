// Every difference between the supported Kokkos versions, and every use of their less stable names.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <mutex>

#include "core/impl/Lamina_Arena.hpp"

#if KOKKOS_VERSION < 30700 && (defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL))
#error "Lamina needs Kokkos 3.7 or later on a GPU: older versions cannot tell instances apart."
#endif

namespace Lamina::Impl {

// To hold during one launch of teams. Before 4.4, teams on the host share their memory with no lock of Kokkos' own. A
// tool that is told of the launch may start another, so the lock is recursive.
inline std::unique_lock<std::recursive_mutex> lock_team_memory(bool on_host) {
  static auto& mutex = *new std::recursive_mutex;  // never destroyed: static objects may use it
  return on_host && KOKKOS_VERSION < 40400 ? std::unique_lock(mutex) : std::unique_lock<std::recursive_mutex>();
}

// For static initialisers: has Kokkos::initialize call the hook. Returns false, with nothing done, if Kokkos is already
// running, as when Lamina is in a plug-in.
bool run_when_kokkos_starts(void (*hook)());

#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40100
// The first kernel that Kokkos launches from each source file copies some pointers on CUDA's legacy stream, which would
// end the capture of a graph on the default stream. So every file that has Lamina's kernels does that at the start.
[[maybe_unused]] static const bool is_ready_for_capture =
    run_when_kokkos_starts(desul::ensure_cuda_lock_arrays_on_device);
#endif

// The GPU of an instance. Until the versions below, all instances are on the default one.
template <class Exec>
int device_of(const Exec& /*exec*/) {
  return default_device;
}
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40300
inline int device_of(const Kokkos::Cuda& exec) { return exec.cuda_device(); }
#elif defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40600
inline int device_of(const Kokkos::HIP& exec) { return exec.hip_device(); }
#endif

template <class Memory, class = void>
inline constexpr bool has_devices = false;
template <class Memory>
inline constexpr bool has_devices<Memory, std::void_t<decltype(Memory::impl_create(0, nullptr))>> = true;

// The memory space of one GPU. It gets no instance's stream, since the memory may outlive that.
template <class Memory>
Memory memory_on([[maybe_unused]] int device) {
  if constexpr (has_devices<Memory>) {
    if (device != default_device) return Memory::impl_create(device, nullptr);
  }
  return Memory();
}

#ifdef KOKKOS_ENABLE_CUDA
// Device memory that Kokkos allocates when it makes an instance, and frees when the last copy of that is destroyed.
inline const void* lifetime_marker(const Kokkos::Cuda& exec) {
  return exec.impl_internal_space_instance()->m_scratch_locks;
}
#endif

// Host memory that a GPU's kernels reach too.
#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using PinnedSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_SYCL)
using PinnedSpace = Kokkos::Experimental::SYCLHostUSMSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

// MPIs that take device memory can still fail on memory that was allocated asynchronously, from a pool. That is Kokkos'
// default for CUDA in 4.2 to 4.4, and for HIP where it has the option.
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
inline constexpr bool device_memory_is_pooled = true;
#else
inline constexpr bool device_memory_is_pooled = false;
#endif

// The threads that a GPU runs in step: a warp, or in AMD's words a wavefront. It only guides the choice of slices.
template <class Exec>
inline constexpr int hardware_warp_width = 32;
#if defined(KOKKOS_ENABLE_HIP) && KOKKOS_VERSION >= 40000
template <>
inline constexpr int hardware_warp_width<Kokkos::HIP> = Kokkos::Impl::HIPTraits::WarpSize;
#elif defined(KOKKOS_ENABLE_HIP)
template <>
inline constexpr int hardware_warp_width<Kokkos::Experimental::HIP> = Kokkos::Experimental::Impl::HIPTraits::WarpSize;
#endif

template <class T>
inline constexpr bool is_view = Kokkos::is_view<T>::value;

// An enumerator before 4.1, an integral constant since.
template <class View>
inline constexpr int rank_of = static_cast<int>(View::rank);

// Tells instances apart, for scratch memory and for Kokkos Tools.
template <class Exec>
std::uint32_t instance_id(const Exec& exec) {
  return Kokkos::Tools::Experimental::device_id(exec);
}

// Shows Kokkos Tools a kernel that Kokkos does not launch.
class ToolsKernel {
 public:
  template <class Exec>
  ToolsKernel(const char* label, const Exec& exec) : active_(Kokkos::Tools::profileLibraryLoaded()) {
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

// Without the hint, CUDA and HIP pass larger functors through constant memory, which waits and cannot be captured.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

#if KOKKOS_VERSION >= 30500
template <class Exec>
void fence(const Exec& exec) {
  exec.fence("Lamina::fence");
}

// For calls that take no instance, and so cannot know which one wrote their arguments.
inline void fence_all() { Kokkos::fence("Lamina::fence"); }
#else
// These versions neither label a fence nor tell a tool of it.
template <class Wait>
void announced_fence(std::uint32_t instance, const Wait& wait) {
  if (!Kokkos::Tools::profileLibraryLoaded()) return wait();
  std::uint64_t id = 0;
  Kokkos::Tools::beginFence("Lamina::fence", instance, &id);
  wait();
  Kokkos::Tools::endFence(id);
}

template <class Exec>
void fence(const Exec& exec) {
  announced_fence(instance_id(exec), [&] { exec.fence(); });
}

inline void fence_all() {
  announced_fence(0, [] { Kokkos::fence(); });
}
#endif

}  // namespace Lamina::Impl
