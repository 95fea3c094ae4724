// Products that add up their sums with atomics, and so in no fixed order: transposed ones, and those of COO.
#pragma once

#include "core/Lamina_Op.hpp"
#include "core/impl/Lamina_Elementwise.hpp"
#include "formats/impl/Lamina_ValueKernels.hpp"
#include "kernels/spmv/impl/Lamina_EpiloguePass.hpp"

namespace Lamina::Impl {

// The vectors that one pass over the matrix serves.
inline constexpr Index scattered_vectors = 8;

template <class Layout, class Values, class V>
struct ScatterPiece {
  Layout layout;
  Values values;
  Op op;
  Product<V> product;
  Strided<V> sums;

  KOKKOS_FUNCTION void operator()(Index piece) const {
    if (!product.needs_sums()) return;
    layout.for_each_entry(piece, [&](const Entry& e) {
      const auto a = conjugate_if(op == Op::adjoint, values.of(e));
      for (Index vector = 0; vector < sums.cols; ++vector) {
        V term{};
        multiply_add(term, a, product.x(op == Op::none ? e.column : e.row, vector));
        add_atomically(sums(op == Op::none ? e.row : e.column, vector), term);
      }
    });
  }
};

template <class Exec, class Layout, class Values, class V>
void scatter_product(const Exec& exec, Op op, const Layout& unscheduled, const Values& values,
                     const Product<V>& product, const Scratch& scratch) {
  const Layout layout = scheduled<Exec>(unscheduled);
  for (Index first = 0; first < product.vectors(); first += scattered_vectors) {
    const Product<V> window = product.columns(first, smaller(+scattered_vectors, product.vectors() - first));
    in_two_passes(exec, scratch, window, [&](const Strided<V>& sums) {
      zero_elements(exec, sums);
      for_each_index("Lamina::spmv::scatter", exec, layout.pieces(),
                     ScatterPiece<Layout, Values, V>{layout, values, op, window, sums});
    });
  }
}

#define LAMINA_SCATTER_PRODUCT(Layout, Values, V)                                                        \
  template void scatter_product(const DefaultExec&, Op, const Layout&, const Values&, const Product<V>&, \
                                const Scratch&);
#define LAMINA_DECLARE(Layout, Values, V) extern LAMINA_SCATTER_PRODUCT(Layout, Values, V)
LAMINA_FOR_PRODUCTS_AND_COO(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
