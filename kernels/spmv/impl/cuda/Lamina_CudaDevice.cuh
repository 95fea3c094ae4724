// What the tuned product kernels share.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/spmv/impl/Lamina_LaneSums.hpp"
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
template <class V, class Epilogue>
__device__ __forceinline__ void store_subtotal(const Product<V, Epilogue>& product, typename Epilogue::Total own) {
  if (product.total == nullptr) return;
  own = block_sum(own);
  if (threadIdx.x == 0) product.subtotals[blockIdx.x] = own;
}

// The kernels that end a product; each does nothing where it is not needed.
template <class V, class Epilogue>
void finish_split_rows(const Queue& queue, const Splits& splits, const Product<V, Epilogue>& product);
template <class V, class Epilogue>
void finish_total(const Queue& queue, const Splits& splits, const Product<V, Epilogue>& product);

// Runs kernel(layout, values, product, extra...), and what must follow it.
template <class Kernel, class Layout, class Values, class V, class Epilogue, class... Extra>
void run_product(const Queue& queue, Kernel kernel, Index blocks, int threads, std::size_t shared_bytes,
                 const Splits& splits, const Layout& layout, const Values& values, Product<V, Epilogue> product,
                 const Extra&... extra) {
  product.reserve(queue.scratch, blocks, splits);
  launch(queue, kernel, blocks, threads, shared_bytes, layout, values, product, extra...);
  finish_split_rows(queue, splits, product);
  finish_total(queue, splits, product);
}

// Each layout has a kernel of its own for one vector, and all share the kernel for several.
template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const DiaLayout& layout, const Values& values,
                     const Product<V, Epilogue>& product);
template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const SellLayout& layout, const Values& values,
                     const Product<V, Epilogue>& product);
template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const PackedLayout& layout, const Values& values,
                     const Product<V, Epilogue>& product);
template <class Layout, class Values, class V>
void multiply_vectors(const Queue& queue, const Layout& layout, const Values& values, const Product<V>& product);

// Compiles multiply_vector for a line of the list of formats.
#define LAMINA_ONE_VECTOR(Epilogue, Layout, Values, V) \
  template void multiply_vector(const Queue&, const Layout&, const Values&, const Product<V, Epilogue<V>>&);
#define LAMINA_WITH_AXPBY(...) LAMINA_ONE_VECTOR(Axpby, __VA_ARGS__)
#define LAMINA_WITH_FUSED(...) LAMINA_FOR_FUSED_EPILOGUES(LAMINA_ONE_VECTOR, __VA_ARGS__)
#define LAMINA_COMPILE_FORMAT(Layout, Values, floats, fused)          \
  LAMINA_PRODUCT_TYPES(LAMINA_WITH_AXPBY, , Layout, Values, floats, ) \
  LAMINA_IF_##fused(LAMINA_EQUAL_TYPES(LAMINA_WITH_FUSED, Layout, Values))

}  // namespace Lamina::Impl::Cuda
