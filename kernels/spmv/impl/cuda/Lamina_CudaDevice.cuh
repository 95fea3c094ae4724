// What the tuned product kernels share.
#pragma once

#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/spmv/impl/cuda/Lamina_CudaProduct.hpp"

namespace Lamina::Impl::Cuda {

static_assert(warp_size == lanes_per_slice);

// One vector, addressed by a single 32 x 32 -> 64 bit multiply-add.
template <class V>
struct VectorGather {
  const char* x;
  unsigned stride_bytes;

  __device__ explicit VectorGather(const Strided<const V>& from)
      : x(reinterpret_cast<const char*>(from.data)),
        stride_bytes(static_cast<unsigned>(from.row_stride) * static_cast<unsigned>(sizeof(V))) {}

  LAMINA_INLINE RegisterArray<V, 1> operator()(unsigned column) const {
    return {{WholeLoads::vector(reinterpret_cast<const V*>(x + std::uint64_t{column} * stride_bytes))}};
  }
};

// The last thing that every thread of a product kernel does.
template <class V>
__device__ __forceinline__ void store_dot_term(const Product<V>& product, V term) {
  if (product.dot == nullptr) return;
  term = block_sum(term);
  if (threadIdx.x == 0) product.dot_terms[blockIdx.x] = term;
}

// The kernels that end a product; each does nothing where it is not needed.
template <class V>
void finish_split_rows(const Queue& queue, const Splits& splits, const Product<V>& product);
template <class V>
void finish_dot(const Queue& queue, const Splits& splits, const Product<V>& product);

// Runs kernel(layout, values, product, extra...), and what must follow it.
template <class Kernel, class Layout, class Value, class V, class... Extra>
void run_product(const Queue& queue, Kernel kernel, Index blocks, int threads, std::size_t shared_bytes,
                 const Splits& splits, const Layout& layout, const Value* values, Product<V> product,
                 const Extra&... extra) {
  product.reserve(queue.scratch, blocks, splits);
  launch(queue, kernel, blocks, threads, shared_bytes, layout, values, product, extra...);
  finish_split_rows(queue, splits, product);
  finish_dot(queue, splits, product);
}

template <class Value, class V>
void multiply_vector(const Queue& queue, const DiaLayout& layout, const Value* values, const Product<V>& product);
template <class Value, class V>
void multiply_vector(const Queue& queue, const SellLayout& layout, const Value* values, const Product<V>& product);
template <class Value, class V>
void multiply_vector(const Queue& queue, const PackedLayout& layout, const Value* values, const Product<V>& product);
template <class Layout, class Value, class V>
void multiply_vectors(const Queue& queue, const Layout& layout, const Value* values, const Product<V>& product);

#define LAMINA_CUDA_VECTOR_PRODUCT(Layout, Value, V) \
  template void multiply_vector(const Queue&, const Layout&, const Value*, const Product<V>&);

}  // namespace Lamina::Impl::Cuda
