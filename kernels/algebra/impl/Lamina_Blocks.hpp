// kron and block_diagonal. The place of each of their entries follows from the operands' row maps, so they plan
// nothing.
#pragma once

#include "kernels/algebra/impl/Lamina_Operands.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
struct Kron : OperationOnTwo<Exec, T> {
  using Plan = PlanOfTwo;
  static constexpr const char* name = "kron";

  void plan(Plan& plan, const NewCsr& result) const;
  void fill(const Plan& plan, const Sparse<T>& K, bool with_columns) const;
};

template <class Exec, class T>
struct BlockDiagonal : OperationOnTwo<Exec, T> {
  using Plan = PlanOfTwo;
  static constexpr const char* name = "block_diagonal";

  void plan(Plan& plan, const NewCsr& result) const;
  void fill(const Plan& plan, const Sparse<T>& D, bool with_columns) const;
};

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void Kron<Exec, T>::plan(Plan& plan, const NewCsr& result) const {
  this->plan_operands(plan);
  const CsrLayout A = this->pattern(plan, 0), B = this->pattern(plan, 1);
  Shape K;
  if (__builtin_mul_overflow(A.rows, B.rows, &K.rows) || __builtin_mul_overflow(A.cols, B.cols, &K.cols) ||
      __builtin_mul_overflow(A.nnz, B.nnz, &K.nnz)) {
    fail(name, "the product of ", size_text(A), " and ", size_text(B), " has more than 2^63 rows, columns or entries");
  }
  const Indices row_map = result.allocate_row_map(K.rows, K.cols);
  result.allocate_entries(K.nnz);
  for_each_index(
      "Lamina::kron::row_map", this->exec, K.rows + 1, KOKKOS_LAMBDA(Index row) {
        if (row == K.rows) return row_map.set(row, K.nnz);
        const Index outer = row / B.rows;
        row_map.set(row, A.row_map[outer] * B.nnz + A.length(outer) * B.row_map[row - outer * B.rows]);
      });
}

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void Kron<Exec, T>::fill(const Plan& plan, const Sparse<T>& K, bool with_columns) const {
  const Sparse<const T> A = this->sorted(plan, 0), B = this->sorted(plan, 1);
  visit_entries(
      "Lamina::kron", this->exec, scratch_of(this->exec), K.csr, KOKKOS_LAMBDA(Index row, Index entry) {
        const Index outer = row / B.csr.rows, inner = row % B.csr.rows;
        const Index place = entry - K.csr.row_map[row], width = B.csr.length(inner);
        const Index a = A.csr.row_map[outer] + place / width, b = B.csr.row_map[inner] + place % width;
        K.values[entry] = A.values[a] * B.values[b];
        if (with_columns) K.csr.columns.set(entry, A.csr.columns[a] * B.csr.cols + B.csr.columns[b]);
      });
}

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void BlockDiagonal<Exec, T>::plan(Plan& plan, const NewCsr& result) const {
  this->plan_operands(plan);
  const CsrLayout A = this->pattern(plan, 0), B = this->pattern(plan, 1);
  if (A.cols > INT64_MAX - B.cols) fail(name, "the result has more than 2^63 columns");
  const Indices row_map = result.allocate_row_map(A.rows + B.rows, A.cols + B.cols);
  result.allocate_entries(A.nnz + B.nnz);
  for_each_index(
      "Lamina::block_diagonal::row_map", this->exec, A.rows + B.rows + 1, KOKKOS_LAMBDA(Index row) {
        row_map.set(row, row < A.rows ? A.row_map[row] : row == A.rows ? A.nnz : A.nnz + B.row_map[row - A.rows]);
      });
}

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void BlockDiagonal<Exec, T>::fill(const Plan& plan, const Sparse<T>& D, bool with_columns) const {
  const Sparse<const T> A = this->sorted(plan, 0), B = this->sorted(plan, 1);
  for_each_index(
      "Lamina::block_diagonal", this->exec, D.csr.nnz, KOKKOS_LAMBDA(Index entry) {
        const Index in_b = entry - A.csr.nnz;
        D.values[entry] = in_b < 0 ? A.values[entry] : B.values[in_b];
        if (with_columns) D.csr.columns.set(entry, in_b < 0 ? A.csr.columns[entry] : A.csr.cols + B.csr.columns[in_b]);
      });
}

LAMINA_INSTANTIATE(extern template struct Kron);
LAMINA_INSTANTIATE(extern template struct BlockDiagonal);

}  // namespace Lamina::Impl
