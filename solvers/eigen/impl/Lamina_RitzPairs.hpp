// All the eigenpairs of a small Hermitian matrix, on the host.
#pragma once

#include <numeric>

#include "kernels/dense/impl/Lamina_DenseKernels.hpp"
#include "solvers/eigen/Lamina_End.hpp"
#include "solvers/impl/Lamina_VectorSpace.hpp"

namespace Lamina::Impl {

// They begin at the end of the spectrum that is wanted.
template <class T>
struct RitzPairs {
  std::vector<Real<T>> values;
  HostMatrix<T> vectors;
};

// Jacobi's method, for a build without LAPACK. A holds both triangles, and ends with the eigenvalues on its diagonal.
// Returns the eigenvectors.
template <class T>
HostMatrix<T> diagonalize_by_rotations(HostMatrix<T>& A) {
  using R = Real<T>;
  const Index n = A.rows;
  HostMatrix<T> V{n, n};
  for (Index i = 0; i < n; ++i) V(i, i) = convert<T>(1);
  R largest = 0;
  for (const T& element : A.elements) largest = larger(largest, magnitude(element));
  const auto rotate_columns = [n](const Strided<T>& M, Index p, Index q, R cosine, const T& sine) {
    for (Index i = 0; i < n; ++i) {
      const T left = M(i, p), right = M(i, q);
      M(i, p) = cosine * left - conjugate(sine) * right;
      M(i, q) = sine * left + cosine * right;
    }
  };
  for (bool has_rotated = true; std::exchange(has_rotated, false);) {
    for (Index q = 1; q < n; ++q) {
      for (Index p = 0; p < q; ++p) {
        const R size = magnitude(A(p, q));
        if (size <= machine_epsilon<R> / 8 * largest) continue;
        const R gap = (real_part(A(q, q)) - real_part(A(p, p))) / (2 * size);
        const R tangent = (gap < 0 ? -1 : 1) / (magnitude(gap) + std::hypot(R(1), gap));
        const R cosine = 1 / std::hypot(R(1), tangent);
        const T sine = (tangent * cosine) * (A(p, q) / size);
        rotate_columns(V.all(), p, q, cosine, sine);
        rotate_columns(A.all(), p, q, cosine, sine);
        rotate_columns(A.all().transposed(), p, q, cosine, conjugate(sine));
        A(p, q) = A(q, p) = T{};
        has_rotated = true;
      }
    }
  }
  return V;
}

// Reads the upper triangle. All ranks take the result of the first, since their LAPACKs need not round alike.
template <class T>
RitzPairs<T> ritz_pairs(const char* operation, HostMatrix<T> H, End end, const Ranks* ranks) {
  const Index n = H.rows;
  for (Index j = 0; j < n; ++j) {
    H(j, j) = convert<T>(real_part(H(j, j)));
    for (Index i = 0; i <= j; ++i) {
      if (!is_finite(H(i, j))) fail(operation, "the iteration met Inf or NaN");
      H(j, i) = conjugate(H(i, j));
    }
  }
  std::vector<Real<T>> values(n);
  HostMatrix<T> vectors = H;
  bool is_solved = false;
  if constexpr (has_lapack && is_compiled_scalar<T>)
    is_solved = !tests_want_portable() && Lapack<T>::eigenpairs(vectors.all(), values.data());
  if (!is_solved) {
    vectors = diagonalize_by_rotations(H);
    for (Index i = 0; i < n; ++i) values[i] = real_part(H(i, i));
  }
  if (ranks != nullptr) {
    const auto share = [&](auto& numbers) {
      auto* const bytes = reinterpret_cast<char*>(numbers.data());
      const std::size_t count = numbers.size() * sizeof(numbers.front());
      ranks->broadcast(operation, 0, std::string(bytes, count)).copy(bytes, count);
    };
    share(values);
    share(vectors.elements);
  }

  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::pair(values[a], a) < std::pair(values[b], b); });
  if (end == End::largest) std::reverse(order.begin(), order.end());
  RitzPairs<T> result{{}, {n, n}};
  for (Index j = 0; j < n; ++j) {
    result.values.push_back(values[order[j]]);
    std::copy_n(&vectors(0, order[j]), n, &result.vectors(0, j));
  }
  return result;
}

}  // namespace Lamina::Impl
