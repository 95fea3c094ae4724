/// \file
/// Operations that write vectors. Each takes MultiVectors or Views, and ignores inner products. On one rank they do
/// not synchronise, except to copy coefficients from host memory to a GPU without CUDA.
#pragma once

#include "kernels/multivector/impl/Lamina_UpdateSteps.hpp"

namespace Lamina {

/// Adds a combination of the columns of `V` to `w`: w = beta w + alpha V q. `q` and `w` both have rank 1, or both have
/// rank 2; `q` may lie in host memory. `alpha` and `beta` are numbers or rank-0 Views. With beta == 0, `w` is not read;
/// with alpha == 0, `V` and `q` have no effect, even if they hold NaN.
template <class Exec, class Alpha, class Vectors, class Coefficients, class Beta, class Output>
void mult(const Exec& exec, const Alpha& alpha, const Vectors& V, const Coefficients& q, const Beta& beta,
          const Output& w) {
  using namespace Impl;
  using T = KernelValue<Output>;
  static_assert(ranks_agree<Coefficients, Output>, "Lamina: mult takes q and w both of rank 1 or both of rank 2.");
  const auto out = vectors_output<Exec, T>(w);
  UpdateSteps<Exec, T>::mult(exec, coefficient<Exec>("mult", "alpha", alpha, out), vectors_input<Exec, T>(V),
                             coefficients_input<Exec, T>(q), coefficient<Exec>("mult", "beta", beta, out), out);
}

/// Overwrites the first m of the k columns of `V` with V op(Q), where op(Q) is k x m and m <= k. The other columns
/// stay. `Q` may lie in host memory. No second copy of `V` is allocated.
template <class Exec, class Vectors, class Coefficients>
void mult_in_place(const Exec& exec, Op op, const Vectors& V, const Coefficients& Q) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  UpdateSteps<Exec, T>::mult_in_place(exec, op, vectors_output<Exec, T>(V), coefficients_input<Exec, T>(Q));
}

/// Overwrites the first m of the k columns of `V` with V Q, where `Q` is k x m and m <= k.
template <class Exec, class Vectors, class Coefficients>
void mult_in_place(const Exec& exec, const Vectors& V, const Coefficients& Q) {
  Lamina::mult_in_place(exec, Op::none, V, Q);
}

/// Computes W = beta W + alpha V, for operands of rank 1 or 2. `alpha` and `beta` are numbers, rank-0 Views, or rank-1
/// Views with a number for each column. Where `beta` is zero, `W` is not read; where `alpha` is zero, `V` is not.
template <class Exec, class Alpha, class Input, class Beta, class Output>
void axpby(const Exec& exec, const Alpha& alpha, const Input& V, const Beta& beta, const Output& W) {
  using namespace Impl;
  using T = KernelValue<Output>;
  const auto out = vectors_output<Exec, T>(W);
  const auto in = vectors_input<Exec, T>(V);
  Checks("axpby").input("V", in).output("W", out).shape(in.rows, in.cols, "like V");
  UpdateSteps<Exec, T>::axpby(exec, column_factors<Exec>("axpby", "alpha", alpha, out), in,
                              column_factors<Exec>("axpby", "beta", beta, out), out);
}

/// Computes V = alpha V. `alpha` is a number, a rank-0 View, or a rank-1 View with a number for each column. A factor
/// of zero gives zeros, even where `V` held NaN.
template <class Exec, class Alpha, class Vectors>
void scale(const Exec& exec, const Alpha& alpha, const Vectors& V) {
  using namespace Impl;
  using T = KernelValue<Vectors>;
  const auto out = vectors_output<Exec, T>(V);
  Checks("scale").output("V", out);
  UpdateSteps<Exec, T>::axpby(exec, {}, {}, column_factors<Exec>("scale", "alpha", alpha, out), out);
}

/// Copies `V` into `W`. They have the same shape, of rank 1 or 2, and any layouts.
template <class Exec, class Input, class Output, std::enable_if_t<Kokkos::is_execution_space<Exec>::value, int> = 0>
void copy(const Exec& exec, const Input& V, const Output& W) {
  using namespace Impl;
  using T = KernelValue<Output>;
  UpdateSteps<Exec, T>::copy(exec, vectors_input<Exec, T>(V), vectors_output<Exec, T>(W));
}

/// Fills `V` with random numbers whose real and imaginary parts are uniform in [-1, 1). An element depends only on
/// `seed` and on its row and column within `V`, so two windows of one MultiVector need different seeds.
///
/// For a MultiVector with a communicator, the call is collective and rows count over all ranks, so any number of ranks
/// gives the same vectors.
template <class Exec, class Vectors>
void set_random(const Exec& exec, const Vectors& V, std::uint64_t seed) {
  Impl::fill_randomly<Impl::Distribution::uniform>(exec, V, seed);
}

/// Fills `V` with independent standard normal numbers. The real and imaginary parts of a complex number have variance
/// 1/2 each. The seed and the ranks act as in set_random().
template <class Exec, class Vectors>
void set_normal(const Exec& exec, const Vectors& V, std::uint64_t seed) {
  Impl::fill_randomly<Impl::Distribution::normal>(exec, V, seed);
}

}  // namespace Lamina
