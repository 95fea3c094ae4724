// Loads, reductions and launches that the tuned kernels share.
#pragma once

#include <map>
#include <tuple>

#include "core/impl/Lamina_Scalar.hpp"
#include "core/impl/cuda/Lamina_CudaQueue.hpp"

namespace Lamina::Impl::Cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

// The second argument of __launch_bounds__ that holds a thread to this many registers, where the multiprocessors
// take 2048 threads; the others have registers to spare.
constexpr int blocks_with_registers([[maybe_unused]] int threads, [[maybe_unused]] int registers) {
#if defined(__CUDA_ARCH__) && \
    (__CUDA_ARCH__ <= 700 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
  return 65536 / (threads * registers);
#else
  return 1;
#endif
}

template <int Bytes>
using Word = std::conditional_t<
    Bytes <= 2, std::conditional_t<Bytes == 1, unsigned char, unsigned short>,
    std::conditional_t<Bytes == 4, unsigned, std::conditional_t<Bytes == 8, unsigned long long, ulonglong2>>>;

// One instruction for any aligned value, a complex one too.
struct WholeLoads {
  template <class T>
  static LAMINA_INLINE T vector(const T* data) {
    if constexpr (std::is_arithmetic_v<T>) {
      return *data;
    } else {
      return same_bits<T>(*reinterpret_cast<const Word<sizeof(T)>*>(data));
    }
  }
  template <class T>
  static LAMINA_INLINE T matrix(const T* data) {
    return vector(data);
  }
};

template <class T>
__device__ __forceinline__ void store_whole(T* to, T value) {
  *reinterpret_cast<Word<sizeof(T)>*>(to) = same_bits<Word<sizeof(T)>>(value);
}

// Other blocks wrote it during this launch, so it must not come from this multiprocessor's cache.
template <class T>
__device__ __forceinline__ T load_bypassing_l1(const T* data) {
  return same_bits<T>(__ldcg(reinterpret_cast<const Word<sizeof(T)>*>(data)));
}

// The matrix is read once, so its lines are the first to be evicted and x stays in the caches.
struct StreamingLoads : WholeLoads {
  template <class T>
  static LAMINA_INLINE T matrix(const T* data) {
#ifdef __CUDA_ARCH__
    return same_bits<T>(__ldcs(reinterpret_cast<const Word<sizeof(T)>*>(data)));
#else
    return *data;
#endif
  }
};

// Lane l < spacing gets the sum over the lanes l, l + spacing, ... of its warp, among the first `width`.
template <class V>
__device__ __forceinline__ V warp_sum(V sum, int spacing = 1, int width = warp_size) {
  for (int distance = width / 2; distance >= spacing; distance /= 2) {
    auto other = same_bits<NumbersOf<V>>(sum);
#pragma unroll
    for (auto& number : other.of) number = __shfl_down_sync(all_lanes, number, distance);
    sum += same_bits<V>(other);
  }
  return sum;
}

template <class V>
__device__ __forceinline__ V from_lane(V value, int lane) {
  auto numbers = same_bits<NumbersOf<V>>(value);
#pragma unroll
  for (auto& number : numbers.of) number = __shfl_sync(all_lanes, number, lane);
  return same_bits<V>(numbers);
}

// Thread 0 gets the sum over the block.
template <class V>
__device__ __forceinline__ V block_sum(V sum) {
  __shared__ V of_warp[warp_size];
  sum = warp_sum(sum);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = sum;
  __syncthreads();
  if (threadIdx.x < warp_size) sum = warp_sum(threadIdx.x < blockDim.x / warp_size ? of_warp[threadIdx.x] : V{});
  return sum;
}

// Counts up to `period`, where the counter is zero again, and returns the count before. What this block wrote before
// its last barrier is visible to whoever sees the count, and what the earlier ones wrote is visible here.
__device__ __forceinline__ unsigned arrive(unsigned* counter, unsigned period) {
  unsigned before = 0;
#if __CUDA_ARCH__ >= 700
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(period - 1)
               : "memory");
#else
  __threadfence();
  before = atomicInc(counter, period - 1);
  __threadfence();
#endif
  return before;
}

// For the whole block.
__device__ __forceinline__ void wait_for(const unsigned* counter, unsigned count) {
  for (unsigned seen = 0; threadIdx.x == 0 && seen < count;) {
#if __CUDA_ARCH__ >= 700
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
#else
    seen = *static_cast<const volatile unsigned*>(counter);
    __threadfence();
#endif
  }
  __syncthreads();
}

#ifdef __CUDA_ARCH_LIST__
inline constexpr int compiled_architectures[] = {__CUDA_ARCH_LIST__};
inline constexpr int lowest_architecture = compiled_architectures[0];
#else
inline constexpr int lowest_architecture = 0;
#endif

// From Hopper on, a kernel can be set up while the one before it drains, which hides most of a launch. Every kernel
// that `launch` starts must then call await_predecessor before it touches memory.
inline constexpr bool launches_early = lowest_architecture >= 900 && CUDART_VERSION >= 12030;

// Into the L2 cache, which is coherent: so this may come before await_predecessor.
__device__ __forceinline__ void prefetch(const void* data) { asm volatile("prefetch.global.L2 [%0];" ::"l"(data)); }

__device__ __forceinline__ void await_predecessor() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// `together` is for blocks that wait for each other, and so must all run at once.
enum class LaunchMode { early, together };

template <class Kernel, class... Arguments>
cudaError_t try_launch(const Queue& queue, LaunchMode mode, Kernel kernel, Index blocks, int threads,
                       std::size_t shared_bytes, const Arguments&... arguments) {
  if (blocks == 0) return cudaSuccess;
  if (blocks > max_int32) throw Error(text(queue.label, ": a grid of ", blocks, " blocks is past CUDA's limit"));
  cudaLaunchAttribute attribute{};
  if (mode == LaunchMode::together) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  } else {
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
  }
  const bool has_attribute = mode == LaunchMode::together || (launches_early && queue.device.major >= 9);
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(blocks)),
                                  dim3(threads),
                                  shared_bytes,
                                  queue.stream,
                                  &attribute,
                                  has_attribute ? 1U : 0U};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// Takes the kernel, the blocks, their threads and their shared bytes, and then the kernel's arguments.
template <class... Arguments>
void launch(const Queue& queue, const Arguments&... arguments) {
  check(queue.label, try_launch(queue, LaunchMode::early, arguments...), "a kernel launch");
}

// Returns false, with nothing done, if the blocks cannot all run at once. That happens where a process has only a
// share of the multiprocessors that the device reports, as under MPS.
template <class... Arguments>
bool launch_together(const Queue& queue, const Arguments&... arguments) {
  const cudaError_t status = try_launch(queue, LaunchMode::together, arguments...);
  if (status == cudaErrorCooperativeLaunchTooLarge || status == cudaErrorNotSupported) {
    cudaGetLastError();
    return false;
  }
  check(queue.label, status, "a cooperative launch");
  return true;
}

// Lifts the limit of 48 KiB, and returns the bytes of dynamic shared memory that a block of the kernel can have.
template <class Kernel>
Index allow_all_shared_memory(const Queue& queue, Kernel kernel) {
  struct Limit {
    std::size_t of_device;
    int dynamic;
  };
  static thread_local std::map<std::pair<int, Kernel>, Limit> known;
  Limit& limit = known[{queue.device_number, kernel}];
  if (limit.of_device != queue.device.sharedMemPerBlockOptin) {
    cudaFuncAttributes attributes{};
    check(queue.label, cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes");
    const auto most = static_cast<int>(queue.device.sharedMemPerBlockOptin - attributes.sharedSizeBytes);
    check(queue.label, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
          "cudaFuncSetAttribute");
    limit = {queue.device.sharedMemPerBlockOptin, most};
  }
  return limit.dynamic;
}

// At most this many blocks, with as many tiles each, so that all end together.
inline Index equal_shares(Index tiles, Index most_blocks) { return divide_up(tiles, divide_up(tiles, most_blocks)); }

// The blocks of a kernel that the device holds at once. A kernel that loops over its work launches no more.
template <class Kernel>
Index resident_blocks(const Queue& queue, Kernel kernel, int threads, std::size_t shared_bytes) {
  static thread_local std::map<std::tuple<int, Kernel, int, std::size_t>, int> known;
  int& count = known[{queue.device_number, kernel, threads, shared_bytes}];
  if (count == 0) {
    check(queue.label, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel, threads, shared_bytes),
          "a query of occupancy");
  }
  return Index{larger(count, 1)} * queue.device.multiProcessorCount;
}

}  // namespace Lamina::Impl::Cuda
