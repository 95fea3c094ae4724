// Learns what the choice of a method depends on. It takes only the diagonal and products with random vectors, so it
// works alike for a matrix, for one over several ranks, and for a function.
#pragma once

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

// Returns the first row of the vector that is not finite, counted over all ranks, or -1.
template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS Index first_bad_row(const VectorSpace<Exec, T>& space, const T* vector) {
  const auto own = min_over(
      "Lamina::survey::finite", space.exec, space.rows,
      KOKKOS_LAMBDA(Index i) { return is_finite(vector[i]) ? Index{nowhere} : i; });
  std::vector<Index> found{space.rows, own};
  if (space.ranks != nullptr) found = space.ranks->gather("Solver", found);
  for (Index rank = 0, rows_before = 0; 2 * rank < static_cast<Index>(found.size()); rows_before += found[2 * rank++]) {
    if (found[2 * rank + 1] != nowhere) return rows_before + found[2 * rank + 1];
  }
  return -1;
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

// Returns the magnitude that a tenth of the nonzero elements are below, in a sample. Over ranks it is the least of
// those. It overwrites `spare`.
template <class Exec, class T>
long double lowest_decile(const VectorSpace<Exec, T>& space, const T* vector, T* spare) {
  const Index count = smaller<Index>(space.rows, 1024);
  const auto sample = Strided<T>::contiguous(spare, count);
  copy_elements(space.exec, Strided<const T>{vector, count, 1, space.rows / larger<Index>(count, 1), 0}, sample);
  std::vector<long double> sizes;
  for (const T& element : space.to_host(sample).elements) {
    if (!is_zero(element)) sizes.push_back(magnitude(element));
  }
  std::sort(sizes.begin(), sizes.end());
  long double decile = sizes.empty() ? HUGE_VALL : sizes[sizes.size() / 10];
  if (space.ranks != nullptr) decile = -space.ranks->maximum("Solver", -decile);
  return decile == HUGE_VALL ? 0 : decile;
}

// Collective, and synchronises.
template <class Exec, class T>
MatrixFacts survey(const Exec& exec, const AnyOperator<T>& A) {
  using R = Real<T>;
  const auto space = VectorSpace<Exec, T>::of(exec, A);
  Callbacks callbacks(space.ranks);
  Arena arrays = arena_in<typename Exec::memory_space>(space.exec);
  Strided<T> all;
  A.info.communicator.impl_ranks().all_or_none("Solver", [&] { all = space.allocate(arrays, "Lamina::survey", 6); });
  const auto X = all.columns(0, 2), AX = all.columns(2, 2), row_sums = all.columns(4, 1), diagonal = all.columns(5, 1);
  const auto multiply = [&](const Strided<T>& x, const Strided<T>& y) {
    for (Index j = 0; j < x.cols; ++j) callbacks.call([&] { space.multiply(A, x.columns(j, 1), y.columns(j, 1)); });
    callbacks.rethrow();
  };

  MatrixFacts facts;
  facts.rows = space.total(space.rows);
  space.set_random(X, 0);
  multiply(X.columns(0, 1), row_sums);
  const R norm = space.norm(row_sums), random_norm = space.norm(X.columns(0, 1));
  facts.is_finite = is_finite(norm);
  if (!facts.is_finite) {
    facts.first_bad_row = first_bad_row(space, row_sums.data);
    return facts;
  }
  if (!is_missing(norm)) facts.row_norm = norm / random_norm;
  facts.small_row_norm = lowest_decile(space, row_sums.data, AX.data);
  facts.knows_diagonal = static_cast<bool>(A.write_diagonal);
  if (facts.knows_diagonal) {
    A.write_diagonal(&space.exec, diagonal);
    count_signs(space, diagonal.data, facts);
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
  const R allowed = std::pow(std::numeric_limits<R>::epsilon(), R(2) / 3) * space.norm(AX.columns(0, 1));
  facts.is_hermitian = magnitude(H(0, 1) - conjugate(H(1, 0))) <= allowed;
  return facts;
}

}  // namespace Lamina::Impl
