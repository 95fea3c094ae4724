// Learns what the choice of a method depends on. It takes only the diagonal and products with random vectors, so it
// works alike for a matrix, for one over several ranks, and for a function.
#pragma once

#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_GpuTuning.hpp"
#include "solvers/impl/Lamina_Callbacks.hpp"
#include "solvers/impl/Lamina_Strategy.hpp"
#include "solvers/impl/Lamina_VectorSpace.hpp"

namespace Lamina::Impl {

// Whether a diagonal element is too small to divide by.
template <class T>
KOKKOS_FUNCTION bool is_missing(const T& element) {
  return !is_finite(1 / magnitude(element));
}

// Divides by the root of a row's size. A test of symmetry then sees every row, even beside a huge one.
template <class T>
struct Equilibrated {
  Strided<const T> from;
  const T* diagonal;  // null if it is not known
  const T* row_sums;
  Real<T> row_norm;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    const Real<T> size = diagonal == nullptr ? 0 : larger(magnitude(diagonal[i]), magnitude(row_sums[i]));
    return from(i, j) / square_root(size > 0 ? size : row_norm);
  }
};

// Returns the first element of a vector that is not finite, or `nowhere`.
template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS Index first_not_finite(const Exec& exec, const T* vector, Index rows) {
  return min_over(
      "Lamina::survey::finite", exec, rows,
      KOKKOS_LAMBDA(Index i) { return is_finite(vector[i]) ? Index{nowhere} : i; });
}

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void count_signs(const VectorSpace<Exec, T>& space, const T* diagonal, MatrixFacts& facts) {
  const auto zeros = sum_over(
      "Lamina::survey::zeros", space.exec, space.rows, KOKKOS_LAMBDA(Index i) { return is_missing(diagonal[i]); });
  const auto positives = sum_over(
      "Lamina::survey::signs", space.exec, space.rows, KOKKOS_LAMBDA(Index i) { return real_part(diagonal[i]) > 0; });
  facts.zero_diagonals = space.total(zeros);
  facts.positive_diagonals = space.total(positives);
}

// A share of a matrix's norm that is well above its rounding errors, and yet too small to be meant.
template <class T>
double rounding_level() {
  return std::pow(static_cast<double>(machine_epsilon<Real<T>>), 2.0 / 3);
}

// Whether most rows add up to nearly zero, as those of diffusion do. Jacobi then needs more iterations the finer the
// mesh is. It overwrites the two vectors, is collective, and synchronises.
template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS bool looks_elliptic(const VectorSpace<Exec, T>& space, const AnyOperator<T>& A, const T* diagonal,
                                         const Strided<T>& two_vectors) {
  // With a larger sum the condition number is some hundreds at most, and multigrid's set-up would not pay.
  constexpr double most_row_sum = 0.002;
  const Strided<T> ones = two_vectors.columns(0, 1), sums = two_vectors.columns(1, 1);
  for_each_index(
      "Lamina::survey::ones", space.exec, space.rows, KOKKOS_LAMBDA(Index i) { ones(i) = convert<T>(1); });
  space.multiply(A, ones, sums);
  const auto balanced = sum_over(
      "Lamina::survey::row_sums", space.exec, space.rows, KOKKOS_LAMBDA(Index i) {
        return magnitude(sums(i)) <= static_cast<Real<T>>(most_row_sum) * magnitude(diagonal[i]);
      });
  return space.total(2 * balanced - space.rows) > 0;
}

// Only on request does it find out whether multigrid would pay. Collective, and synchronises.
template <class Exec, class T>
MatrixFacts survey(const Exec& exec, const AnyOperator<T>& A, bool considers_multigrid = false) {
  using R = Real<T>;
  const auto space = VectorSpace<Exec, T>::of(exec, A);
  const Ranks& ranks = A.info.communicator.impl_ranks();
  Callbacks callbacks(space.ranks);
  Arena arrays = arena_in<typename Exec::memory_space>(space.exec);
  const Strided<T> all = space.allocate_on_all_ranks("Solver", arrays, "Lamina::survey", 6);
  const auto X = all.columns(0, 2), AX = all.columns(2, 2), row_sums = all.columns(4, 1), diagonal = all.columns(5, 1);
  const auto multiply = [&](const Strided<T>& x, const Strided<T>& y) {
    for (Index j = 0; j < x.cols; ++j) callbacks.call([&] { space.multiply(A, x.columns(j, 1), y.columns(j, 1)); });
    callbacks.rethrow();
  };

  MatrixFacts facts;
  facts.rows = space.total(space.rows);
  facts.first_row = ranks.sum_before("Solver", space.rows);
  space.set_random(X, 0);
  multiply(X.columns(0, 1), row_sums);
  const R norm = space.norm(row_sums), random_norm = space.norm(X.columns(0, 1));
  facts.is_finite = is_finite(norm);
  if (!facts.is_finite) {
    const Index own = first_not_finite(exec, row_sums.data, space.rows);
    const std::vector<Index> rows = ranks.gather("Solver", {own == nowhere ? facts.rows : facts.first_row + own});
    facts.first_bad_row = *std::min_element(rows.begin(), rows.end());
    return facts;
  }
  if (!is_missing(norm)) facts.row_norm = static_cast<double>(norm / random_norm);
  facts.knows_diagonal = static_cast<bool>(A.write_diagonal);
  if (facts.knows_diagonal) {
    A.write_diagonal(&space.exec, diagonal);
    count_signs(space, diagonal.data, facts);
    const Index least_rows = on_host<Exec> ? CpuTuning::Multigrid::least_rows : GpuTuning::Multigrid::least_rows;
    facts.suits_multigrid = considers_multigrid && facts.rows >= least_rows && facts.has_definite_diagonal() &&
                            looks_elliptic(space, A, diagonal.data, AX);
  }
  facts.is_hermitian =
      A.info.symmetry == Symmetry::hermitian || (!is_complex<T> && A.info.symmetry == Symmetry::symmetric);
  if (facts.is_hermitian) return facts;

  // For random x and y, the difference of x^H A y and (A x)^H y is about the Frobenius norm of A - A^H, and the
  // length of A x is about that of A.
  Equilibrated<T> scaled{X.as_const(), facts.knows_diagonal ? diagonal.data : nullptr, row_sums.data,
                         static_cast<R>(facts.row_norm)};
  assign("Lamina::survey::scale", space.exec, X, scaled);
  multiply(X, AX);
  const HostMatrix<T> H = space.dot(X, AX);
  scaled.from = AX.as_const();
  assign("Lamina::survey::scale", space.exec, AX.columns(0, 1), scaled);
  const R difference = magnitude(H(0, 1) - conjugate(H(1, 0))), size = space.norm(AX.columns(0, 1));
  facts.asymmetry = difference == 0 ? 0 : static_cast<double>(difference / size);
  facts.is_hermitian = facts.asymmetry <= rounding_level<T>();
  return facts;
}

}  // namespace Lamina::Impl
