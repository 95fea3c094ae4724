// The packed layout times one vector, with a warp for each slice.
#include "kernels/spmv/impl/cuda/Lamina_CudaPackedLane.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::PackedProduct;

// The kernel comes in three kinds. A plain product is z = alpha A x on contiguous vectors: the usual call, whose
// epilogue the compiler can fold to a few instructions. A scattered one is plain, and gathers x from everywhere.
enum class Kind { general, plain, scattered };

// Whether a thread carries more than eight bytes in each sum, or in its subtotal.
template <class Epilogue>
constexpr bool is_wide = sizeof(typename Epilogue::Total) > 8;

template <class Epilogue>
constexpr int registers(Kind kind) {
  return is_wide<Epilogue> || kind == Kind::scattered ? Tuning::many_registers : Tuning::registers;
}

template <class V, class Epilogue, Kind K>
constexpr int batch = sizeof(V) > 8                               ? Tuning::complex_double_batch
                      : K == Kind::scattered || is_wide<Epilogue> ? Tuning::scattered_batch
                      : K == Kind::plain                          ? Tuning::store_only_batch
                                                                  : Tuning::batch;

// Whether the indices take 3.5 bytes a slot or more, so that few distances are short or shared.
bool is_scattered(const PackedLayout& layout) {
  return 2 * layout.index_units * PackedSlice::index_unit >= 7 * layout.slots();
}

// Called by a whole warp, whose first lane has just stored a part of a long row. The warp that stores the last one
// adds them all up, in their order, so the result does not depend on which warp that is.
template <class V, class Epilogue>
__device__ __forceinline__ void finish_if_last(const PackedLayout& layout, const Product<V, Epilogue>& product,
                                               int part, unsigned* arrivals) {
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
  if (within == 0) product.finish_split_row(number, split.row, 0, sum);
}

template <class V>
__device__ __forceinline__ void assume_plain(Product<V>& product) {
  Axpby<V>& epilogue = product.epilogue;
  epilogue.alpha.parts = nullptr;
  epilogue.beta = {};
  epilogue.w.data = nullptr;
  product.x.row_stride = epilogue.z.row_stride = 1;
  product.total = nullptr;
  product.held.words = nullptr;
}

// A block takes several slices for each of its warps. They are neighbours, so they share x in the L1 cache.
template <class Value, class V, class Epilogue, Kind K>
__global__ void __launch_bounds__(Tuning::large_block,
                                  blocks_with_registers(Tuning::large_block, registers<Epilogue>(K)))
    packed_product(const PackedLayout layout, const Value* values, Product<V, Epilogue> product, unsigned per_block,
                   unsigned* arrivals) {
  extern __shared__ ulonglong2 shared_memory[];
  await_predecessor();
  if constexpr (K != Kind::general) assume_plain(product);
  auto* slices = reinterpret_cast<StagedSlice<Value>*>(shared_memory);
  const unsigned first = blockIdx.x * per_block;
  const unsigned count = min(per_block, static_cast<unsigned>(layout.slice_count) - first);
  if (threadIdx.x < count) {
    StagedSlice<Value> slice = stage(layout, values, first + threadIdx.x);
    if (!product.needs_sums()) slice.width = slice.first_bytes = 0;
    slices[threadIdx.x] = slice;
  }
  __syncthreads();
  const unsigned warps = blockDim.x / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  typename Epilogue::Total subtotal{};
  // Slices come in order of width, so the warps take them back and forth.
#pragma unroll 1
  for (unsigned number = threadIdx.x / warp_size; number < count; number = (number ^ (warps - 1)) + warps) {
    const StagedSlice<Value>& slice = slices[number];
    unsigned row_offset = lane;
    load_index<std::uint16_t>(row_offset, layout.order + (slice.position + lane),
                              slice.position >= 0 && lane < slice.row_count);
    const VectorGather<V> gather(product.x);
    V sum = slice.index_bytes == 4 ? lane_sum<batch<V, Epilogue, K>, std::uint32_t>(slice, lane, gather)
                                   : lane_sum<batch<V, Epilogue, K>, std::uint16_t>(slice, lane, gather);
    sum = warp_sum(sum, slice.spacing);
    if (slice.part < 0) {
      if (lane < slice.row_count) product.finish_row(slice.row_base + row_offset, 0, sum, subtotal);
    } else {
      if (lane == 0) product.keep_part(slice.part, 0, sum);
      if (arrivals != nullptr) finish_if_last(layout, product, slice.part, arrivals);
    }
  }
  store_subtotal(product, subtotal);
}

}  // namespace

template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const PackedLayout& layout, const Values& values,
                     const Product<V, Epilogue>& operands) {
  using Value = typename Values::Value;
  Kind kind = Kind::general;
  auto kernel = packed_product<Value, V, Epilogue, Kind::general>;
  if constexpr (is_axpby<Epilogue>) {
    if (operands.only_scales() && operands.x.row_stride == 1 && operands.epilogue.z.row_stride == 1) {
      kind = Kind::plain;
      kernel = packed_product<Value, V, Epilogue, Kind::plain>;
    }
    if constexpr (sizeof(V) <= 8) {
      if (kind == Kind::plain && is_scattered(layout)) {
        kind = Kind::scattered;
        kernel = packed_product<Value, V, Epilogue, Kind::scattered>;
      }
    }
  }
  const bool large = layout.window >= GpuTuning::PackedLayout::large_window;
  const int threads = large ? Tuning::large_block * Tuning::registers / registers<Epilogue>(kind) : Tuning::small_block;
  const unsigned per_block = large ? Tuning::slices_in_large_block : Tuning::small_block / warp_size;
  Product<V, Epilogue> product = operands;
  product.reserve(queue.scratch, divide_up(layout.slice_count, per_block), layout.splits);
  const bool in_one_launch = layout.slice_count <= Tuning::most_slices_in_one_launch;
  auto* arrivals = in_one_launch ? queue.scratch.counters(layout.splits.count) : nullptr;
  launch(queue, kernel, product.blocks, threads, per_block * sizeof(StagedSlice<Value>), layout, values.data, product,
         per_block, arrivals);
  if (!in_one_launch) finish_split_rows(queue, layout.splits, product);
  finish_total(queue, layout.splits, product);
}

LAMINA_COMPILE_FORMAT(PackedLayout, ValueArray, 1, 1)

}  // namespace Lamina::Impl::Cuda
