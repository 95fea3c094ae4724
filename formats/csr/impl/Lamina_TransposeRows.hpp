// The transpose of compressed rows that are sorted and have no repeats.
#pragma once

#include "formats/csr/impl/Lamina_HostTranspose.hpp"
#include "formats/csr/impl/Lamina_SortRows.hpp"
#include "formats/impl/Lamina_ValueKernels.hpp"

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
}

// Fills the arrays of `result` with the transpose or the adjoint of A. Returns, in `arrays`, the map from A's values to
// its own. Waits.
template <class Exec, class T>
ValueMap transpose_rows(const Exec& exec, const StoredCsr<T>& A, StoredCsr<T> result, bool conjugates, Arena& arrays) {
  const CsrLayout& csr = A.layout;
  ValueMap& map = result.map = ValueMap::identity(csr.nnz);
  map.order = arrays.allocate_indices("Lamina::value_map::order", csr.nnz, csr.nnz);
  map.conjugate = conjugates;
  Arena temporary = arrays.sibling();
  if constexpr (has_host_threads<Exec> && is_compiled_scalar<T>) {
    if (!gpu_schedule<Exec>() && csr.nnz > 0 && !csr.columns.wide && !result.layout.columns.wide && !map.order.wide) {
      transpose_on_host(threads_of(exec), temporary, A, result);
      return map;
    }
  }
  if (larger(csr.rows, csr.nnz) > max_int32) {
    transpose_by_sorting<Index>(exec, temporary, csr, result.layout, map.order);
  } else {
    transpose_by_sorting<std::int32_t>(exec, temporary, csr, result.layout, map.order);
  }
  ValueKernels<Exec, StoredCsr<T>, T>::store(exec, result, A.all_values());
  fence(exec);
  return map;
}

#define LAMINA_TRANSPOSE_ROWS(T) \
  template ValueMap transpose_rows(const DefaultExec&, const StoredCsr<T>&, StoredCsr<T>, bool, Arena&);
#define LAMINA_DECLARE(T) extern LAMINA_TRANSPOSE_ROWS(T)
LAMINA_FOR_SCALAR_TYPES(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
