#include "Lamina_Scratch.hpp"

#include <Kokkos_Core.hpp>
#include <array>
#include <map>

#include "Lamina_Error.hpp"

namespace Lamina::Impl {
namespace {

// Lets the first call on an instance allocate even while its stream is being captured into a graph.
class AllowAllocationInCapture {
#ifdef KOKKOS_ENABLE_CUDA
 public:
  AllowAllocationInCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~AllowAllocationInCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
#endif
};

// On a stream of its own: the instance's may be in a capture, which would put off the zeroing until a replay.
void zero_counters([[maybe_unused]] void* data, [[maybe_unused]] Index bytes) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaStream_t stream = nullptr;
  cudaError_t status = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (status == cudaSuccess) {
    status = cudaMemsetAsync(data, 0, bytes, stream);
    if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  }
  if (status != cudaSuccess) fail("scratch", "cannot zero ", bytes, " bytes: ", cudaGetErrorString(status));
#endif
}

}  // namespace

struct Scratch::Pool {
  std::mutex mutex;
  Arena arena;
  std::array<void*, use_count> data{};
  std::array<Index, use_count> bytes{};
};

void Scratch::hold() {
  if (pool_ != nullptr) return;
  // Never destroyed: Kokkos may be finalised by the destructor of a static object older than these.
  static auto& registry_mutex = *new std::mutex;
  static auto& pools = *new std::map<std::uint32_t, Pool>;
  {
    const std::lock_guard<std::mutex> guard(registry_mutex);
    if (pools.empty()) Kokkos::push_finalize_hook([] { pools.clear(); });
    const auto [place, is_new] = pools.try_emplace(instance_);
    pool_ = &place->second;
    if (is_new) pool_->arena = Arena(allocator_);
  }
  hold_ = std::unique_lock<std::mutex>(pool_->mutex);
}

void* Scratch::reserve(Use use, Index bytes) {
  hold();
  if (bytes > pool_->bytes[use]) {
    // Doubling keeps all outgrown arrays together smaller than the current one.
    const Index grown = larger(bytes, 2 * pool_->bytes[use]);
    [[maybe_unused]] const AllowAllocationInCapture allow;
    void* data = pool_->arena.allocate<char>("Lamina::scratch", grown);
    if (use == counters) zero_counters(data, grown);
    pool_->data[use] = data;
    pool_->bytes[use] = grown;
  }
  return pool_->data[use];
}

}  // namespace Lamina::Impl
