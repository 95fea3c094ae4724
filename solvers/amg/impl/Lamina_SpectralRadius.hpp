// Estimates the spectral radius of a level, which sets the weights of its smoother and its prolongator.
#pragma once

#include "solvers/eigen/impl/Lamina_RitzPairs.hpp"

namespace Lamina::Impl {

// A Hermitian matrix gets the method of Lanczos, whose largest Ritz value needs no reorthogonalisation, and any other
// the power method. The estimate may be some percent too low. Synchronises.
template <class Exec, class F>
double estimate_spectral_radius(const Exec& exec, const AnyOperator<F>& A, bool is_hermitian) {
  using R = Real<F>;
  constexpr Index most_steps = 8;
  const auto space = VectorSpace<Exec, F>::of(exec, A);
  Arena arrays = arena_in<typename Exec::memory_space>(exec);
  const Strided<F> V = space.allocate(arrays, "Lamina::amg::lanczos", 2);
  // No pass is spent on dividing the vectors by their lengths.
  Strided<F> v = V.columns(0, 1), w = V.columns(1, 1);
  space.set_random(v, 0);
  R length = space.norm(v), length_before = 1;
  HostMatrix<F> tridiagonal{most_steps, most_steps};
  for (Index step = 0; step < most_steps && length > 0; ++step) {
    const R beta = is_hermitian && step > 0 ? length : 0;
    const Axpby<F> recurrence{{convert<F>(1 / length)}, {convert<F>(-beta / length_before)}, w.as_const(), w};
    apply_operator(exec, Op::none, A, Product<F>{v.as_const(), recurrence}, scratch_of(exec));
    if (is_hermitian) {
      const R alpha = real_part(space.dot(v, w)(0)) / length;
      TallSkinnyKernels<Exec, F>::axpby(
          exec, {{{convert<F>(-alpha / length)}}, v.as_const(), {{convert<F>(1)}}, w.as_const()}, w);
      tridiagonal(step, step) = convert<F>(alpha);
      if (step > 0) tridiagonal(step - 1, step) = convert<F>(beta);
    }
    length_before = std::exchange(length, space.norm(w));
    if (!is_finite(length)) fail("amg", "some entries are far too large beside the diagonal");
    std::swap(v, w);
  }
  return is_hermitian ? ritz_pairs("amg", tridiagonal, End::largest, nullptr).values.front() : length;
}

}  // namespace Lamina::Impl
