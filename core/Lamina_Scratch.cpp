#include "Lamina_Scratch.hpp"

#include <Kokkos_Core.hpp>
#include <array>
#include <map>

#include "Lamina_Error.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "Lamina_CudaQueue.hpp"
#endif

namespace Lamina::Impl {
namespace {

#ifdef KOKKOS_ENABLE_CUDA
using Cuda::AllowAllocationInCapture;
#else
struct AllowAllocationInCapture {};
#endif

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
  std::map<std::type_index, std::shared_ptr<void>> objects;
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
    [[maybe_unused]] const AllowAllocationInCapture allow{};
    void* data = pool_->arena.allocate<char>("Lamina::scratch", grown);
    if (use == counters) zero_counters(data, grown);
    pool_->data[use] = data;
    pool_->bytes[use] = grown;
  }
  return pool_->data[use];
}

void* Scratch::kept(std::type_index type, const std::function<std::shared_ptr<void>(Arena&)>& make) {
  hold();
  std::shared_ptr<void>& object = pool_->objects[type];
  if (object == nullptr) {
    [[maybe_unused]] const AllowAllocationInCapture allow{};
    object = make(pool_->arena);
  }
  return object.get();
}

}  // namespace Lamina::Impl
