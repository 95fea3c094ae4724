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

  __device__ explicit VectorGather(const Strided<const V>& from, unsigned vector = 0)
      : x(reinterpret_cast<const char*>(from.data + vector * from.col_stride)),
        stride_bytes(static_cast<unsigned>(from.row_stride) * static_cast<unsigned>(sizeof(V))) {}

  LAMINA_INLINE RegisterArray<V, 1> operator()(unsigned column) const {
    return {{WholeLoads::vector(reinterpret_cast<const V*>(x + std::uint64_t{column} * stride_bytes))}};
  }
};

// A plain product is z = alpha A x on contiguous vectors: the usual call. A kernel that assumes so lets the compiler
// fold its epilogue to a few instructions.
template <class V>
bool is_plain(const Product<V>& product) {
  return product.only_scales() && product.x.row_stride == 1 && product.epilogue.z.row_stride == 1;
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

// The last thing that every thread of a product kernel does.
template <class V, class Epilogue>
__device__ __forceinline__ void store_subtotal(const Product<V, Epilogue>& product, typename Epilogue::Total own) {
  if (product.total == nullptr) return;
  own = block_sum(own);
  if (threadIdx.x == 0) product.subtotals[blockIdx.x] = own;
}

// Called by a whole warp, whose first lane has just stored parts of a split row. The last of `callers` warps adds them
// all up, in their order, so the result does not depend on which warp that is.
template <class V, class Epilogue>
__device__ __forceinline__ void finish_if_last(const Product<V, Epilogue>& product, const SplitRow& split, Index number,
                                               Index vector, unsigned* arrivals, unsigned callers) {
  const unsigned lane = threadIdx.x % warp_size;
  bool is_last = false;
  if (lane == 0) {
    __threadfence();
    is_last = atomicInc(arrivals, callers - 1) == callers - 1;  // and back to zero
  }
  if (!__any_sync(all_lanes, is_last)) return;
  __syncwarp();
  __threadfence();
  const V* own = product.parts + vector * product.part_count + split.first_part;
  V sum{};
#pragma unroll 4
  for (unsigned i = lane; i < static_cast<unsigned>(split.parts); i += warp_size) sum += load_bypassing_l1(own + i);
  sum = warp_sum(sum);
  if (lane == 0) product.finish_split_row(number, split.row, vector, sum);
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

// Each layout has a kernel of its own for one vector, and all share the kernel for several. That of CSR takes several
// too.
template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const CsrLayout& layout, const Values& values,
                     const Product<V, Epilogue>& product);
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

template <class Values, class V, class Epilogue>
void multiply_row_table(const Queue& queue, const DiaLayout& layout, const Values& table,
                        const Product<V, Epilogue>& product);

// Returns false, with nothing done, if the accumulators of a block do not fit in shared memory.
template <class Values, class V, class Epilogue>
bool multiply_sorted_copy(const Queue& queue, const PackedLayout& layout, const Values& values,
                          const Product<V, Epilogue>& product);

// Compiles multiply_vector for a line of the list of formats.
#define LAMINA_ONE_VECTOR(Epilogue, Layout, Values, V) \
  template void multiply_vector(const Queue&, const Layout&, const Values&, const Product<V, Epilogue<V>>&);
#define LAMINA_WITH_AXPBY(...) LAMINA_ONE_VECTOR(Axpby, __VA_ARGS__)
#define LAMINA_WITH_FUSED(...) LAMINA_FOR_FUSED_EPILOGUES(LAMINA_ONE_VECTOR, __VA_ARGS__)
#define LAMINA_COMPILE_FORMAT(Layout, Values, floats, fused)          \
  LAMINA_PRODUCT_TYPES(LAMINA_WITH_AXPBY, , Layout, Values, floats, ) \
  LAMINA_IF_##fused(LAMINA_EQUAL_TYPES(LAMINA_WITH_FUSED, Layout, Values))

}  // namespace Lamina::Impl::Cuda
