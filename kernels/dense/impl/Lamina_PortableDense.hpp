// The portable kernels of DenseKernels. Only products are large, since it splits the other operations into small ones.
#pragma once

#include "core/impl/Lamina_Elementwise.hpp"
#include "core/impl/Lamina_Teams.hpp"

namespace Lamina::Impl {

// C = beta C + alpha A B, where A and B may be conjugated. Each work item computes a tile of C.
template <class T>
struct MultiplyTiles {
  static constexpr int tile = 4;

  ElementOf<T> A;
  ElementOf<T> B;
  Real<T> alpha;
  Real<T> beta;
  Strided<T> C;

  Index items() const { return divide_up(C.rows, tile) * divide_up(C.cols, tile); }

  // The rows of a tile lie far apart, so that neighbouring items have neighbouring rows.
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index step = divide_up(C.rows, tile);
    const Index row = item % step;
    const Index col = item / step * tile;
    T sums[tile][tile] = {};
    for (Index term = 0; term < A.from.cols; ++term) {
      T left[tile];
      for (int i = 0; i < tile; ++i) left[i] = A(smaller(row + i * step, C.rows - 1), term);
      for (int j = 0; j < tile; ++j) {
        const T right = B(term, smaller(col + j, C.cols - 1));
        for (int i = 0; i < tile; ++i) sums[j][i] += left[i] * right;
      }
    }
    for (int place = 0; place < tile * tile; ++place) {
      const Index i = row + place % tile * step;
      const Index j = col + place / tile;
      if (i < C.rows && j < C.cols)
        C(i, j) = alpha * sums[place / tile][place % tile] + (beta == 0 ? T{} : beta * C(i, j));
    }
  }
};

// B = M^-1 B for a triangular M with a real diagonal. Each work item solves one column of B.
template <class T>
struct Substitute {
  ElementOf<T> M;
  bool is_upper;
  Strided<T> B;

  KOKKOS_FUNCTION void operator()(Index column) const {
    for (Index step = 0; step < B.rows; ++step) {
      const Index i = is_upper ? B.rows - 1 - step : step;
      T sum = B(i, column);
      for (Index j = is_upper ? i + 1 : 0; j < (is_upper ? B.rows : i); ++j) sum = sum - M(i, j) * B(j, column);
      B(i, column) = sum / real_part(M(i, i));
    }
  }
};

// The Cholesky factorisation of a small square matrix, by a single team.
template <class T>
struct FactorSquare {
  Strided<T> A;
  Real<T> not_a_number;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for (Index j = 0; j < A.cols; ++j) {
      Real<T> pivot = real_part(A(j, j));
      for (Index term = 0; term < j; ++term) pivot -= squared_magnitude(A(j, term));
      pivot = pivot > 0 ? square_root(pivot) : not_a_number;
      team.team_barrier();
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, j, A.rows), [&](Index i) {
        T sum = A(i, j);
        for (Index term = 0; term < j; ++term) sum = sum - A(i, term) * conjugate(A(j, term));
        A(i, j) = i == j ? convert<T>(pivot) : sum / pivot;
      });
      team.team_barrier();
    }
  }
};

}  // namespace Lamina::Impl
