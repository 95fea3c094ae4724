// Picks the kernel for a product whose operands have been checked.
#pragma once

#include "core/impl/Lamina_Backend.hpp"
#include "kernels/spmv/impl/Lamina_ScatterProduct.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdProduct.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "kernels/spmv/impl/cuda/Lamina_CudaProduct.hpp"
#endif

namespace Lamina::Impl {

template <class Layout, class Value, class V>
inline constexpr bool has_simd_product = false;

#define LAMINA_DECLARE(Layout, Value, V) \
  template <>                            \
  inline constexpr bool has_simd_product<Layout, Value, V> = true;
LAMINA_FOR_LANE_PRODUCTS(LAMINA_DECLARE)
#undef LAMINA_DECLARE

template <class Exec, class Layout, class Value, class V>
inline constexpr bool has_tuned_product = has_host_threads<Exec>&& has_simd_product<Layout, Value, V>;

// Returns false, with nothing done, for operands that only the portable kernel takes.
template <class Exec, class Layout, class Value, class V>
bool tuned_product(const Exec& exec, const Layout& layout, const Value* values, const Product<V>& product,
                   const Scratch& scratch) {
  return !gpu_schedule<Exec>() && Simd::multiply(threads_of(exec), scratch, layout, values, product);
}

#ifdef KOKKOS_ENABLE_CUDA

#define LAMINA_DECLARE(Layout, Value, V) \
  template <>                            \
  inline constexpr bool has_tuned_product<Kokkos::Cuda, Layout, Value, V> = true;
LAMINA_FOR_CUDA_PRODUCTS(LAMINA_DECLARE)
#undef LAMINA_DECLARE

template <class Layout, class Value, class V>
bool tuned_product(const Kokkos::Cuda& exec, const Layout& layout, const Value* values, const Product<V>& product,
                   const Scratch& scratch) {
  if (!Cuda::accepts(layout, product)) return false;
  on_cuda(Cuda::label_of(layout), exec, scratch,
          [&](const Cuda::Queue& queue) { Cuda::multiply(queue, layout, values, product); });
  return true;
}

#endif

// The vectors that one launch takes: its grid must fit 31 bits, and the parts of split rows need scratch.
template <class Layout>
Index vectors_per_launch(const Layout& layout) {
  if (layout.lane_splits().count > 0) return 32;
  return 32 * larger<Index>(1, (Index{1} << 25) / (layout.rows + 1));
}

template <class Exec, class Layout, class Value, class V>
void multiply(const Exec& exec, Op op, const StoredMatrix<Layout, const Value>& A, const Product<V>& product,
              const Scratch& scratch) {
  if constexpr (!std::is_same_v<Layout, CooLayout>) {
    if (op == Op::none) {
      const Index batch = product.vectors() == 1 ? 1 : vectors_per_launch(A.layout);
      for (Index first = 0; first < product.vectors(); first += batch) {
        const Product<V> window = product.columns(first, smaller(batch, product.vectors() - first));
        if constexpr (has_tuned_product<Exec, Layout, Value, V>) {
          if (!A.portable && tuned_product(exec, A.layout, A.values, window, scratch)) continue;
        }
        portable_product(exec, A.layout, A.values, window, scratch);
      }
      return;
    }
  }
  scatter_product(exec, op, A.layout, A.values, product, scratch);
}

#define LAMINA_MULTIPLY(Layout, Value, V)                                                                     \
  template void multiply(const DefaultExec&, Op, const StoredMatrix<Layout, const Value>&, const Product<V>&, \
                         const Scratch&);
#define LAMINA_DECLARE(Layout, Value, V) extern LAMINA_MULTIPLY(Layout, Value, V)
LAMINA_FOR_SCATTER_PRODUCTS(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
