/// \file
/// Orthogonalisation of vectors against a basis. The first operand gives the inner product B and the communicator.
/// Coefficients may lie in host or device memory. With several ranks a call is collective and synchronises, and all
/// ranks get the same coefficients and decisions.
#pragma once

#include "kernels/multivector/Lamina_Reductions.hpp"
#include "kernels/multivector/impl/Lamina_CholeskyQr.hpp"

namespace Lamina {

/// Makes the vector `w` orthogonal to the columns of `V` by Gram-Schmidt, so that w_old = V h + w. The columns must be
/// orthonormal in the inner product of `V`, or zero. `h` gets one coefficient for each column, and `w` is not
/// normalised.
///
/// Synchronises, and returns a Remainder: the new length of `w`, and whether it was dependent on `V`.
template <class Exec, class Vectors, class Vector, class Coefficients>
auto orthogonalize(const Exec& exec, const Vectors& V, const Vector& w, const Coefficients& h,
                   const OrthogonalizeOptions& options = {}) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  return GramSchmidtSteps<Exec, T>::orthogonalize(exec, basis_of<Exec>(V), single_vector<Exec, T>(w),
                                                  list_output<Exec, T>(h), options);
}

/// Does as orthogonalize(), and then scales `w` to length one, so that w_old = V h + length w. `length` is a variable
/// or a rank-0 View of the real type. If `w` was dependent on `V`, both `w` and `length` become zero.
///
/// On one rank, it does not synchronise if `h` and `length` are Views that `exec` can access.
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

/// Makes the columns of `W` orthonormal and orthogonal to those of `V`, so that W_old = V C + W R. The columns of `V`
/// must be orthonormal in its inner product, or zero. `W` ends as `rank` orthonormal columns followed by zeros. `R` is
/// upper triangular: with a positive diagonal at full rank, and otherwise in echelon form.
///
/// Synchronises, and returns `rank`. Throws Error, with `W` unchanged, if an operand holds Inf or NaN, or if `W` has an
/// inner product and `V` has none. An inner product that proves indefinite throws too, perhaps after `W` has changed.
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
  return BlockSteps<Exec, T>::orthonormalize(exec, basis_against<Exec>("orthonormalize", V, W),
                                             vectors_output<Exec, T>(W), coefficients_output<Exec, T>(C),
                                             coefficients_output<Exec, T>(R), options);
}

/// Makes the columns of `W` orthonormal in its inner product, so that W_old = W R: a QR factorisation. It synchronises,
/// returns the rank and throws like the overload with a basis `V`.
template <class Exec, class Block, class Triangle>
int orthonormalize(const Exec& exec, const Block& W, const Triangle& R, const OrthonormalizeOptions& options = {}) {
  using namespace Impl;
  using T = KernelValue<Block>;
  const auto call = collective_call(W);
  Basis<T> none = basis_of<Exec>(W);
  const StagedOperand<T> no_projection{{nullptr, 0, none.V.cols}};
  none.V.cols = 0;
  return BlockSteps<Exec, T>::orthonormalize(exec, none, vectors_output<Exec, T>(W), no_projection,
                                             coefficients_output<Exec, T>(R), options);
}

}  // namespace Lamina
