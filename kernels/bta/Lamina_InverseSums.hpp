/// \file
/// What a Gaussian model needs of a selected inverse besides its diagonal.
#pragma once

#include "kernels/bta/Lamina_BtaMatrix.hpp"
#include "kernels/bta/impl/Lamina_InverseSumSteps.hpp"

namespace Lamina {

/// Returns trace(S dQ). If S is the selected inverse of Q, and dQ a derivative of Q, that is the derivative of log det
/// Q. `dQ` is a CsrMatrix or a KokkosSparse::CrsMatrix, and is taken as it is: a Hermitian one needs both triangles.
///
/// Synchronises. Throws Error if `dQ` has an entry outside the blocks of `S`.
template <class Exec, class Scalar, class Device, class Ordinal, class Csr>
Scalar trace_product(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& S, const Csr& dQ) {
  using namespace Impl;
  using T = KernelScalar<Scalar>;
  const T trace = InverseSumSteps<Exec, T>::trace(exec, storage_of<Exec>(S), beside_blocks<Exec, Scalar>(dQ));
  Scalar result{};
  *kernel_pointer(&result) = trace;
  return result;
}

/// Sets `variances` to the diagonal of A S A^H. If S is the selected inverse of the precision matrix of x, these are
/// the variances of the elements of A x. `A` is a CsrMatrix or a KokkosSparse::CrsMatrix, and `variances` a rank-1 View
/// of the scalar type of `S`, or of its real type.
///
/// Synchronises to check `A`, and throws Error if one of its rows has entries in two blocks that are not neighbours.
template <class Exec, class Scalar, class Device, class Ordinal, class Csr, class View>
void predictor_variances(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& S, const Csr& A,
                         const View& variances) {
  using namespace Impl;
  using T = KernelScalar<Scalar>;
  static_assert(rank_of<View> == 1, "Lamina: predictor_variances writes to a rank-1 View.");
  constexpr bool is_real = std::is_same_v<KernelValue<View>, Real<T>>;
  const auto parts = parts_of(vectors_output<Exec, std::conditional_t<is_real, Real<T>, T>>(variances));
  InverseSumSteps<Exec, T>::variances(exec, storage_of<Exec>(S), beside_blocks<Exec, Scalar>(A), parts.first,
                                      parts.second);
}

}  // namespace Lamina
