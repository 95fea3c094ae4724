#pragma once

#include "formats/csr/Lamina_CsrMatrix.hpp"

namespace Lamina {

/// Returns a CsrMatrix in the memory of `exec`, copied from CSR arrays in host memory. `row_map` has `rows` + 1 offsets
/// into `columns` and `values`. Offsets and columns count from `base`, which is 0 or 1.
///
/// Synchronises. Throws Error for a null array, offsets that fall or do not start at `base`, or a column outside the
/// matrix.
template <class Exec, class Offset, class Ordinal, class Scalar>
auto csr_from_host(const Exec& exec, std::int64_t rows, std::int64_t cols, const Offset* row_map,
                   const Ordinal* columns, const Scalar* values, int base = 0) {
  using namespace Impl;
  using Host = Kokkos::HostSpace;
  using Own = std::conditional_t<is_complex<KernelScalar<Scalar>>, Kokkos::complex<Real<KernelScalar<Scalar>>>, Scalar>;
  check_extents<Ordinal>("csr_from_host", rows, cols);
  if (base != 0 && base != 1) fail("csr_from_host", "base is ", base, ", but must be 0 or 1");
  if (row_map == nullptr) fail("csr_from_host", "row_map is null");
  // All offsets are checked first, as the last one says how much may be read.
  const auto offsets = allocate_view<Kokkos::View<std::int64_t*, Host>>("Lamina::csr::row_map", rows + 1);
  for (Index row = 0; row <= rows; ++row) {
    const auto offset = static_cast<Index>(row_map[row]);
    if (row == 0 ? offset != base : offset < offsets(row - 1) + base) {
      fail("csr_from_host", "row_map[", row, "] is ", offset, ", but the offsets must rise from ", base);
    }
    offsets(row) = offset - base;
  }
  const Index nnz = offsets(rows);
  if (nnz > 0 && (columns == nullptr || values == nullptr))
    fail("csr_from_host", "there are ", nnz, " entries, but columns or values is null");
  const auto own_columns = allocate_view<Kokkos::View<Ordinal*, Host>>("Lamina::csr::entries", nnz);
  const auto own_values = allocate_view<Kokkos::View<Own*, Host>>("Lamina::csr::values", nnz);
  for (Index entry = 0; entry < nnz; ++entry) {
    if (columns[entry] < base || columns[entry] - base >= cols) {
      fail("csr_from_host", "columns[", entry, "] is ", columns[entry], ", but the matrix has ", cols, " columns from ",
           base);
    }
    own_columns(entry) = columns[entry] - base;
    kernel_pointer(own_values.data())[entry] = *kernel_pointer(values + entry);
  }
  return CsrMatrix<Own, Exec, Ordinal>(
      exec, CsrMatrix<Own, Kokkos::DefaultHostExecutionSpace, Ordinal>(rows, cols, offsets, own_columns, own_values));
}

}  // namespace Lamina
