// What the two eigensolvers share.
#pragma once

#include "solvers/eigen/impl/Lamina_RitzPairs.hpp"
#include "solvers/impl/Lamina_Strategy.hpp"

namespace Lamina::Impl {

// A x = lambda B x, where B is the inner product of the space.
template <class Exec, class T>
struct EigenProblem {
  using R = Real<T>;

  VectorSpace<Exec, T> space;
  const AnyOperator<T>& A;
  Index dimension;  // over all ranks
  Index count;
  End end;
  int max_iterations;

  // A pair has converged if |A x - lambda B x| is at most `tolerance` |B x| times the largest wanted eigenvalue in
  // magnitude. Eigenvalues of zero could never meet that, so `floor` |x| is small enough too.
  R tolerance;
  R floor;
  R mass_size;  // roughly |B x| / |x|

  R allowed_residual(const R* values, Index value_count, R mass_over_length) const {
    R largest = 0;
    for (Index i = 0; i < value_count; ++i) largest = larger(largest, magnitude(values[i]));
    return larger(tolerance * largest * mass_over_length, floor);
  }

  // Overwrites BX with A X - B X diag(values). Returns each residual for |x| = 1, and then as a share of what is
  // allowed.
  std::pair<std::vector<R>, std::vector<R>> residuals(const Strided<T>& X, const Strided<T>& AX, const Strided<T>& BX,
                                                      const std::vector<R>& values) const {
    const auto plain = space.without_inner_product();
    std::vector<R> x_norms(X.cols, 1), b_norms(X.cols, 1), norms(X.cols), shares(X.cols);
    if (space.B == nullptr) {
      space.copy(X, BX);
    } else {
      space.multiply(*space.B, X, BX);
      plain.norms(X.as_const(), x_norms.data());
      plain.norms(BX.as_const(), b_norms.data());
    }
    std::vector<R> negated(X.cols);
    for (Index j = 0; j < X.cols; ++j) negated[j] = -values[j];
    UpdateSteps<Exec, T>::axpby(space.exec, {{convert<T>(1)}}, AX.as_const(),
                                {{}, {}, space.host_operand(Strided<const R>::contiguous(negated.data(), X.cols))}, BX);
    plain.norms(BX.as_const(), norms.data());
    for (Index j = 0; j < X.cols; ++j) {
      norms[j] /= x_norms[j];
      const R allowed = allowed_residual(values.data(), smaller(count, X.cols), b_norms[j] / x_norms[j]);
      shares[j] = norms[j] == 0 ? 0 : norms[j] / allowed;
    }
    return {norms, shares};
  }

  Strided<T> allocate(Arena& arrays, Index cols) const {
    return space.allocate_on_all_ranks("eigs", arrays, "Lamina::eigs::vectors", cols);
  }
};

// The eigenvectors are the first columns of `vectors`, in the order of `values`.
template <class T>
struct FoundPairs {
  Arena arrays;
  Strided<T> vectors = {};
  std::vector<Real<T>> values = {};
  int iterations = 0;
  bool is_complete = true;  // the search has not run out of iterations
  const char* advice = "";  // in case the pairs have not converged
};

}  // namespace Lamina::Impl
