// The entry point of the tuned products, and the kernels that end one.
#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::ProductEnd;

// Elements first, first + stride, ... below count, with several loads in flight.
template <class V>
__device__ V strided_sum(const V* data, Index first, Index stride, Index count) {
  constexpr int batch = Tuning::batch;
  V sum{};
  for (Index i = first; i < count; i += batch * stride) {
    V terms[batch];
#pragma unroll
    for (int b = 0; b < batch; ++b) terms[b] = i + b * stride < count ? data[i + b * stride] : V{};
#pragma unroll
    for (int b = 0; b < batch; ++b) sum += terms[b];
  }
  return sum;
}

// A warp for each split row and vector.
template <class V, class Epilogue>
__global__ void sum_row_parts(const Splits splits, const Product<V, Epilogue> product) {
  await_predecessor();
  const Index warp = Index{blockIdx.x} * (Tuning::split_row_threads / warp_size) + threadIdx.x / warp_size;
  const Index vector = warp / splits.count;
  if (vector >= product.vectors()) return;
  const Index number = warp - vector * splits.count;
  const SplitRow split = splits.rows[number];
  const int lane = threadIdx.x % warp_size;
  const V* parts = product.parts + vector * product.part_count + split.first_part;
  const V sum = warp_sum(strided_sum(parts, lane, warp_size, split.row < 0 ? 0 : split.parts));
  if (lane == 0) product.finish_split_row(number, split.row, vector, sum);
}

template <class Total>
__global__ void __launch_bounds__(Tuning::total_threads)
    add_subtotals(const Total* subtotals, Index count, Total* total) {
  await_predecessor();
  const Total sum = block_sum(strided_sum(subtotals, threadIdx.x, blockDim.x, count));
  if (threadIdx.x == 0) *total = sum;
}

// The lanes of a SELL matrix do not split rows, so slices that need cutting go a vector at a time.
bool needs_single_vectors(const SellLayout& layout) { return layout.splits.count > 0; }
bool needs_single_vectors(const Shape&) { return false; }

// Nor do those of CSR, so the kernel for several vectors could spend most of its time on one row.
bool has_long_lane(const CsrLayout& layout) {
  using Csr = GpuTuning::CsrProduct;
  return layout.longest_row > larger(+Csr::short_lane, layout.nnz / Csr::entries_per_step) << layout.sharer_shift;
}

}  // namespace

template <class V, class Epilogue>
void finish_split_rows(const Queue& queue, const Splits& splits, const Product<V, Epilogue>& product) {
  launch(queue, sum_row_parts<V, Epilogue>,
         divide_up(splits.count * product.vectors(), Tuning::split_row_threads / warp_size), Tuning::split_row_threads,
         0, splits, product);
}

template <class V, class Epilogue>
void finish_total(const Queue& queue, const Splits& splits, const Product<V, Epilogue>& product) {
  if (product.total == nullptr) return;
  const Index count = product.blocks + splits.count;
  const Index wanted_threads = round_up(divide_up(count, Tuning::batch), warp_size);
  launch(queue, add_subtotals<typename Epilogue::Total>, 1,
         static_cast<int>(smaller<Index>(wanted_threads, Tuning::total_threads)), 0, product.subtotals, count,
         product.total);
}

template <class Layout, class Values, class V, class Epilogue>
void multiply(const Queue& queue, const Layout& layout, const Values& values, const Product<V, Epilogue>& product) {
  if constexpr (std::is_same_v<Layout, CsrLayout>) {
    if (has_long_lane(layout)) return multiply_vector(queue, layout, values, product);
  }
  if constexpr (is_axpby<Epilogue>) {
    if (product.vectors() > 1 && !needs_single_vectors(layout)) return multiply_vectors(queue, layout, values, product);
  }
  for (Index vector = 0; vector < product.vectors(); ++vector) {
    const Scratch frame = queue.scratch.nested();
    multiply_vector(queue, layout, values, product.columns(vector, 1));
  }
}

#define LAMINA_FINISH_ONE(Epilogue, V)                                                          \
  template void finish_split_rows(const Queue&, const Splits&, const Product<V, Epilogue<V>>&); \
  template void finish_total(const Queue&, const Splits&, const Product<V, Epilogue<V>>&);
#define LAMINA_FINISH(V) LAMINA_FOR_EPILOGUES(LAMINA_FINISH_ONE, V)
LAMINA_FOR_SCALAR_TYPES(LAMINA_FINISH)

#define LAMINA_COMPILE_ONE(Epilogue, Layout, Values, V) \
  template void multiply(const Queue&, const Layout&, const Values&, const Product<V, Epilogue<V>>&);
#define LAMINA_COMPILE(...) LAMINA_COMPILE_ONE(Axpby, __VA_ARGS__)
#define LAMINA_COMPILE_FUSED(...) LAMINA_FOR_FUSED_EPILOGUES(LAMINA_COMPILE_ONE, __VA_ARGS__)
LAMINA_FOR_CUDA_PRODUCTS(LAMINA_COMPILE)
LAMINA_FOR_FUSED_PRODUCTS(LAMINA_COMPILE_FUSED)

}  // namespace Lamina::Impl::Cuda
