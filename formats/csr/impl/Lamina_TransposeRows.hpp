// The pattern of the transpose of compressed rows that are sorted and have no repeats.
#pragma once

#include "formats/csr/impl/Lamina_HostTranspose.hpp"
#include "formats/csr/impl/Lamina_NewCsr.hpp"
#include "formats/csr/impl/Lamina_SortRows.hpp"

namespace Lamina::Impl {

template <class Number, class Exec>
LAMINA_HOLDS_LAMBDAS void transpose_by_sorting(const Exec& exec, Arena& temporary, const CsrLayout& A,
                                               const CsrLayout& T, Indices sources) {
  using Key = SortKey<Number>;
  Scratch scratch = scratch_of(exec);
  auto* const keys = temporary.allocate<Key>("Lamina::transpose::keys", A.nnz);
  const RowFinder row_of = row_finder(exec, scratch, A);
  const Indices old_columns = A.columns, columns = T.columns;
  group_into_rows(
      exec, scratch, A.nnz, KOKKOS_LAMBDA(Index entry) { return old_columns[entry]; },
      KOKKOS_LAMBDA(Index entry) { return Key::of(row_of(entry), entry); }, sources, T.rows, T.row_map, keys);
  sort_rows(
      exec, scratch, temporary, T, keys, KOKKOS_LAMBDA(Index, Index entry, Key key) {
        columns.set(entry, key.column);
        sources.set(entry, key.item);
      });
  fence(exec);
}

// Returns, in `arrays`, the entry of A that each entry of the transpose comes from. Waits.
template <class Exec>
Indices transpose_rows(const Exec& exec, const CsrLayout& A, const NewCsr& result, Arena& arrays) {
  result.allocate_row_map(A.cols, A.rows);
  const CsrLayout T = result.allocate_entries(A.nnz);
  const Indices sources = arrays.allocate_indices("Lamina::value_map::order", A.nnz, A.nnz);
  Arena temporary = arrays.sibling();
  if constexpr (has_host_threads<Exec>) {
    if (!gpu_schedule<Exec>() && A.nnz > 0 && !A.columns.wide && !T.columns.wide && !sources.wide) {
      transpose_on_host(threads_of(exec), temporary, A, T, static_cast<std::int32_t*>(sources.data));
      return sources;
    }
  }
  if (larger(A.rows, A.nnz) > max_int32) {
    transpose_by_sorting<Index>(exec, temporary, A, T, sources);
  } else {
    transpose_by_sorting<std::int32_t>(exec, temporary, A, T, sources);
  }
  return sources;
}

extern template Indices transpose_rows(const DefaultExec&, const CsrLayout&, const NewCsr&, Arena&);

}  // namespace Lamina::Impl
