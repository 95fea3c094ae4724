// The packed layout times one vector: a warp a slice.
#include "kernels/spmv/impl/cuda/Lamina_CudaPackedLane.cuh"

namespace Lamina::Impl::Cuda {
namespace {

// A plain product (see is_plain) has a shorter epilogue; a scattered one is plain, and gathers x from everywhere.
enum class Kind { general, plain, scattered };

// Occupancy hides more latency than long batches do, unless nearly every gather misses the L1 cache. A batch is the
// longest that the registers hold.
template <class V>
constexpr int registers(Kind kind) {
  return sizeof(V) > 8 || kind == Kind::scattered ? 64 : 32;
}
template <class V, Kind K>
constexpr int batch = sizeof(V) > 8 ? 4 : (K == Kind::scattered ? 6 : (K == Kind::plain ? 3 : 2));

// Three slices in four have neither short distances nor shared ones.
bool is_scattered(const PackedLayout& layout) {
  return 2 * layout.index_units * PackedSlice::index_unit >= 7 * layout.slots();
}

// Rows sorted in a large window are far apart, and only a large block finds their x in its L1 cache. Otherwise
// small blocks are better: they end together.
constexpr int large_block = 1024;
constexpr unsigned slices_in_large_block = 64;
constexpr int small_block = 256;

// Ending long rows in the same kernel saves a launch, but its fences empty the L1 cache.
constexpr Index most_slices_in_one_launch = 16384;

// Called by a whole warp, whose first lane has just stored a part of a long row. The warp that stores the last one
// adds them all up, in their order, so the result does not depend on which warp that is.
template <class V>
__device__ __forceinline__ void finish_if_last(const PackedLayout& layout, const Product<V>& product, int part,
                                               unsigned* arrivals) {
  const int within = threadIdx.x % warp_size;
  const int number = layout.split_of_part[part];
  const SplitRow& split = layout.splits.rows[number];
  const auto parts = static_cast<unsigned>(split.parts);
  bool is_last = false;
  if (within == 0) {
    __threadfence();
    is_last = atomicInc(arrivals + number, parts - 1) == parts - 1;  // and back to zero
  }
  if (!__any_sync(all_lanes, is_last)) return;
  __syncwarp();
  __threadfence();
  const V* own = product.parts + split.first_part;
  V sum{};
#pragma unroll 4
  for (unsigned i = within; i < parts; i += warp_size) sum += load_bypassing_l1(own + i);
  sum = warp_sum(sum);
  if (within != 0) return;
  const V term = product.finish(split.row, 0, sum);
  if (product.dot != nullptr) product.dot_terms[product.blocks + number] = term;
}

// y = alpha A x on contiguous vectors: the usual call, whose epilogue the compiler can fold to a few instructions.
template <class V>
bool is_plain(const Product<V>& p) {
  return p.alpha.parts == nullptr && p.beta.parts == nullptr && is_zero(p.beta.value) && p.x.row_stride == 1 &&
         p.z.row_stride == 1 && p.dot == nullptr;
}

template <class V>
__device__ __forceinline__ void assume_plain(Product<V>& p) {
  p.alpha.parts = nullptr;
  p.beta = {};
  p.x.row_stride = p.z.row_stride = 1;
  p.dot = nullptr;
}

// A block takes several slices for each of its warps. They are neighbours, so they share x in the L1 cache.
template <class Value, class V, Kind K>
__global__ void __launch_bounds__(large_block, blocks_with_registers(large_block, registers<V>(K)))
    packed_product(const PackedLayout layout, const Value* values, Product<V> product, unsigned per_block,
                   unsigned* arrivals) {
  extern __shared__ ulonglong2 shared_memory[];
  await_predecessor();
  if (K != Kind::general) assume_plain(product);
  auto* slices = reinterpret_cast<StagedSlice<Value>*>(shared_memory);
  const unsigned first = blockIdx.x * per_block;
  const unsigned count = min(per_block, static_cast<unsigned>(layout.slice_count) - first);
  if (threadIdx.x < count) {
    StagedSlice<Value> slice = stage(layout, values, first + threadIdx.x);
    if (!product.multiplies()) slice.width = slice.first_bytes = 0;
    slices[threadIdx.x] = slice;
  }
  __syncthreads();
  const unsigned warps = blockDim.x / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  V term{};
  // Slices come in order of width, so the warps take them back and forth.
#pragma unroll 1
  for (unsigned number = threadIdx.x / warp_size; number < count; number = (number ^ (warps - 1)) + warps) {
    const StagedSlice<Value>& slice = slices[number];
    unsigned row_offset = lane;
    load_index<std::uint16_t>(row_offset, layout.order + (slice.position + lane),
                              slice.position >= 0 && lane < slice.row_count);
    const VectorGather<V> gather(product.x);
    V sum = slice.index_bytes == 4 ? lane_sum<batch<V, K>, std::uint32_t>(slice, lane, gather)
                                   : lane_sum<batch<V, K>, std::uint16_t>(slice, lane, gather);
    sum = warp_sum(sum, slice.spacing);
    if (slice.part < 0) {
      if (lane < slice.row_count) term += product.finish(slice.row_base + row_offset, 0, sum);
    } else {
      if (lane == 0) product.keep_part(slice.part, 0, sum);
      if (arrivals != nullptr) finish_if_last(layout, product, slice.part, arrivals);
    }
  }
  store_dot_term(product, term);
}

}  // namespace

template <class Value, class V>
void multiply_vector(const Queue& queue, const PackedLayout& layout, const Value* values, const Product<V>& operands) {
  const bool large = layout.window >= large_gpu_window;
  Kind kind = is_plain(operands) ? Kind::plain : Kind::general;
  auto kernel = kind == Kind::plain ? packed_product<Value, V, Kind::plain> : packed_product<Value, V, Kind::general>;
  if constexpr (sizeof(V) <= 8) {
    if (kind == Kind::plain && is_scattered(layout)) {
      kind = Kind::scattered;
      kernel = packed_product<Value, V, Kind::scattered>;
    }
  }
  const int threads = !large ? small_block : large_block * 32 / registers<V>(kind);
  const unsigned per_block = large ? slices_in_large_block : small_block / warp_size;
  Product<V> product = operands;
  product.reserve(queue.scratch, divide_up(layout.slice_count, per_block), layout.splits);
  const bool in_one_launch = layout.slice_count <= most_slices_in_one_launch;
  auto* arrivals = in_one_launch ? queue.scratch.counters(layout.splits.count) : nullptr;
  launch(queue, kernel, product.blocks, threads, per_block * sizeof(StagedSlice<Value>), layout, values, product,
         per_block, arrivals);
  if (!in_one_launch) finish_split_rows(queue, layout.splits, product);
  finish_dot(queue, layout.splits, product);
}

LAMINA_FOR_PRODUCTS_AND_FLOAT_STORAGE(LAMINA_CUDA_VECTOR_PRODUCT, PackedLayout)

}  // namespace Lamina::Impl::Cuda
