// Products that add into z with atomics, and so in no fixed order: transposed ones, and those of COO.
#pragma once

#include "core/Lamina_Op.hpp"
#include "formats/impl/Lamina_ValueKernels.hpp"
#include "kernels/spmv/impl/Lamina_PortableProduct.hpp"

namespace Lamina::Impl {

template <class V>
struct ScaleOutput {
  Product<V> product;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const bool rows_first = product.vectors() == 1 || product.z.row_stride <= product.z.col_stride;
    const Index row = rows_first ? i % product.z.rows : i / product.vectors();
    const Index vector = rows_first ? i / product.z.rows : i % product.vectors();
    const V keep = product.beta.get();
    product.z(row, vector) = is_zero(keep) ? V{} : scaled(keep, product.y(row, vector));
  }
};

template <class Layout, class Value, class V>
struct ScatterPiece {
  static constexpr Index vectors_at_once = 8;

  Layout layout;
  const Value* values;
  Product<V> product;
  Op op;
  Index pieces;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (!product.multiplies()) return;
    const V alpha = product.alpha.get();
    const Index first = i / pieces * vectors_at_once;
    const Index last = smaller(first + vectors_at_once, product.vectors());
    layout.for_each_entry(i % pieces, [&](const Entry& e) {
      const Value a = conjugate_if(op == Op::adjoint, e.value(values));
      for (Index vector = first; vector < last; ++vector) {
        V term{};
        multiply_add(term, a, product.x(op == Op::none ? e.column : e.row, vector));
        add_atomically(product.z(op == Op::none ? e.row : e.column, vector), scaled(alpha, term));
      }
    });
  }
};

template <class V>
struct DotBlock {
  static constexpr Index rows = 4096;

  Product<V> product;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index first = team.league_rank() * rows;
    const V sum = team_sum<V>(team, smaller(+rows, product.z.rows - first),
                              [&](Index i) { return conjugate(product.x(first + i)) * product.z(first + i); });
    if (team.team_rank() == 0) product.dot_terms[team.league_rank()] = sum;
  }
};

template <class Exec, class Layout, class Value, class V>
void scatter_product(const Exec& exec, Op op, const Layout& unscheduled, const Value* values, Product<V> product,
                     const Scratch& scratch) {
  using Scatter = ScatterPiece<Layout, Value, V>;
  const Layout layout = scheduled<Exec>(unscheduled);
  for_each_index("Lamina::spmv::scale", exec, product.z.rows * product.vectors(), ScaleOutput<V>{product});
  for_each_index("Lamina::spmv::scatter", exec,
                 layout.pieces() * divide_up(product.vectors(), Scatter::vectors_at_once),
                 Scatter{layout, values, product, op, layout.pieces()});
  if (product.dot == nullptr) return;
  Scratch frame = scratch.nested();
  product.reserve(frame, divide_up(product.z.rows, DotBlock<V>::rows), {});
  for_each_team("Lamina::spmv::dot_terms", exec, product.blocks, 0, DotBlock<V>{product});
  for_each_team("Lamina::spmv::dot", exec, 1, 0, SumDotTerms<V>{product.dot_terms, product.blocks, product.dot});
}

#define LAMINA_SCATTER_PRODUCT(Layout, Value, V) \
  template void scatter_product(const DefaultExec&, Op, const Layout&, const Value*, Product<V>, const Scratch&);
#define LAMINA_FOR_SCATTER_PRODUCTS(X) LAMINA_FOR_PRODUCTS(X, CooLayout) LAMINA_FOR_LANE_PRODUCTS(X)
#define LAMINA_DECLARE(Layout, Value, V) extern LAMINA_SCATTER_PRODUCT(Layout, Value, V)
LAMINA_FOR_SCATTER_PRODUCTS(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
