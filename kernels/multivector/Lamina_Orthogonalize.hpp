// Orthogonalisation in the inner product B of the first operand. The columns of a basis V must be orthonormal in it,
// or zero. Coefficients may lie in host or device memory. With a communicator of several ranks a call is collective,
// and waits for one reduction in each pass; all ranks get the same coefficients and decisions.
#pragma once

#include "kernels/multivector/Lamina_Reductions.hpp"
#include "kernels/multivector/impl/Lamina_CholeskyQr.hpp"

namespace Lamina {

/// Takes the span of V out of w, so that w_old = V h + w, and waits for the length of what is left and for whether w
/// was dependent on V. w is not normalised.
template <class Exec, class Vectors, class Vector, class Coefficients>
auto orthogonalize(const Exec& exec, const Vectors& V, const Vector& w, const Coefficients& h,
                   const OrthogonalizeOptions& options = {}) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  return GramSchmidtSteps<Exec, T>::orthogonalize(exec, basis_of<Exec>(V), single_vector<Exec, T>(w),
                                                  list_output<Exec, T>(h), options);
}

/// w_old = V h + length w, with a w of length one that is orthogonal to V. A dependent w gives zeros in w and in
/// `length`, which is a variable or a rank-0 View of the real type. With h and length where exec can reach them, the
/// call never waits on one rank.
template <class Exec, class Vectors, class Vector, class Coefficients, class Length>
void orthogonalize_and_normalize(const Exec& exec, const Vectors& V, const Vector& w, const Coefficients& h,
                                 Length&& length, const OrthogonalizeOptions& options = {}) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  GramSchmidtSteps<Exec, T>::orthogonalize_and_normalize(
      exec, basis_of<Exec>(V), single_vector<Exec, T>(w), list_output<Exec, T>(h),
      staged_result<Exec, Real<T>>("orthogonalize_and_normalize", length), options);
}

/// Makes W orthonormal and orthogonal to V, so that W_old = V C + W R, and waits for the rank. W then holds `rank`
/// orthonormal columns, followed by zeros. R is upper triangular: at full rank with a positive diagonal, and otherwise
/// in echelon form. Throws, with W unchanged, if an operand holds Inf or NaN.
template <class Exec, class Vectors, class Block, class Projection, class Triangle>
int orthonormalize(const Exec& exec, const Vectors& V, const Block& W, const Projection& C, const Triangle& R,
                   const OrthonormalizeOptions& options = {}) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  if constexpr (is_multivector<Block>) {
    if (W.impl_basis().B != nullptr && basis_of<Exec>(V).B == nullptr)
      fail("orthonormalize", "W has an inner product but V, whose inner product counts, has none");
  }
  return BlockSteps<Exec, T>::orthonormalize(exec, basis_against<Exec>("orthonormalize", V, W), tall_output<Exec, T>(W),
                                             coefficients_output<Exec, T>(C), coefficients_output<Exec, T>(R), options);
}

/// The same with no earlier basis: W_old = W R.
template <class Exec, class Block, class Triangle>
int orthonormalize(const Exec& exec, const Block& W, const Triangle& R, const OrthonormalizeOptions& options = {}) {
  using namespace Impl;
  using T = KernelValue<Block>;
  const auto call = collective_call(W);
  Basis<T> none = basis_of<Exec>(W);
  const StagedOperand<T> no_projection{{nullptr, 0, none.V.cols}};
  none.V.cols = 0;
  return BlockSteps<Exec, T>::orthonormalize(exec, none, tall_output<Exec, T>(W), no_projection,
                                             coefficients_output<Exec, T>(R), options);
}

}  // namespace Lamina
