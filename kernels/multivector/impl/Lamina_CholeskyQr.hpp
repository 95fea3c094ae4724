// Orthonormalises vectors by two passes of Cholesky QR, or by Gram-Schmidt where that would not be accurate.
#pragma once

#include "kernels/multivector/impl/Lamina_GramSchmidt.hpp"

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
      const Number pivot = square > least && square < 1 / least ? square_root(real_part(inverse(j, j))) : not_a_number;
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
      share += squared_magnitude(square_root(real_part(G(i, i))) * inverse(i, column));
    }
    return share;
  }
};

// W = W R^-1 by substitution, which, unlike a product with the inverse, keeps W_old = W R accurate even for an
// ill-conditioned R. Each work item solves `Rows` rows.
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

// Each pass turns W into (W - V C) R^-1, and stores its factors C and R one above the other in a single matrix.
template <class Exec, class T>
class CholeskyQr {
  using Number = Real<T>;
  using Limits = std::numeric_limits<Number>;
  using Kernels = TallSkinnyKernels<Exec, T>;

 public:
  CholeskyQr(const Exec& exec, Scratch& scratch, const Basis<T>& basis, const Strided<T>& W,
             const OrthogonalizeOptions& options)
      : options_(options),
        exec_(exec),
        scratch_(scratch),
        basis_(basis),
        W_(W),
        k_(basis.V.cols),
        m_(W.cols),
        scalar_(scratch.get<Number>(1)),
        buffer_(scratch.get<T>((2 * (k_ + m_) + 3 * m_) * m_ + 2 * (k_ + m_))),
        total_(next_matrix(k_ + m_, m_)),
        latest_(next_matrix(k_ + m_, m_)),
        gram_(next_matrix(m_, m_)),
        inverse_(next_matrix(m_, m_).transposed()),
        rows_(next_matrix(m_, m_).transposed()) {}

  // Returns the numerical rank of W.
  Index run() {
    if (!cholesky_pass(total_, false)) return column_by_column(total_);
    const Coefficient<T> one{convert<T>(1)};
    if (!cholesky_pass(latest_, true)) {
      // The first pass went wrong, as when V is not quite orthonormal. Undo it, to test the original W for dependence.
      Kernels::combine(exec_, scratch_, {one, W_.as_const(), triangle(), {}, W_});
      Kernels::combine(exec_, scratch_, {one, basis_.V, projection(), one, W_});
      return column_by_column(total_);
    }
    Kernels::combine(exec_, scratch_, {one, C(latest_).as_const(), R(total_).as_const(), one, C(total_)});
    Kernels::combine(exec_, scratch_, {one, R(latest_).as_const(), R(total_).as_const(), {}, gram_});
    copy_elements(exec_, gram_.as_const(), R(total_));
    return m_;
  }

  Strided<const T> projection() const { return C(total_).as_const(); }
  Strided<const T> triangle() const { return R(total_).as_const(); }

 private:
  Strided<T> next_matrix(Index rows, Index cols) {
    return Strided<T>::column_major(std::exchange(buffer_, buffer_ + rows * cols), rows, cols);
  }

  Strided<T> C(const Strided<T>& factors) const { return factors.block(0, 0, k_, m_); }
  Strided<T> R(const Strided<T>& factors) const { return factors.block(k_, 0, m_, m_); }

  // Returns false, with W unchanged, if the growth of errors would be too large.
  bool cholesky_pass(const Strided<T>& factors, bool is_last) {
    // The first pass leaves a loss of orthogonality of about its growth times epsilon, which the second removes.
    const double tolerance = options_.tolerance.value_or(0);
    const double most_growth = is_last ? 2.0 * m_ : 1 / larger<double>(1e3 * Limits::epsilon(), tolerance * tolerance);
    const Number least_square = is_last ? Number(0.5) : Limits::min() / (Limits::epsilon() * Limits::epsilon());
    const auto W = W_.as_const();
    basis_.in_weighted_batches(exec_, scratch_, W, [&](Index first, const Strided<const T>& weighted) {
      Kernels::gram(exec_, scratch_, {basis_.V, weighted, C(factors).columns(first, weighted.cols), nullptr, is_last});
      Kernels::gram(exec_, scratch_, {W, weighted, gram_.columns(first, weighted.cols), nullptr, is_last});
    });
    RankSums<Exec, T>::add_up("orthonormalize", exec_, scratch_, basis_.ranks, {C(factors), gram_});
    for_each_team("Lamina::orthonormalize::factor", exec_, 1, 0,
                  FactorGram<T>{gram_.as_const(), C(factors).as_const(), R(factors), inverse_, rows_, scalar_,
                                least_square, quiet_nan<Number>});
    const Number growth = read_back(exec_, scalar_);
    if (!is_finite(growth) || growth > most_growth) return false;
    if (k_ > 0)
      Kernels::combine(exec_, scratch_, {{convert<T>(-1)}, basis_.V, C(factors).as_const(), {convert<T>(1)}, W_});
    if (growth <= static_cast<Number>(64 * m_)) {
      Kernels::combine(exec_, scratch_, {{convert<T>(1)}, W, inverse_.as_const(), {}, W_});
    } else {
      constexpr int rows = on_host<Exec> ? CpuTuning::TallSkinny::substituted_rows : 1;
      for_each_index("Lamina::orthonormalize::substitute", exec_, divide_up(W.rows, rows),
                     SubstituteRows<T, rows>{W_, R(factors).as_const()});
    }
    return true;
  }

  void require_finite(const char* name, const Strided<const T>& vectors) {
    find_norm(exec_, scratch_, Basis<T>{vectors, basis_.B, basis_.ranks}, Norm::frobenius, scalar_);
    const Number norm = read_back(exec_, scalar_);
    if (!is_finite(norm)) {
      fail("orthonormalize", "the norm of ", name, " is ", norm, ": it holds Inf or NaN, or is too large",
           basis_.B == nullptr ? "" : ", or the inner product is not positive definite");
    }
  }

  // Runs Gram-Schmidt twice on each column, moves the independent columns to the front, and returns their number.
  Index column_by_column(const Strided<T>& factors) {
    require_finite("W", W_.as_const());
    require_finite("V", basis_.V);
    zero_elements(exec_, factors);
    Index rank = 0;
    for (Index j = 0; j < m_; ++j) {
      const auto w = W_.columns(j, 1);
      Scratch frame = scratch_.nested();
      GramSchmidtPasses<Exec, T> passes(exec_, frame, basis_, W_.columns(0, rank).as_const(), buffer_);
      auto* length = reinterpret_cast<Number*>(&factors(k_ + rank, j));
      const auto remainder = read_back(exec_, passes.apply(w, factors.block(0, j, k_ + rank, 1), length, options_));
      if (!is_finite(remainder.length)) {
        fail("orthonormalize", "the inner product is not positive definite, as column ", j,
             " of W shows; W has been changed");
      }
      if (remainder.dependent) continue;
      if (rank < j) copy_elements(exec_, w.as_const(), W_.columns(rank, 1));
      ++rank;
    }
    zero_elements(exec_, W_.columns(rank, m_ - rank));
    return rank;
  }

  OrthogonalizeOptions options_;
  const Exec& exec_;
  const Scratch& scratch_;
  Basis<T> basis_;
  Strided<T> W_;
  Index k_;
  Index m_;
  Number* scalar_;  // a result in device memory that the host reads back
  T* buffer_;
  Strided<T> total_;
  Strided<T> latest_;
  Strided<T> gram_;
  Strided<T> inverse_;
  Strided<T> rows_;
};

template <class Exec, class T>
struct BlockSteps {
  static int orthonormalize(const Exec& exec, const Basis<T>& basis, const Strided<T>& W, const StagedOperand<T>& C,
                            const StagedOperand<T>& R, const OrthonormalizeOptions& given);
};

template <class Exec, class T>
int BlockSteps<Exec, T>::orthonormalize(const Exec& exec, const Basis<T>& basis, const Strided<T>& W,
                                        const StagedOperand<T>& C, const StagedOperand<T>& R,
                                        const OrthonormalizeOptions& given) {
  OrthogonalizeOptions options;
  options.refinement = Refinement::always;
  options.tolerance = given.tolerance;
  check_options("orthonormalize", options);
  Checks checks = basis.template checks<Exec>("orthonormalize");
  checks.input("V", basis.V).output("W", W).shape(basis.V.rows, W.cols, "as long as the columns of V");
  checks.output("C", C).shape(basis.V.cols, W.cols, "the columns of V and of W");
  checks.output("R", R).shape(W.cols, W.cols, "a row and a column for each column of W");
  if (W.cols == 0) return 0;
  Scratch scratch = scratch_of(exec);
  CholeskyQr<Exec, T> passes(exec, scratch, basis, W, options);
  const Index rank = passes.run();
  for (const auto& [found, output] : {std::pair(passes.projection(), C), std::pair(passes.triangle(), R)}) {
    const auto place = device_buffer_for(scratch, output);
    copy_elements(exec, found, place);
    stage_out(exec, scratch, place, output);
  }
  return static_cast<int>(rank);
}

LAMINA_INSTANTIATE(extern template struct BlockSteps);

}  // namespace Lamina::Impl
