// Picks the kernel for a product whose operands have been checked.
#pragma once

#include "core/impl/Lamina_Backend.hpp"
#include "kernels/spmv/impl/Lamina_PortableProduct.hpp"
#include "kernels/spmv/impl/Lamina_ScatterProduct.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdProduct.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "kernels/spmv/impl/cuda/Lamina_CudaProduct.hpp"
#endif

namespace Lamina::Impl {

template <class Stored, class Operands>
struct ProductTask {
  const Stored& A;
  const Operands& product;
};

template <class Exec, class Layout, class Values, class V, class Epilogue>
auto run_tuned(const HostBackend<Exec>& backend,
               const ProductTask<StoredMatrix<Layout, Values>, Product<V, Epilogue>>& task)
    -> std::enable_if_t<has_host_threads<Exec> && FormatTraits<Layout, Values>::has_simd &&
                            is_compiled_product<Layout, Values, V>,
                        bool> {
  return !gpu_schedule<Exec>() && Simd::multiply(threads_of(backend.exec), backend.scratch, task.A, task.product);
}

#ifdef KOKKOS_ENABLE_CUDA
template <class Layout, class Values, class V, class Epilogue>
auto run_tuned(const CudaBackend& backend, const ProductTask<StoredMatrix<Layout, Values>, Product<V, Epilogue>>& task)
    -> std::enable_if_t<FormatTraits<Layout, Values>::has_cuda && is_compiled_product<Layout, Values, V>, bool> {
  return Cuda::accepts(task.A.layout, task.A.values, task.product.x) &&
         backend.launch(Cuda::label_of(task.A.layout), [&](const Cuda::Queue& queue) {
           Cuda::multiply(queue, task.A.layout, task.A.values, task.product);
         });
}
#endif

// The vectors that one launch takes: its grid must fit 31 bits, and the parts of split rows need scratch.
template <class Layout>
Index vectors_per_launch(const Layout& layout) {
  if (layout.lane_splits().count > 0) return 32;
  return 32 * larger<Index>(1, (Index{1} << 25) / (layout.rows + 1));
}

template <class Exec, class Layout, class Values, class V, class Epilogue>
void multiply(const Exec& exec, Op op, const StoredMatrix<Layout, Values>& A, const Product<V, Epilogue>& product,
              const Scratch& scratch) {
  if constexpr (is_fused<Layout, Values, V, Epilogue>) {
    if (op == Op::none) {
      using Task = ProductTask<StoredMatrix<Layout, Values>, Product<V, Epilogue>>;
      const Index batch = product.vectors() == 1 ? 1 : vectors_per_launch(A.layout);
      for (Index first = 0; first < product.vectors(); first += batch) {
        const auto window = product.columns(first, smaller(batch, product.vectors() - first));
        if (A.portable || !try_tuned(exec, scratch, Task{A, window}))
          portable_product(exec, A.layout, A.values, window, scratch);
      }
      return;
    }
  }
  if constexpr (is_axpby<Epilogue>) {
    if (product.total == nullptr) return scatter_product(exec, op, A, product, scratch);
  }
  in_two_passes(exec, scratch, product,
                [&](const Strided<V>& sums) { multiply(exec, op, A, plain_product(product.x, sums), scratch); });
}

#define LAMINA_MULTIPLY(Epilogue, Layout, Values, V)                                                                  \
  template void multiply(const DefaultExec&, Op, const StoredMatrix<Layout, Values>&, const Product<V, Epilogue<V>>&, \
                         const Scratch&);
#define LAMINA_DECLARE(...) extern LAMINA_MULTIPLY(Axpby, __VA_ARGS__)
#define LAMINA_DECLARE_FUSED(...) LAMINA_FOR_FUSED_EPILOGUES(extern LAMINA_MULTIPLY, __VA_ARGS__)
LAMINA_FOR_PRODUCTS_AND_COO(LAMINA_DECLARE)
LAMINA_FOR_FUSED_PRODUCTS(LAMINA_DECLARE_FUSED)
#undef LAMINA_DECLARE_FUSED
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
