// What the steps of multigrid's set-up hand to each other.
#pragma once

#include "core/impl/Lamina_Elementwise.hpp"
#include "formats/csr/impl/Lamina_VisitRows.hpp"
#include "kernels/algebra/impl/Lamina_Sparse.hpp"

namespace Lamina::Impl {

// The set-up computes in this type, whatever the matrix and the cycle have. In float, the rounding errors of a fine
// level could outweigh the smooth part of its spectrum, which is all that a coarse level holds.
template <class T>
using Double = std::conditional_t<is_complex<T>, Complex<double>, double>;

inline constexpr int most_modes = 32;

template <class W>
struct AmgLevel {
  Arena arrays;
  Sparse<W> A = {};       // its rows are sorted, and its diagonal is one
  Strided<W> modes = {};  // the vectors that A nearly takes to zero, and that the next level must represent
  W* scales = nullptr;    // A is S M |S|, where M is the matrix that it was made from and S has these on its diagonal
  int node_size = 1;      // the unknowns of a node

  Index nodes() const { return A.csr.rows / node_size; }
};

// Faster than `magnitude` for a complex number, whose square must be in range.
template <class W>
KOKKOS_FUNCTION double modulus(const W& a) {
  return is_complex<W> ? square_root(squared_magnitude(a)) : magnitude(real_part(a));
}

// The steps work row by row, so the modes of a row lie together.
template <class W>
Strided<W> allocate_modes(Arena& arrays, Index rows, Index count) {
  return {arrays.allocate<W>("Lamina::amg::modes", rows * count), rows, count, count, 1};
}

inline CsrLayout allocate_pattern(Arena& arrays, Index rows, Index cols, Index nnz) {
  return CsrLayout::of(rows, cols, nnz, arrays.allocate_indices("Lamina::amg::row_map", rows + 1, nnz),
                       arrays.allocate_indices("Lamina::amg::columns", nnz, cols));
}

template <class W>
Sparse<W> allocate_values(Arena& arrays, const CsrLayout& csr) {
  return {csr, arrays.allocate<W>("Lamina::amg::values", csr.nnz)};
}

}  // namespace Lamina::Impl
