// Chosen rows and columns of a matrix. The plan has the source of each entry, so a refill only gathers.
#pragma once

#include "kernels/algebra/impl/Lamina_Operands.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
struct Submatrix {
  struct Plan : RefillPlan {
    PlannedOperand A;
    OperandIndices rows;
    OperandIndices cols;
    ValueMap sources;
  };
  using Scalar = T;
  static constexpr const char* name = "submatrix";

  const Exec& exec;
  Operand<T> A;
  OperandIndices rows;
  OperandIndices cols;

  void plan(Plan& plan, const NewCsr& result) const;
  void check(const Plan& plan, const Sparse<T>& W) const;
  void fill(const Plan& plan, const Sparse<T>& W, bool with_columns) const;
};

// Fills the pattern of the result, and returns the entry of A that each of its entries has.
template <class Number, class Exec>
LAMINA_HOLDS_LAMBDAS Indices select_entries(const Exec& exec, Arena& arrays, const CsrLayout& A, const IndexList& rows,
                                            const IndexList& cols, const NewCsr& result) {
  using Key = SortKey<Number>;
  const Indices row_map = result.allocate_row_map(rows.count, cols.count);
  Arena temporary = arrays.sibling();
  Scratch scratch = scratch_of(exec);

  // For each column of A, the columns of the result that it goes to.
  auto* const first_use = scratch.get<Number>(A.cols + 1);
  auto* const uses = scratch.get<Key>(cols.count);
  group_into_rows(
      exec, scratch, cols.count, KOKKOS_LAMBDA(Index j) { return cols[j]; },
      KOKKOS_LAMBDA(Index j) { return Key::of(j, 0); }, Indices::of(scratch.get<Number>(cols.count)), A.cols,
      Indices::of(first_use), uses);

  // The entries of the chosen rows are numbered in turn, as `chosen` has them. Each gives a key for each use.
  const Indices chosen_map = Indices::of(scratch.get<Index>(rows.count + 1));
  const auto chosen_count = scan_sizes(
      "Lamina::submatrix::rows", exec, rows.count, KOKKOS_LAMBDA(Index i) { return A.length(rows[i]); },
      StoreIn{chosen_map});
  const CsrLayout chosen = CsrLayout::of(rows.count, A.cols, chosen_count, chosen_map, {});
  const Indices first_key = Indices::of(temporary.allocate<Index>("Lamina::submatrix::places", chosen_count + 1));
  visit_entries(
      "Lamina::submatrix::count", exec, scratch, chosen, KOKKOS_LAMBDA(Index i, Index number) {
        const Index column = A.columns[A.row_map[rows[i]] + number - chosen_map[i]];
        first_key.set(number, first_use[column + 1] - first_use[column]);
      });
  const CsrLayout W = result.allocate_entries(lengths_to_offsets(exec, first_key, chosen_count));
  for_each_index(
      "Lamina::submatrix::row_map", exec, rows.count + 1,
      KOKKOS_LAMBDA(Index i) { row_map.set(i, first_key[chosen_map[i]]); });

  auto* const keys = temporary.allocate<Key>("Lamina::submatrix::keys", W.nnz);
  const Indices sources = arrays.allocate_indices("Lamina::submatrix::sources", W.nnz, A.nnz), columns = W.columns;
  visit_entries(
      "Lamina::submatrix::keys", exec, scratch, chosen, KOKKOS_LAMBDA(Index i, Index number) {
        const Index entry = A.row_map[rows[i]] + number - chosen_map[i], column = A.columns[entry];
        Index place = first_key[number];
        for (Index use = first_use[column]; use < first_use[column + 1]; ++use)
          keys[place++] = Key::of(uses[use].column, entry);
      });
  sort_rows(
      exec, scratch, temporary, W, keys, KOKKOS_LAMBDA(Index, Index entry, Key key) {
        columns.set(entry, key.column);
        sources.set(entry, key.item);
      });
  fence(exec);
  return sources;
}

template <class Exec, class T>
void Submatrix<Exec, T>::plan(Plan& plan, const NewCsr& result) const {
  const IndexList &row_list = rows.lists[0], &column_list = cols.lists[0];
  check_list(name, "rows", exec, row_list, A.matrix.csr.rows, "rows");
  check_list(name, "cols", exec, column_list, A.matrix.csr.cols, "columns");
  plan.A = plan_operand(name, exec, plan.arrays, A);
  plan.rows = rows.remembered(exec);
  plan.cols = cols.remembered(exec);
  const CsrLayout& sorted = plan.A.pattern(A.matrix.csr);
  plan.sources.order = larger(sorted.nnz, column_list.count) > max_int32
                           ? select_entries<Index>(exec, plan.arrays, sorted, row_list, column_list, result)
                           : select_entries<std::int32_t>(exec, plan.arrays, sorted, row_list, column_list, result);
}

template <class Exec, class T>
void Submatrix<Exec, T>::check(const Plan& plan, const Sparse<T>& W) const {
  check_refill(name, "A", exec, plan.A, A, W);
  require_same_indices(name, "rows", exec, plan.rows, rows);
  require_same_indices(name, "cols", exec, plan.cols, cols);
}

template <class Exec, class T>
void Submatrix<Exec, T>::fill(const Plan& plan, const Sparse<T>& W, bool /*with_columns*/) const {
  gather_values_into(exec, W, plan.sources, in_sorted_rows(exec, plan.A, A).all_values());
}

LAMINA_INSTANTIATE(extern template struct Submatrix);

}  // namespace Lamina::Impl
