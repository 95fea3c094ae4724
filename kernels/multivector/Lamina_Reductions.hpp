/// \file
/// Dot products and norms. The first operand, a MultiVector or a rank-1 View, gives the inner product B (by default the
/// identity) and the communicator. Results may lie in host or device memory. With several ranks a call is collective,
/// and takes one reduction.
#pragma once

#include "kernels/multivector/impl/Lamina_ReductionSteps.hpp"

namespace Lamina {

/// Computes h = V^H B w: the inner products of the columns of `V` with `w`. B is the inner product of `V`, by default
/// the identity. `w` and `h` both have rank 1, or both have rank 2.
///
/// Synchronises only if `exec` cannot access `h`, or if there are several ranks.
template <class Exec, class Vectors, class Input, class Output>
void dot(const Exec& exec, const Vectors& V, const Input& w, const Output& h) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  static_assert(ranks_agree<Input, Output>, "Lamina: dot takes w and h both of rank 1 or both of rank 2.");
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::dot(exec, basis_against<Exec>("dot", V, w), vectors_input<Exec, T>(w),
                               coefficients_output<Exec, T>(h));
}

/// Computes dot() over this rank's rows alone; all_reduce() adds up the results of the ranks. It is collective only if
/// the inner product is a DistributedMatrix.
template <class Exec, class Vectors, class Input, class Output>
void dot_local(const Exec& exec, const Vectors& V, const Input& w, const Output& h) {
  Lamina::dot(exec, Impl::on_this_rank(V), Impl::on_this_rank(w), h);
}

/// Computes d(j) = V(:, j)^H B W(:, j) for each column j, where B is the inner product of `V`.
///
/// Synchronises only if `exec` cannot access `d`, or if there are several ranks.
template <class Exec, class Vectors, class Input, class Output>
void column_dots(const Exec& exec, const Vectors& V, const Input& W, const Output& d) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::column_dots(exec, basis_against<Exec>("column_dots", V, W), vectors_input<Exec, T>(W),
                                       list_output<Exec, T>(d));
}

/// Sets d(j) to the length of column j of `V`, in its inner product. `d` is a View of the real type. Like all norms, it
/// avoids needless overflow and underflow, and gives NaN for a column that holds NaN.
///
/// Synchronises only if `exec` cannot access `d`, or if there are several ranks.
template <class Exec, class Vectors, class Output>
void column_norms(const Exec& exec, const Vectors& V, const Output& d) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::column_norms(exec, basis_of<Exec>(V), list_output<Exec, Real<T>>(d));
}

/// Computes a norm of `V` into `result`, a variable or a rank-0 View of the real type. Norm::one and Norm::infinity
/// ignore the inner product of `V`.
///
/// On one rank, it does not synchronise if `result` is a View that `exec` can access. Throws Error for Norm::two of
/// several columns.
template <class Exec, class Vectors, class Result>
void norm(const Exec& exec, const Vectors& V, Norm kind, Result&& result) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::norm(exec, basis_of<Exec>(V), kind, staged_result<Exec, Real<T>>("norm", result));
}

/// Returns a norm of `V`, and synchronises to do so.
template <class Exec, class Vectors>
auto norm(const Exec& exec, const Vectors& V, Norm kind) {
  Impl::Real<Impl::KernelValue<Vectors>> result = 0;
  Lamina::norm(exec, V, kind, result);
  return result;
}

/// Computes norm() over this rank's rows alone, into a `result` if one is given and otherwise as the return value. For
/// Norm::two and Norm::frobenius, the squares add up over the ranks.
///
/// If the inner product B is a DistributedMatrix, the call is collective. A rank's part of v^H B v can then be
/// negative, which gives NaN; use dot_local() to avoid that.
template <class Exec, class Vectors, class... Result>
auto norm_local(const Exec& exec, const Vectors& V, Norm kind, Result&&... result) {
  return Lamina::norm(exec, Impl::on_this_rank(V), kind, result...);
}

/// Divides each column of `V` by its length in the inner product of `V`. A column of zeros stays as it is. Synchronises
/// only if there are several ranks.
template <class Exec, class Vectors>
void normalize(const Exec& exec, const Vectors& V) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto call = collective_call(V);
  ReductionSteps<Exec, T>::normalize(exec, basis_of<Exec>(V), vectors_output<Exec, T>(V), nullptr, false);
}

/// Normalises the eigenvectors of a real problem, whose eigenvalues have the imaginary parts `imag`. Going from the
/// left, a nonzero imag(j) makes columns j and j + 1 the real and imaginary part of one vector, and both are divided by
/// its length.
///
/// Synchronises only if there are several ranks. If the last column begins a pair, it throws Error when `imag` lies in
/// host memory, and otherwise scales that column alone.
template <class Exec, class Vectors, class Parts>
void normalize(const Exec& exec, const Vectors& V, const Parts& imag) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  static_assert(rank_of<Parts> == 1, "Lamina: the imaginary parts of the eigenvalues are a View of rank 1.");
  const auto call = collective_call(V);
  const auto parts = coefficients_input<Exec, Real<T>>(imag);
  ReductionSteps<Exec, T>::normalize(exec, basis_of<Exec>(V), vectors_output<Exec, T>(V), &parts,
                                     std::is_same_v<typename Parts::memory_space, Kokkos::HostSpace>);
}

}  // namespace Lamina
