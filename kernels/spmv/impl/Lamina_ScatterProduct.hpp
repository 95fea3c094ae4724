// Transposed products, and those of COO. Except on diagonals, they add up their sums with atomics, and so in no fixed
// order.
#pragma once

#include "core/Lamina_Op.hpp"
#include "core/impl/Lamina_Backend.hpp"
#include "core/impl/Lamina_Elementwise.hpp"
#include "formats/impl/Lamina_ValueKernels.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "kernels/spmv/impl/cuda/Lamina_CudaProduct.hpp"
#endif

namespace Lamina::Impl {

template <class Layout, class Values, class V>
struct ScatterPiece {
  static constexpr Index vectors_at_once = 8;

  Layout layout;
  Values values;
  Op op;
  Product<V> product;
  Index pieces;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void add(Index from, Index to, const Value& a, Index first_vector) const {
    const V alpha = product.epilogue.alpha.get();
    for (Index vector = first_vector; vector < smaller(first_vector + vectors_at_once, product.vectors()); ++vector) {
      const V term = masked_product(conjugate_if(op == Op::adjoint, a), product.x(from, vector));
      add_atomically(product.epilogue.z(to, vector), scaled(alpha, term));
    }
  }

  // The pieces of the packed layout are its lanes, whose loads can be in flight together.
  template <class Cursor>
  KOKKOS_FORCEINLINE_FUNCTION void add_lane(Index row, Cursor cursor, Index first_vector) const {
    constexpr int batch = 4;
    for (int k = 0; k < cursor.steps; k += batch) {
      std::uint32_t indices[batch] = {};
      typename Values::Value a[batch] = {};
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (k + b < cursor.steps) indices[b] = cursor.template index<ReadOnceLoads>(k + b);
        if (k + b < cursor.steps) a[b] = cursor.template value<ReadOnceLoads>(k + b);
      }
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) {
        const Index column = cursor.column(indices[b]);
        if (!is_zero(a[b])) add(row, column, a[b], first_vector);
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index item) const {
    if (!product.needs_sums()) return;
    const Index group = item < pieces ? 0 : item / pieces;
    const Index piece = item - group * pieces;
    const Index first = group * vectors_at_once;
    if constexpr (std::is_same_v<Layout, PackedLayout>) {
      const auto lane = layout.lane(piece);
      if (lane.row >= 0) lane.with_cursor(values, [&](auto cursor) { add_lane(lane.row, cursor, first); });
    } else {
      layout.for_each_entry(piece, [&](const Entry& e) {
        add(op == Op::none ? e.column : e.row, op == Op::none ? e.row : e.column, values.of(e), first);
      });
    }
  }
};

// The epilogue's result for a row without entries.
template <class V>
struct ValueOfEmptyRow {
  Axpby<V> epilogue;

  KOKKOS_FUNCTION V operator()(Index row, Index vector) const { return epilogue.value(row, vector, V{}); }
};

// An element of the result of a transposed product on diagonals, each of which crosses a column in at most one row.
template <class Values, class V>
struct GatherColumn {
  static constexpr int batch = sizeof(V) > 8 ? 4 : 8;

  DiaLayout layout;
  Values values;
  Op op;
  Product<V> product;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index vector = item < layout.cols ? 0 : item / layout.cols;
    const Index column = item - vector * layout.cols;
    V sum{};
    LAMINA_NO_UNROLL
    for (Index first = 0; product.needs_sums() && first < layout.diagonals; first += batch) {
      typename Values::Value a[batch] = {};
      V factors[batch] = {};
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) {
        const Index row = column - layout.offsets[smaller(first + b, layout.diagonals - 1)];
        if (first + b >= layout.diagonals || row < 0 || row >= layout.rows) continue;
        a[b] = layout.value(values, row, column, first + b);
        factors[b] = product.x(row, vector);
      }
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) multiply_add(sum, conjugate_if(op == Op::adjoint, a[b]), factors[b]);
    }
    product.epilogue.z(column, vector) = product.epilogue.value(column, vector, sum);
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Value, class V>
auto run_tuned(const CudaBackend& backend, const ScatterPiece<CsrLayout, ValueArray<Value>, V>& task)
    -> std::enable_if_t<is_compiled_product<CsrLayout, ValueArray<Value>, V>, bool> {
  return Cuda::accepts(task.layout, task.values, task.product.x) &&
         backend.launch("Lamina::spmv::cuda::transposed_csr", [&](const Cuda::Queue& queue) {
           Cuda::add_transposed(queue, task.layout, task.values.data, task.product, task.op == Op::adjoint);
         });
}
#endif

// No row's sum is complete before the kernel ends. But Axpby is linear, so without a total it can come first.
template <class Exec, class Layout, class Values, class V>
void scatter_product(const Exec& exec, Op op, const StoredMatrix<Layout, Values>& A, const Product<V>& product,
                     [[maybe_unused]] const Scratch& scratch) {
  const Layout layout = scheduled<Exec>(A.layout);
  const Axpby<V>& epilogue = product.epilogue;
  if constexpr (std::is_same_v<Layout, DiaLayout>) {
    for_each_index("Lamina::spmv::transposed_dia", exec, epilogue.z.size(),
                   GatherColumn<Values, V>{layout, A.values, op, product});
  } else {
    assign("Lamina::spmv::scale", exec, epilogue.z, ValueOfEmptyRow<V>{{{}, epilogue.beta, epilogue.y, epilogue.z}});
    const ScatterPiece<Layout, Values, V> scatter{layout, A.values, op, product, layout.pieces()};
    if (!A.portable && try_tuned(exec, scratch, scatter)) return;
    for_each_index("Lamina::spmv::scatter", exec,
                   layout.pieces() * divide_up(product.vectors(), scatter.vectors_at_once), scatter);
  }
}

#define LAMINA_SCATTER_PRODUCT(Layout, Values, V)                                                               \
  template void scatter_product(const DefaultExec&, Op, const StoredMatrix<Layout, Values>&, const Product<V>&, \
                                const Scratch&);
LAMINA_FOR_PRODUCTS_AND_COO(extern LAMINA_SCATTER_PRODUCT)

}  // namespace Lamina::Impl
