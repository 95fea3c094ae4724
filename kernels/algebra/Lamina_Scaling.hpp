/// \file
/// Diagonal matrices, and products with them in place.
#pragma once

#include "kernels/algebra/impl/Lamina_AlgebraArguments.hpp"

namespace Lamina {

/// Returns the square CsrMatrix with a copy of the rank-1 View `d` on its diagonal. Its update_values takes a new `d`.
/// Synchronises.
template <class Exec, class View>
auto diagonal_matrix(const Exec& exec, const View& d) {
  using namespace Impl;
  static_assert(is_view<View> && rank_of<View> == 1, "Lamina: diagonal_matrix takes a rank-1 View.");
  require_reach<Exec, typename View::memory_space>();
  CsrMatrix<typename View::non_const_value_type, DeviceOf<View>> D;
  identity_pattern(exec, static_cast<Index>(d.extent(0)), D.impl_allocators("diagonal_matrix", exec));
  D.update_values(exec, d);
  D.impl_finish(exec);
  return D;
}

/// Multiplies row i of A by d(i). A is a CsrMatrix or a KokkosSparse::CrsMatrix, and `d` a rank-1 View of its scalar
/// type or of its real type. Throws Error if `d` has the wrong length, or shares elements with A.
template <class Exec, class View, class Csr>
void scale_rows(const Exec& exec, const View& d, const Csr& A) {
  Impl::scale_matrix("scale_rows", exec, A, d, true);
}

/// Multiplies column j of A by d(j). The operands are as in scale_rows().
template <class Exec, class Csr, class View>
void scale_columns(const Exec& exec, const Csr& A, const View& d) {
  Impl::scale_matrix("scale_columns", exec, A, d, false);
}

}  // namespace Lamina
