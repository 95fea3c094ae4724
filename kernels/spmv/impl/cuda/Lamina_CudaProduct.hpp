// The tuned CUDA products, which are compiled into the library. Nothing in this folder includes Kokkos.
#pragma once

#include "core/impl/cuda/Lamina_CudaQueue.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl::Cuda {

// The kernels index with 32 bits, and load a complex number in one piece.
template <class V>
bool accepts(const Shape& shape, const Strided<const V>& x) {
  return shape.rows > 0 && shape.fits_int32() && reinterpret_cast<std::uintptr_t>(x.data) % sizeof(V) == 0 &&
         x.row_stride <= max_int32 / static_cast<Index>(sizeof(V));
}

inline const char* label_of(const DiaLayout&) { return "Lamina::spmv::cuda::dia"; }
inline const char* label_of(const PackedLayout&) { return "Lamina::spmv::cuda::packed"; }
inline const char* label_of(const SellLayout& layout) {
  return layout.kernel == SellKernel::chunks ? "Lamina::spmv::cuda::sell_chunks" : "Lamina::spmv::cuda::sell_slices";
}

template <class Layout, class Values, class V, class Epilogue>
void multiply(const Queue& queue, const Layout& layout, const Values& values, const Product<V, Epilogue>& product);

}  // namespace Lamina::Impl::Cuda
