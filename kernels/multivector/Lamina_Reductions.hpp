// Sums over the rows of a MultiVector, in its inner product B (or the identity). Small results may lie in host or
// device memory; a call waits only if exec cannot reach them, or if they are variables. With a communicator of several
// ranks a call is collective, takes one reduction, and waits.
#pragma once

#include "kernels/multivector/impl/Lamina_ReductionSteps.hpp"

namespace Lamina {

/// h = V^H B w. w and h both have rank 1, or both have rank 2.
template <class Exec, class Vectors, class Input, class Output>
void dot(const Exec& exec, const Vectors& V, const Input& w, const Output& h) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  static_assert(ranks_agree<Input, Output>, "Lamina: dot takes w and h both of rank 1 or both of rank 2.");
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::dot(exec, basis_against<Exec>("dot", V, w), tall_input<Exec, T>(w),
                               coefficients_output<Exec, T>(h));
}

/// This rank's share of dot; all_reduce adds up the shares. It is collective only if B is a DistributedMatrix.
template <class Exec, class Vectors, class Input, class Output>
void dot_local(const Exec& exec, const Vectors& V, const Input& w, const Output& h) {
  Lamina::dot(exec, Impl::on_this_rank(V), Impl::on_this_rank(w), h);
}

/// d(j) = V(:, j)^H B W(:, j).
template <class Exec, class Vectors, class Input, class Output>
void column_dots(const Exec& exec, const Vectors& V, const Input& W, const Output& d) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::column_dots(exec, basis_against<Exec>("column_dots", V, W), tall_input<Exec, T>(W),
                                       list_output<Exec, T>(d));
}

/// d(j) = the length of column j, in a View of the real type. Like all norms it is safe from overflow and underflow,
/// and passes NaN on.
template <class Exec, class Vectors, class Output>
void column_norms(const Exec& exec, const Vectors& V, const Output& d) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::column_norms(exec, basis_of<Exec>(V), list_output<Exec, Real<T>>(d));
}

/// A norm of V, into a variable or a rank-0 View of the real type. Norm::one and Norm::infinity ignore B.
template <class Exec, class Vectors, class Result>
void norm(const Exec& exec, const Vectors& V, Norm kind, Result&& result) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::norm(exec, basis_of<Exec>(V), kind, staged_result<Exec, Real<T>>("norm", result));
}

/// Waits for a norm of V, and returns it.
template <class Exec, class Vectors>
auto norm(const Exec& exec, const Vectors& V, Norm kind) {
  Impl::Real<Impl::KernelValue<Vectors>> result = 0;
  Lamina::norm(exec, V, kind, result);
  return result;
}

/// norm over this rank's rows alone, with or without a result. For Norm::two and Norm::frobenius it is the squares that
/// add up over the ranks. If B is a DistributedMatrix it is collective, and a rank's share of v^H B v can be negative,
/// which gives NaN: dot_local has no such limit.
template <class Exec, class Vectors, class... Result>
auto norm_local(const Exec& exec, const Vectors& V, Norm kind, Result&&... result) {
  return Lamina::norm(exec, Impl::on_this_rank(V), kind, result...);
}

/// Divides each column by its length. A column of zeros stays.
template <class Exec, class Vectors>
void normalize(const Exec& exec, const Vectors& V) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::normalize(exec, basis_of<Exec>(V), tall_output<Exec, T>(V), nullptr, false);
}

/// For the eigenvectors of a real problem. Going from the left, a nonzero imag(j) makes columns j and j + 1 the real
/// and imaginary part of one vector, and both are divided by its length. A pair that the last column begins throws if
/// `imag` lies in host memory; otherwise that column is scaled alone, as the call does not wait to look.
template <class Exec, class Vectors, class Parts>
void normalize(const Exec& exec, const Vectors& V, const Parts& imag) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  static_assert(rank_of<Parts> == 1, "Lamina: the imaginary parts of the eigenvalues are a View of rank 1.");
  const auto call = collective_call(V);
  const auto parts = coefficients_input<Exec, Real<T>>(imag);
  ReductionSteps<Exec, T>::normalize(exec, basis_of<Exec>(V), tall_output<Exec, T>(V), &parts,
                                     std::is_same_v<typename Parts::memory_space, Kokkos::HostSpace>);
}

}  // namespace Lamina
