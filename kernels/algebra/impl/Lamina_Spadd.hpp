// The sum of two sparse matrices. A CPU's thread merges a pair of rows. A GPU's thread takes one entry, and finds its
// place in the sum from marks on the entries that only B has.
#pragma once

#include "kernels/algebra/impl/Lamina_Operands.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
struct Spadd : OperationOnTwo<Exec, T> {
  struct Plan : PlanOfTwo {
    Marks only_in_b;  // none for a CPU
  };
  static constexpr const char* name = "spadd";

  Coefficient<T> alpha;
  Coefficient<T> beta;

  void plan(Plan& plan, const NewCsr& result) const;
  void fill(const Plan& plan, const Sparse<T>& S, bool with_columns) const;
};

// Calls visit(column, a, b) for each column of a row in either matrix, with its entry in each, or -1.
template <class Visit>
KOKKOS_FUNCTION void merge_rows(const CsrLayout& A, const CsrLayout& B, Index row, const Visit& visit) {
  Index a = A.row_map[row], b = B.row_map[row];
  const Index a_end = A.row_map[row + 1], b_end = B.row_map[row + 1];
  while (a < a_end || b < b_end) {
    const Index in_a = a < a_end ? A.columns[a] : A.cols, in_b = b < b_end ? B.columns[b] : B.cols;
    visit(smaller(in_a, in_b), in_a <= in_b ? a : -1, in_b <= in_a ? b : -1);
    a += in_a <= in_b ? 1 : 0;
    b += in_b <= in_a ? 1 : 0;
  }
}

// Where a column is, or would be, in a sorted row.
struct PlaceInRow {
  Index entry;
  bool is_there;

  KOKKOS_FUNCTION static PlaceInRow of(const CsrLayout& A, Index row, Index column) {
    const Index end = A.row_map[row + 1];
    const Index entry = first_where(A.row_map[row], end, [&](Index e) { return A.columns[e] >= column; });
    return {entry, entry < end && A.columns[entry] == column};
  }
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS Marks plan_sum(const Exec& exec, Arena& arrays, const CsrLayout& A, const CsrLayout& B,
                                    const NewCsr& result) {
  const Indices row_map = result.allocate_row_map(A.rows, A.cols);
  if (!gpu_schedule<Exec>()) {
    for_each_index(
        "Lamina::spadd::count", exec, A.rows, KOKKOS_LAMBDA(Index row) {
          Index length = 0;
          merge_rows(A, B, row, [&](Index, Index, Index) { ++length; });
          row_map.set(row, length);
        });
    result.allocate_entries(lengths_to_offsets(exec, row_map, A.rows));
    return {};
  }
  const Marks only_in_b = no_marks(exec, arrays, "Lamina::spadd::marks", B.nnz);
  visit_entries(
      "Lamina::spadd::mark", exec, scratch_of(exec), B, KOKKOS_LAMBDA(Index row, Index b) {
        if (!PlaceInRow::of(A, row, B.columns[b]).is_there) only_in_b.mark(b);
      });
  result.allocate_entries(A.nnz + count_marks(exec, only_in_b, B.nnz));
  for_each_index(
      "Lamina::spadd::row_map", exec, A.rows + 1,
      KOKKOS_LAMBDA(Index row) { row_map.set(row, row == 0 ? 0 : A.row_map[row] + only_in_b.before(B.row_map[row])); });
  return only_in_b;
}

template <class T>
struct StoreSum {
  const T* a_values;
  const T* b_values;
  Coefficient<T> alpha;
  Coefficient<T> beta;
  T* values;
  Indices columns;  // none in a refill

  KOKKOS_FUNCTION static T term(const T& factor, const T* from, Index entry) {
    return entry < 0 || is_zero(factor) ? T{} : scaled(factor, from[entry]);
  }

  KOKKOS_FUNCTION void operator()(Index entry, Index column, Index a, Index b) const {
    values[entry] = term(alpha.get(), a_values, a) + term(beta.get(), b_values, b);
    if (columns) columns.set(entry, column);
  }
};

template <class Exec, class T>
void Spadd<Exec, T>::plan(Plan& plan, const NewCsr& result) const {
  if (this->shape(0).rows != this->shape(1).rows || this->shape(0).cols != this->shape(1).cols)
    fail(name, "A is ", size_text(this->shape(0)), ", but B is ", size_text(this->shape(1)));
  this->plan_operands(plan);
  plan.only_in_b = plan_sum(this->exec, plan.arrays, this->pattern(plan, 0), this->pattern(plan, 1), result);
}

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void Spadd<Exec, T>::fill(const Plan& plan, const Sparse<T>& S, bool with_columns) const {
  const Sparse<const T> left = this->sorted(plan, 0), right = this->sorted(plan, 1);
  const CsrLayout A = left.csr, B = right.csr;
  const StoreSum<T> store{left.values, right.values, alpha, beta, S.values, with_columns ? S.csr.columns : Indices{}};
  const Marks only_in_b = plan.only_in_b;
  if (only_in_b.words == nullptr) {
    const Indices row_map = S.csr.row_map;
    return for_each_index(
        "Lamina::spadd::rows", this->exec, A.rows, KOKKOS_LAMBDA(Index row) {
          Index entry = row_map[row];
          merge_rows(A, B, row, [&](Index column, Index a, Index b) { store(entry++, column, a, b); });
        });
  }
  const Scratch scratch = scratch_of(this->exec);
  visit_entries(
      "Lamina::spadd::entries_of_a", this->exec, scratch, A, KOKKOS_LAMBDA(Index row, Index a) {
        const PlaceInRow b = PlaceInRow::of(B, row, A.columns[a]);
        store(a + only_in_b.before(b.entry), A.columns[a], a, b.is_there ? b.entry : -1);
      });
  if (S.csr.nnz == A.nnz) return;
  visit_entries(
      "Lamina::spadd::entries_of_b", this->exec, scratch, B, KOKKOS_LAMBDA(Index row, Index b) {
        if (only_in_b.has(b))
          store(PlaceInRow::of(A, row, B.columns[b]).entry + only_in_b.before(b), B.columns[b], -1, b);
      });
}

LAMINA_INSTANTIATE(extern template struct Spadd);

}  // namespace Lamina::Impl
