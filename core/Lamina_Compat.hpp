// Every difference between the supported Kokkos versions, and every use of their less stable names.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#if KOKKOS_VERSION < 30700 && (defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL))
#error "Lamina needs Kokkos 3.7 or later on a GPU: older versions cannot tell instances apart."
#endif

namespace Lamina::Impl {

// Older versions keep the memory of all teams on the host in one place, with no lock.
inline constexpr bool host_teams_are_thread_safe = KOKKOS_VERSION >= 40400;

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

// The default of 4.2 to 4.4. MPIs that take device memory can still fail on memory from cudaMallocAsync.
#ifdef KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC
inline constexpr bool device_memory_is_pooled = true;
#else
inline constexpr bool device_memory_is_pooled = false;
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

// Without the hint, CUDA and HIP pass larger functors through constant memory, which waits and cannot be captured.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Exec>
void fence(const Exec& exec) {
#if KOKKOS_VERSION >= 30500
  exec.fence("Lamina::fence");
#else
  exec.fence();
#endif
}

// For calls that take no instance, and so cannot know which one wrote their arguments.
inline void fence_all() {
#if KOKKOS_VERSION >= 30500
  Kokkos::fence("Lamina::fence");
#else
  Kokkos::fence();
#endif
}

}  // namespace Lamina::Impl
