// Knyazev's LOBPCG, with the orthonormal basis of Hetmaniuk and Lehoucq, which keeps it stable down to rounding errors.
#pragma once

#include "solvers/eigen/impl/Lamina_EigenProblem.hpp"

namespace Lamina::Impl {

// The basis S holds the Ritz vectors X, then the last changes P, and then the preconditioned residuals W.
template <class Exec, class T>
class Lobpcg {
  using R = Real<T>;

 public:
  Lobpcg(const EigenProblem<Exec, T>& problem, const AnyOperator<T>& preconditioner)
      : problem_(problem),
        space_(problem.space),
        preconditioner_(preconditioner),
        // A few more vectors than are wanted keep the last wanted one from stalling beside a close neighbour.
        width_(smaller(problem.dimension, problem.count + larger<Index>(2, problem.count / 5))),
        found_{arena_in<typename Exec::memory_space>(space_.exec)},
        S_(problem.allocate(found_.arrays, 3 * width_)),
        AS_(problem.allocate(found_.arrays, 3 * width_)) {}

  FoundPairs<T> run() {
    space_.set_random(S_.columns(0, width_), 1);
    std::vector<Index> active;
    refresh(width_);
    for (bool is_fresh = true;;) {
      rayleigh_ritz(active);
      active = find_active();
      const bool has_converged = active.empty() || active.front() >= problem_.count;
      found_.is_complete = has_converged || found_.iterations < problem_.max_iterations;
      const bool has_ended = has_converged || !found_.is_complete || !extend(active);
      if (has_ended && is_fresh) break;
      is_fresh = has_ended;
      if (has_ended) {
        refresh(width_);
      } else if (++found_.iterations % iterations_per_refresh == 0) {
        refresh(size_);
      }
    }
    found_.vectors = S_;
    found_.values.resize(problem_.count);
    found_.advice =
        signs_[0] && signs_[1] ? "The preconditioner is indefinite: take another, such as jacobi"
        : found_.is_complete
            ? "The search found no new direction: loosen the tolerance, unless the preconditioner is singular"
            : "Allow more iterations, or take a stronger preconditioner";
    return std::move(found_);
  }

 private:
  static constexpr int iterations_per_refresh = 64;

  // A S is updated like S, so their rounding errors drift apart, and only a fresh one can show convergence. This
  // computes it anew for the first columns of the basis, and drops the others.
  void refresh(Index size) {
    size_ = space_.orthonormalize(S_.columns(0, 0), S_.columns(0, size));
    if (size_ < width_) fail("eigs", "the mass matrix is not positive definite: it is singular to working precision");
    space_.multiply(problem_.A, S_.columns(0, size_), AS_.columns(0, size_));
    H_ = space_.without_inner_product().dot(S_.columns(0, size_), AS_.columns(0, size_));
  }

  // Replaces the basis by the new X and P. The change of an active vector is its part outside the old X.
  void rayleigh_ritz(const std::vector<Index>& active) {
    const RitzPairs<T> ritz = ritz_pairs("eigs", H_, problem_.end, space_.ranks);
    found_.values.assign(ritz.values.begin(), ritz.values.begin() + width_);

    // P is found in the coordinates of the other Ritz vectors, where it is orthogonal to X and S^H A S is diagonal.
    const Index others = size_ - width_;
    HostMatrix<T> changes{others, static_cast<Index>(active.size())};
    Index count = 0;
    for (const Index j : active) {
      for (Index k = 0; k < others; ++k) {
        changes(k, count) = T{};
        for (Index i = 0; i < width_; ++i)
          changes(k, count) += conjugate(ritz.vectors(i, width_ + k)) * ritz.vectors(i, j);
      }
      if (append_orthonormal(changes, count)) ++count;
    }

    HostMatrix<T> Q{size_, width_ + count}, H{width_ + count, width_ + count};
    std::copy_n(ritz.vectors.elements.begin(), size_ * width_, Q.elements.begin());
    for (Index j = 0; j < width_; ++j) H(j, j) = convert<T>(ritz.values[j]);
    for (Index j = 0; j < count; ++j) {
      for (Index k = 0; k < others; ++k) {
        for (Index i = 0; i < size_; ++i) Q(i, width_ + j) += ritz.vectors(i, width_ + k) * changes(k, j);
        for (Index i = 0; i <= j; ++i)
          H(width_ + i, width_ + j) += ritz.values[width_ + k] * (conjugate(changes(k, i)) * changes(k, j));
      }
    }
    for (const Strided<T>& basis : {S_, AS_}) space_.rotate(basis.columns(0, size_), std::as_const(Q).all());
    H_ = H;
    size_ = width_ + count;
  }

  // Makes a column orthonormal to those before it, by Gram-Schmidt twice. Returns false if it depends on them.
  static bool append_orthonormal(HostMatrix<T>& Y, Index column) {
    const auto normalize = [&] {
      Squares<R> squares{};
      for (Index k = 0; k < Y.rows; ++k) squares.add(Y(k, column), Y(k, column));
      const R length = squares.root();
      for (Index k = 0; k < Y.rows && length > 0; ++k) Y(k, column) = Y(k, column) / length;
      return length;
    };
    R length = normalize();
    for (int pass = 0; pass < 2; ++pass) {
      for (Index j = 0; j < column; ++j) {
        T dot{};
        for (Index k = 0; k < Y.rows; ++k) dot += conjugate(Y(k, j)) * Y(k, column);
        for (Index k = 0; k < Y.rows; ++k) Y(k, column) = Y(k, column) - dot * Y(k, j);
      }
      length = normalize();
    }
    return length > R(0.5);
  }

  // Returns the columns of X that have not converged, and leaves all residuals after the last column of A S.
  std::vector<Index> find_active() const {
    const auto shares =
        problem_.residuals(S_.columns(0, width_), AS_.columns(0, width_), AS_.columns(size_, width_), found_.values)
            .second;
    std::vector<Index> active;
    for (Index j = 0; j < width_; ++j) {
      // The margin is for the rounding errors of the final test, which multiplies by the user's own matrix.
      if (!(shares[j] <= R(0.9))) active.push_back(j);
    }
    return active;
  }

  // Notes the signs of r^H M r, to explain a failure.
  void watch_preconditioner(const Strided<T>& residuals, const Strided<T>& W) {
    HostMatrix<T> dots{W.cols, 1};
    ReductionSteps<Exec, T>::column_dots(space_.exec, {residuals.as_const(), nullptr, space_.ranks}, W.as_const(),
                                         space_.host_operand(dots.all()));
    for (Index j = 0; j < W.cols; ++j) {
      if (!is_finite(dots(j)) && !is_finite(space_.without_inner_product().norm(W.columns(j, 1))))
        fail("eigs", "the preconditioner has given Inf or NaN");
      if (real_part(dots(j)) != 0) signs_[real_part(dots(j)) > 0 ? 1 : 0] = true;
    }
  }

  // Adds W to the basis. Returns false if that has nothing new.
  bool extend(const std::vector<Index>& active) {
    const auto count = static_cast<Index>(active.size());
    for (Index j = 0; j < count; ++j) {
      if (active[j] != j) space_.copy(AS_.columns(size_ + active[j], 1), AS_.columns(size_ + j, 1));
    }
    space_.multiply(preconditioner_, AS_.columns(size_, count), S_.columns(size_, count));
    watch_preconditioner(AS_.columns(size_, count), S_.columns(size_, count));
    const Index rank = space_.orthonormalize(S_.columns(0, size_), S_.columns(size_, count)), size = size_ + rank;
    if (rank == 0) return false;
    space_.multiply(problem_.A, S_.columns(size_, rank), AS_.columns(size_, rank));
    const HostMatrix<T> columns = space_.without_inner_product().dot(S_.columns(0, size), AS_.columns(size_, rank));
    HostMatrix<T> H{size, size};
    copy_on_host(std::as_const(H_).all(), H.all().block(0, 0, size_, size_));
    copy_on_host(columns.all(), H.all().columns(size_, rank));
    H_ = H;
    size_ = size;
    return true;
  }

  const EigenProblem<Exec, T>& problem_;
  const VectorSpace<Exec, T>& space_;
  const AnyOperator<T>& preconditioner_;
  Index width_;  // of X
  FoundPairs<T> found_;
  Strided<T> S_;
  Strided<T> AS_;
  Index size_ = 0;   // the columns of the basis
  HostMatrix<T> H_;  // the upper triangle of S^H A S
  bool signs_[2] = {};
};

}  // namespace Lamina::Impl
