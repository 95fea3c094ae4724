// Products that add up their sums with atomics, and so in no fixed order: transposed ones, and those of COO.
#pragma once

#include "core/Lamina_Op.hpp"
#include "core/impl/Lamina_Elementwise.hpp"
#include "formats/impl/Lamina_ValueKernels.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl {

template <class Layout, class Values, class V>
struct ScatterPiece {
  static constexpr Index vectors_at_once = 8;

  Layout layout;
  Values values;
  Op op;
  Product<V> product;
  Index pieces;

  KOKKOS_FUNCTION void operator()(Index item) const {
    if (!product.needs_sums()) return;
    const V alpha = product.epilogue.alpha.get();
    const Index first = item / pieces * vectors_at_once;
    const Index last = smaller(first + vectors_at_once, product.vectors());
    layout.for_each_entry(item % pieces, [&](const Entry& e) {
      const auto a = conjugate_if(op == Op::adjoint, values.of(e));
      for (Index vector = first; vector < last; ++vector) {
        V term{};
        multiply_add(term, a, product.x(op == Op::none ? e.column : e.row, vector));
        add_atomically(product.epilogue.z(op == Op::none ? e.row : e.column, vector), scaled(alpha, term));
      }
    });
  }
};

// The epilogue's result for a row without entries.
template <class V>
struct ValueOfEmptyRow {
  Axpby<V> epilogue;

  KOKKOS_FUNCTION V operator()(Index row, Index vector) const { return epilogue.value(row, vector, V{}); }
};

// No row's sum is complete before the kernel ends. But Axpby is linear, so without a total it can come first.
template <class Exec, class Layout, class Values, class V>
void scatter_product(const Exec& exec, Op op, const Layout& unscheduled, const Values& values,
                     const Product<V>& product) {
  using Scatter = ScatterPiece<Layout, Values, V>;
  const Layout layout = scheduled<Exec>(unscheduled);
  const Axpby<V>& epilogue = product.epilogue;
  assign("Lamina::spmv::scale", exec, epilogue.z, ValueOfEmptyRow<V>{{{}, epilogue.beta, epilogue.y, epilogue.z}});
  for_each_index("Lamina::spmv::scatter", exec,
                 layout.pieces() * divide_up(product.vectors(), Scatter::vectors_at_once),
                 Scatter{layout, values, op, product, layout.pieces()});
}

#define LAMINA_SCATTER_PRODUCT(Layout, Values, V) \
  template void scatter_product(const DefaultExec&, Op, const Layout&, const Values&, const Product<V>&);
LAMINA_FOR_PRODUCTS_AND_COO(extern LAMINA_SCATTER_PRODUCT)

}  // namespace Lamina::Impl
