// The entry point of the tuned products, and the kernels that end one.
#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int split_threads = 128;
constexpr int dot_threads = 1024;

// Elements first, first + stride, ... below count, with several loads in flight.
template <class V>
__device__ V strided_sum(const V* data, Index first, Index stride, Index count) {
  constexpr int batch = 8;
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
template <class V>
__global__ void sum_row_parts(const Splits splits, const Product<V> product) {
  await_predecessor();
  const Index warp = Index{blockIdx.x} * (split_threads / warp_size) + threadIdx.x / warp_size;
  const Index vector = warp / splits.count;
  if (vector >= product.vectors()) return;
  const Index number = warp - vector * splits.count;
  const SplitRow split = splits.rows[number];
  const int lane = threadIdx.x % warp_size;
  V term{};
  if (split.row >= 0) {
    const V* parts = product.parts + vector * product.part_count + split.first_part;
    const V sum = warp_sum(strided_sum(parts, lane, warp_size, split.parts));
    if (lane == 0) term = product.finish(split.row, vector, sum);
  }
  if (lane == 0 && product.dot != nullptr) product.dot_terms[product.blocks + number] = term;
}

template <class V>
__global__ void __launch_bounds__(dot_threads) sum_dot_terms(const V* terms, Index count, V* dot) {
  await_predecessor();
  const V sum = block_sum(strided_sum(terms, threadIdx.x, blockDim.x, count));
  if (threadIdx.x == 0) *dot = sum;
}

// The lanes of a SELL matrix do not split rows, so slices that need cutting go a vector at a time.
bool needs_single_vectors(const SellLayout& layout) { return layout.splits.count > 0; }
bool needs_single_vectors(const Shape&) { return false; }

}  // namespace

template <class V>
void finish_split_rows(const Queue& queue, const Splits& splits, const Product<V>& product) {
  launch(queue, sum_row_parts<V>, divide_up(splits.count * product.vectors(), split_threads / warp_size), split_threads,
         0, splits, product);
}

template <class V>
void finish_dot(const Queue& queue, const Splits& splits, const Product<V>& product) {
  if (product.dot == nullptr) return;
  const Index terms = product.blocks + splits.count;
  const auto threads = static_cast<int>(smaller<Index>(round_up(divide_up(terms, 8), warp_size), dot_threads));
  launch(queue, sum_dot_terms<V>, 1, threads, 0, product.dot_terms, terms, product.dot);
}

template <class Layout, class Value, class V>
void multiply(const Queue& queue, const Layout& layout, const Value* values, const Product<V>& product) {
  if (product.vectors() > 1 && !needs_single_vectors(layout)) return multiply_vectors(queue, layout, values, product);
  for (Index vector = 0; vector < product.vectors(); ++vector) {
    const Scratch frame = queue.scratch.nested();
    multiply_vector(queue, layout, values, product.columns(vector, 1));
  }
}

#define LAMINA_FINISH(V)                                                           \
  template void finish_split_rows(const Queue&, const Splits&, const Product<V>&); \
  template void finish_dot(const Queue&, const Splits&, const Product<V>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_FINISH)

#define LAMINA_MULTIPLY(Layout, Value, V) \
  template void multiply(const Queue&, const Layout&, const Value*, const Product<V>&);
LAMINA_FOR_CUDA_PRODUCTS(LAMINA_MULTIPLY)

}  // namespace Lamina::Impl::Cuda
