// SELL times one vector. One kernel gives each slice a team of threads, from a thread a row to a whole block; the
// other gives each warp an equal chunk.
#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int max_threads = 1024;
constexpr int batch = GpuTuning::SellProduct::batch;

// Every 2^shift-th slot of [first, end).
template <class Value>
struct SlotCursor {
  const std::int32_t* columns;
  const Value* values;
  int shift;
  int steps;

  __device__ SlotCursor(const SellLayout& layout, const Value* all_values, Index first, Index end, int step_shift)
      : columns(layout.columns.narrow() + first),
        values(all_values + first),
        shift(step_shift),
        steps(static_cast<int>((end - first + (1 << step_shift) - 1) >> step_shift)) {}

  template <class Loads>
  LAMINA_INLINE unsigned index(int k) const {
    return Loads::matrix(columns + Index{k} * (1 << shift));
  }
  template <class Loads>
  LAMINA_INLINE Value value(int k) const {
    return Loads::matrix(values + Index{k} * (1 << shift));
  }
  LAMINA_INLINE static unsigned column(unsigned index) { return index; }
};

__device__ __forceinline__ int row_at(const SellLayout& layout, Index position) {
  if (position >= layout.rows) return -1;
  return layout.order ? layout.order.narrow()[position] : static_cast<int>(position);
}

// Thread t of a team reads slots t, t + team, ..., which all belong to row t % height.
template <class Value, class V, class Epilogue>
__global__ void __launch_bounds__(max_threads)
    sell_slices(const SellLayout layout, const Value* values, const Product<V, Epilogue> product) {
  await_predecessor();
  const int team = 1 << layout.team_shift;
  const int height = layout.height();
  const int member = threadIdx.x & (team - 1);
  const Index slice = (Index{blockIdx.x} * blockDim.x + threadIdx.x) >> layout.team_shift;
  const int row = member < height ? row_at(layout, (slice << layout.height_shift) + member) : -1;
  RegisterArray<V, 1> sums{};
  if (slice < layout.slices && product.needs_sums()) {
    const SlotCursor<Value> cursor(layout, values, layout.starts[slice] + member, layout.starts[slice + 1],
                                   layout.team_shift);
    accumulate<batch, StreamingLoads>(cursor, VectorGather<V>(product.x), sums);
  }
  V sum = warp_sum(sums.of[0], height, smaller(team, +warp_size));
  const int spacing = larger(height, +warp_size);
  if (team > spacing) {
    extern __shared__ ulonglong2 shared_memory[];
    V* shares = reinterpret_cast<V*>(shared_memory);
    shares[threadIdx.x] = sum;
    __syncthreads();
    if (member < height) {
      for (int other = spacing; other < team; other += spacing) sum += shares[threadIdx.x + other];
    }
  }
  typename Epilogue::Total subtotal{};
  if (row >= 0) product.finish_row(row, 0, sum, subtotal);
  store_subtotal(product, subtotal);
}

template <class Value, class V, class Epilogue>
__global__ void __launch_bounds__(max_threads)
    sell_chunks(const SellLayout layout, const Value* values, const Product<V, Epilogue> product) {
  await_predecessor();
  const int lane = threadIdx.x % warp_size;
  const int height = layout.height();
  const Index chunk = Index{blockIdx.x} * layout.chunks_per_block + threadIdx.x / warp_size;
  typename Epilogue::Total subtotal{};
  if (chunk < layout.chunks) {
    const Index first_own = layout.chunk_slices[chunk];
    const Index end = layout.chunk_slices[chunk + 1];
    for (Index slice = larger<Index>(first_own - 1, 0); slice < end; ++slice) {
      SellLayout::Range range{layout.starts[slice], layout.starts[slice + 1]};
      const bool is_cut = range.last - range.first > layout.chunk_size;
      if (is_cut) range = layout.slots_in_chunk(slice, chunk);
      if (slice < first_own && (!is_cut || range.first >= range.last)) continue;
      // A slice of 64 rows takes two passes.
      for (int member = lane; member < larger(height, +warp_size); member += warp_size) {
        const int row = member < height ? row_at(layout, (slice << layout.height_shift) + member) : -1;
        RegisterArray<V, 1> sums{};
        if (product.needs_sums()) {
          const SlotCursor<Value> cursor(layout, values, range.first + member, range.last,
                                         larger(layout.height_shift, 5));
          accumulate<batch, StreamingLoads>(cursor, VectorGather<V>(product.x), sums);
        }
        const V sum = warp_sum(sums.of[0], height);
        if (row < 0) continue;
        if (is_cut) {
          const Index first_part = layout.first_parts[slice] + member * layout.parts_of(slice);
          product.keep_part(first_part + chunk - layout.first_chunk(slice), 0, sum);
        } else {
          product.finish_row(row, 0, sum, subtotal);
        }
      }
    }
  }
  store_subtotal(product, subtotal);
}

}  // namespace

template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const SellLayout& layout, const Values& values,
                     const Product<V, Epilogue>& product) {
  using Value = typename Values::Value;
  if (layout.kernel == SellKernel::chunks) {
    return run_product(queue, sell_chunks<Value, V, Epilogue>, divide_up(layout.chunks, layout.chunks_per_block),
                       layout.chunks_per_block * warp_size, 0, layout.splits, layout, values.data, product);
  }
  const int team = 1 << layout.team_shift;
  const int threads = larger(team, GpuTuning::SellProduct::least_threads);
  const std::size_t shared_bytes = team > larger(layout.height(), warp_size) ? threads * sizeof(V) : 0;
  run_product(queue, sell_slices<Value, V, Epilogue>, divide_up(layout.slices * team, threads), threads, shared_bytes,
              {}, layout, values.data, product);
}

LAMINA_COMPILE_FORMAT(SellLayout, ValueArray, 0, 0)

}  // namespace Lamina::Impl::Cuda
