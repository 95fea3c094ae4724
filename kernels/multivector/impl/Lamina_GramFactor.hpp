// The kernels of one pass of Cholesky QR.
#pragma once

#include "core/impl/Lamina_Strided.hpp"
#include "core/impl/Lamina_Teams.hpp"

namespace Lamina::Impl {

// One team factors G - C^H C = R^H R and inverts R. `growth` is the squared Frobenius norm of R^-1 for columns of
// length one: the factor by which the pass magnifies rounding errors. It is NaN if there is no such R, or if a diagonal
// element of G is not between `least` and its reciprocal.
template <class T>
struct FactorGram {
  using Number = Real<T>;

  Strided<const T> G;
  Strided<const T> C;
  Strided<T> R;
  Strided<T> inverse;  // row-major, like `rows`, so that neighbouring threads read neighbouring elements
  Strided<T> rows;     // R again
  Number* growth;
  Number least;
  Number not_a_number;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index m = G.rows;
    for (Index j = 0; j < m; ++j) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, j, m), [&](Index column) {
        T sum = G(j, column);
        for (Index i = 0; i < C.rows; ++i) sum = sum - conjugate(C(i, j)) * C(i, column);
        for (Index i = 0; i < j; ++i) sum = sum - conjugate(rows(i, j)) * rows(i, column);
        inverse(j, column) = sum;
      });
      team.team_barrier();
      const Number square = real_part(G(j, j));
      const Number pivot = square > least && square < 1 / least ? std::sqrt(real_part(inverse(j, j))) : not_a_number;
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, m), [&](Index column) {
        rows(j, column) = column < j ? T{} : column == j ? convert<T>(pivot) : inverse(j, column) / pivot;
        R(j, column) = rows(j, column);
      });
      team.team_barrier();
    }
    Number total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, m), [&](Index column, Number& sum) { sum += invert_column(column); }, total);
    if (team.team_rank() == 0) *growth = total;
  }

  // Returns the column's share of the growth.
  KOKKOS_FUNCTION Number invert_column(Index column) const {
    Number share = 0;
    for (Index i = G.rows - 1; i >= 0; --i) {
      T sum = convert<T>(i == column ? 1 : 0);
      for (Index j = i + 1; j <= column; ++j) sum = sum - rows(i, j) * inverse(j, column);
      inverse(i, column) = i > column ? T{} : sum / real_part(rows(i, i));
      share += squared_magnitude(std::sqrt(real_part(G(i, i))) * inverse(i, column));
    }
    return share;
  }
};

// W = W R^-1 by substitution, which unlike a product with the inverse keeps W_old = W R for an ill-conditioned R.
// An item takes `Rows` rows.
template <class T, int Rows>
struct SubstituteRows {
  Strided<T> W;
  Strided<const T> R;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index first = item * Rows;
    const auto count = static_cast<int>(smaller<Index>(Rows, W.rows - first));
    for (Index j = 0; j < W.cols; ++j) {
      T sums[Rows] = {};
      for (Index i = 0; i < j; ++i) {
        const T factor = R(i, j);
        for (int r = 0; r < count; ++r) sums[r] += W(first + r, i) * factor;
      }
      for (int r = 0; r < count; ++r) W(first + r, j) = (W(first + r, j) - sums[r]) / real_part(R(j, j));
    }
  }
};

}  // namespace Lamina::Impl
