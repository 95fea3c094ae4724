/// \file
/// What can be taken out of a matrix of any format.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>

#include "formats/csr/Lamina_CsrMatrix.hpp"
#include "formats/impl/Lamina_Transposition.hpp"

namespace Lamina {

/// A new CsrMatrix with every stored entry of A, zero or not, in sorted rows without repeats. Its update_values takes
/// a View in its own order; or A, unless that is a CooMatrix or has rows that are unsorted or have repeats.
template <class Exec, class Matrix, std::enable_if_t<!Impl::is_bsr<Matrix>, int> = 0>
Impl::CsrOf<Matrix> to_csr(const Exec& exec, const Matrix& A) {
  using namespace Impl;
  using Scalar = KernelScalar<ScalarOf<Matrix>>;
  using Result = CsrOf<Matrix>;
  require_reach<Exec, MemoryOf<Matrix>>();
  Source<Scalar> source;
  visit_matrix("to_csr", A, [&](const auto& stored) {
    using Layout = decltype(stored.layout);
    Arena arrays = arena_in<MemoryOf<Matrix>>(exec);
    if constexpr (std::is_same_v<Layout, CooLayout>) {
      source = {assemble(exec, arrays, stored.layout), stored.all_values()};
    } else if constexpr (std::is_same_v<Layout, CsrLayout>) {
      source = {canonical_pattern("to_csr", exec, arrays, stored.layout), stored.all_values()};
    } else {
      const Shape& shape = stored.layout;
      const Export<Scalar> out{{},
                               arrays.allocate_indices("Lamina::to_csr::columns", shape.nnz, shape.cols),
                               arrays.allocate<Scalar>("Lamina::to_csr::values", shape.nnz)};
      KernelsFor<Exec, Matrix, std::decay_t<decltype(stored)>>::write_out(exec, stored, out);
      source.pattern.csr = CsrLayout::of(shape.rows, shape.cols, shape.nnz, stored.layout.row_map, out.columns);
      source.pattern.arrays = arrays;
      source.values = Strided<const Scalar>::contiguous(out.values, shape.nnz);
    }
  });
  if constexpr (!has_value_array<Matrix>) source.origin = A.impl_origin().after(Origin::Step::to_csr);
  Result result(exec, source);
  result.impl_forget_sources();
  return result;
}

/// The same for a KokkosSparse::BsrMatrix, whose values its update_values takes.
template <class Exec, class Bsr, std::enable_if_t<Impl::is_bsr<Bsr>, long> = 0>
Impl::CsrOf<Bsr> to_csr(const Exec& exec, const Bsr& A) {
  return {exec, A};
}

/// A KokkosSparse::CrsMatrix on the same arrays. If `csr` wraps const column indices, they must outlive the result.
template <class Scalar, class Device, class Ordinal, class Offset>
auto to_crs(const CsrMatrix<Scalar, Device, Ordinal, Offset>& csr) {
  using Crs = KokkosSparse::CrsMatrix<Scalar, Ordinal, Device, void, Offset>;
  return Crs("Lamina::to_crs", csr.rows(), csr.cols(), static_cast<Offset>(csr.nnz()), csr.values(), csr.row_map(),
             csr.entries());
}

/// A^T, or A^H with Op::adjoint, as a new matrix of the same type and options (a CsrMatrix for COO and CrsMatrix). Its
/// products are fast and reproducible, which spmv with an Op is not. Its update_values takes the values of A: those
/// of A.values() for CSR and COO, and otherwise what A.update_values takes. Op::none gives a copy. Convert a
/// BsrMatrix first.
template <class Exec, class Matrix, std::enable_if_t<Impl::is_matrix<Matrix> || Impl::is_bsr<Matrix>, int> = 0>
auto transpose(const Exec& exec, const Matrix& A, Op op = Op::transpose) {
  static_assert(!Impl::is_bsr<Matrix>, "Lamina: to transpose a BsrMatrix, convert it with to_csr or optimize first.");
  Impl::require_reach<Exec, Impl::MemoryOf<Matrix>>();
  Impl::check_op("transpose", op);
  if constexpr (Impl::has_options<Matrix>) {
    return Matrix(exec, Impl::transposed_source(exec, A, op), A.impl_options());
  } else if constexpr (Impl::is_csr<Matrix>) {
    return Impl::transposed_csr(exec, A, op);
  } else {
    return Impl::CsrOf<Matrix>(exec, Impl::transposed_source(exec, A, op));
  }
}

/// d(i) = A(i, i), or zero where that is not stored. d has min(rows, cols) elements.
///
/// Of a DistributedMatrix it takes this rank's rows, and is not collective. It then throws Error unless every rank has
/// the elements of x for its own rows.
template <class Exec, class Matrix, class View, std::enable_if_t<Impl::is_matrix<Matrix>, int> = 0>
void diagonal(const Exec& exec, const Matrix& A, const View& d) {
  using namespace Impl;
  static_assert(is_view<View> && rank_of<View> == 1, "Lamina: diagonal writes to a rank-1 View.");
  static_assert(std::is_same_v<typename View::value_type, ScalarOf<Matrix>>,
                "Lamina: diagonal writes to a non-const View of the matrix's Scalar type.");
  require_reach<Exec, MemoryOf<Matrix>>();
  require_reach<Exec, typename View::memory_space>();
  const auto out = strided(d);
  const auto write = [&](const auto& stored) {
    const Shape& shape = stored.layout;
    if (out.rows != smaller(shape.rows, shape.cols)) {
      fail("diagonal", "d has ", out.rows, " elements, but the matrix is ", shape.rows, " x ", shape.cols);
    }
    check_distinct_elements("diagonal", "d", out);
    check_disjoint("diagonal", "d", out, "the matrix's values", stored.all_values());
    KernelsFor<Exec, Matrix, std::decay_t<decltype(stored)>>::diagonal(exec, stored, out);
  };
  visit_diagonal_block(A, write);
}

}  // namespace Lamina
