// The kernels of diagonal_matrix, scale_rows and scale_columns.
#pragma once

#include "formats/csr/impl/Lamina_NewCsr.hpp"
#include "formats/csr/impl/Lamina_VisitRows.hpp"
#include "kernels/algebra/impl/Lamina_Sparse.hpp"

namespace Lamina::Impl {

template <class Exec>
LAMINA_HOLDS_LAMBDAS void identity_pattern(const Exec& exec, Index size, const NewCsr& result) {
  result.allocate_row_map(size, size);
  const CsrLayout csr = result.allocate_entries(size);
  for_each_index(
      "Lamina::diagonal_matrix", exec, size + 1, KOKKOS_LAMBDA(Index row) {
        csr.row_map.set(row, row);
        if (row < size) csr.columns.set(row, row);
      });
}

template <class Exec, class T, class Factor>
LAMINA_HOLDS_LAMBDAS void scale_entries(const Exec& exec, const Sparse<T>& A, const Strided<const Factor>& d,
                                        bool by_rows) {
  if (A.csr.nnz == 0 || A.csr.rows == 0) return;
  // The arrays of a CrsMatrix may have entries that belong to no row.
  visit_entries(
      "Lamina::scale", exec, scratch_of(exec), A.csr, KOKKOS_LAMBDA(Index row, Index entry) {
        if (row >= A.csr.rows || entry < A.csr.row_map[row]) return;
        A.values[entry] = scaled(convert<T>(d(by_rows ? row : A.csr.columns[entry])), A.values[entry]);
      });
}

}  // namespace Lamina::Impl
