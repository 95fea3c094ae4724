// The tuned CUDA products, which are compiled into the library. Nothing in this folder includes Kokkos.
#pragma once

#include "core/impl/cuda/Lamina_CudaQueue.hpp"
#include "formats/impl/Lamina_CompiledTypes.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

#define LAMINA_FOR_CUDA_PRODUCTS(X)                   \
  LAMINA_FOR_PRODUCTS(X, SellLayout)                  \
  LAMINA_FOR_PRODUCTS_AND_FLOAT_STORAGE(X, DiaLayout) \
  LAMINA_FOR_PRODUCTS_AND_FLOAT_STORAGE(X, PackedLayout)

namespace Lamina::Impl::Cuda {

// The kernels index with 32 bits, and load a complex number in one piece.
template <class V>
bool accepts(const Shape& shape, const Product<V>& product) {
  return shape.rows > 0 && shape.fits_int32() && reinterpret_cast<std::uintptr_t>(product.x.data) % sizeof(V) == 0 &&
         product.x.row_stride <= max_int32 / static_cast<Index>(sizeof(V));
}

inline const char* label_of(const DiaLayout&) { return "Lamina::spmv::cuda::dia"; }
inline const char* label_of(const PackedLayout&) { return "Lamina::spmv::cuda::packed"; }
inline const char* label_of(const SellLayout& layout) {
  return layout.kernel == SellKernel::chunks ? "Lamina::spmv::cuda::sell_chunks" : "Lamina::spmv::cuda::sell_slices";
}

template <class Layout, class Value, class V>
void multiply(const Queue& queue, const Layout& layout, const Value* values, const Product<V>& product);

}  // namespace Lamina::Impl::Cuda
