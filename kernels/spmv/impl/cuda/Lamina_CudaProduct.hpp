// The tuned CUDA products, which are compiled into the library. Nothing in this folder includes Kokkos.
#pragma once

#include "core/impl/cuda/Lamina_CudaQueue.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl::Cuda {

// The kernels index with 32 bits, and load a complex number in one piece.
template <class Layout, class Values, class V>
bool accepts(const Layout& shape, const Values& values, const Strided<const V>& x) {
  const auto is_aligned = [](const auto* data) { return reinterpret_cast<std::uintptr_t>(data) % sizeof(*data) == 0; };
  if (std::is_same_v<Layout, CsrLayout> && shape.rows + shape.nnz > max_int32) return false;
  return shape.rows > 0 && shape.fits_int32() && is_aligned(values.data) && is_aligned(x.data) &&
         x.row_stride <= max_int32 / static_cast<Index>(sizeof(V));
}

inline const char* label_of(const CsrLayout&) { return "Lamina::spmv::cuda::csr"; }
inline const char* label_of(const DiaLayout&) { return "Lamina::spmv::cuda::dia"; }
inline const char* label_of(const PackedLayout&) { return "Lamina::spmv::cuda::packed"; }
inline const char* label_of(const SellLayout& layout) {
  return layout.kernel == SellKernel::chunks ? "Lamina::spmv::cuda::sell_chunks" : "Lamina::spmv::cuda::sell_slices";
}

template <class Layout, class Values, class V, class Epilogue>
void multiply(const Queue& queue, const Layout& layout, const Values& values, const Product<V, Epilogue>& product);

// z += alpha A^T x, or the same with A^H, by atomics.
template <class Value, class V>
void add_transposed(const Queue& queue, const CsrLayout& layout, const Value* values, const Product<V>& product,
                    bool conjugates);

}  // namespace Lamina::Impl::Cuda
