// The passes of MINRES. No Kokkos header is included.
//
// The Lanczos vectors v are stored as they come, with the length beta in the norm of M, and z is M v. The method itself
// knows the residual only in that norm. So it also updates r, whose 2-norm is what the tolerance is for.
#pragma once

#include "solvers/krylov/impl/Lamina_Pass.hpp"

namespace Lamina::Impl {

template <class T>
struct MinresState : KrylovState<T> {
  using R = Real<T>;

  R beta = 0;  // zero before the first step
  R old_beta = 0;

  // The QR factorisation of the tridiagonal matrix: its last reflection, and what that has left for the next column.
  R cosine = -1;
  R sine = 0;
  R next_upper = 0;
  R next_second_upper = 0;
  R right_side = 0;
  R largest_pivot = 0;

  // w = z_weight z + w_weight w + old_w_weight old_w;  x += x_weight w;  r = r_weight r + v_weight v
  R z_weight = 0, w_weight = 0, old_w_weight = 0, x_weight = 0, r_weight = 1, v_weight = 0;

  LAMINA_INLINE R alpha() const { return real_part(this->dot) / beta / beta; }

  // Takes v^H M v, |v|^2, r^H v and |r|^2 for a new Lanczos vector v.
  template <class Wide>
  LAMINA_INLINE void take_sums(const Wide* sums) {
    this->owes_update = false;
    if (!this->running) return;
    if (!is_finite(static_cast<R>(sums[0] + sums[1]))) return this->stop(Cause::not_finite);
    if (sums[0] < 0) return this->stop(Cause::indefinite);
    const auto next_beta = static_cast<R>(square_root(sums[0]));
    if (beta == 0) {
      this->owes_update = true;
      right_side = next_beta;
    } else if (add_column(next_beta)) {
      const Wide a = r_weight, b = v_weight;
      this->count_step(
          static_cast<double>(square_root(magnitude(a * a * sums[3] + 2 * a * b * sums[2] + b * (b * sums[1])))));
    }
    if (this->running && next_beta == 0) this->stop(Cause::breakdown);
    old_beta = beta;
    beta = next_beta;
  }

 private:
  // Returns false if the tridiagonal matrix has become singular.
  LAMINA_INLINE bool add_column(R next_beta) {
    const R upper = cosine * next_upper + sine * alpha(), unreduced = sine * next_upper - cosine * alpha();
    const R pivot = magnitude(Complex<R>{unreduced, next_beta});
    largest_pivot = larger(largest_pivot, pivot);
    // This is |A r| / |r|. If it vanishes, x solves a singular system in the least squares, and would now diverge.
    if (magnitude(Complex<R>{unreduced, cosine * next_beta}) <= (R(3e-8) + machine_epsilon<R>)*largest_pivot) {
      this->stop(Cause::breakdown);
      return false;
    }
    z_weight = 1 / (beta * pivot);
    w_weight = -upper / pivot;
    old_w_weight = -next_second_upper / pivot;
    next_second_upper = sine * next_beta;
    next_upper = -cosine * next_beta;
    cosine = unreduced / pivot;
    sine = next_beta / pivot;
    x_weight = cosine * right_side;
    right_side *= sine;
    r_weight = sine * sine;
    v_weight = -x_weight / pivot;
    return true;
  }
};

template <class T>
LAMINA_INLINE PassTerms<Real<T>, 4> minres_terms(const T& v, const T& preconditioned, const T& r) {
  return {{real_dot(v, preconditioned), squared_magnitude(v), real_dot(r, v), squared_magnitude(r)}};
}

// Overwrites old_v with the next Lanczos vector, from q = A z. With a diagonal preconditioner it also measures that.
template <class T, bool Measures>
struct MinresLanczos : PassOf<T, MinresState<T>, Measures ? 4 : 0> {
  static constexpr const char* label = "Lamina::minres::lanczos";

  T* old_v;
  const T* v;
  const T* q;
  const T* r;

  LAMINA_INLINE static bool is_wanted(const MinresState<T>& s) { return s.running; }

  LAMINA_INLINE PassTerms<Real<T>, 4> row(const MinresState<T>& s, Index at, const T& diagonal) const {
    const Real<T> old_weight = s.beta / (s.old_beta == 0 ? s.beta : s.old_beta);  // old_v is zero at first
    const T next = (1 / s.beta) * q[at] - (s.alpha() / s.beta) * v[at] - old_weight * old_v[at];
    const auto terms = minres_terms(next, diagonal * next, r[at]);
    old_v[at] = next;
    return terms;
  }
};

// Measures the new Lanczos vector v, where M v is the diagonal times `applied`.
template <class T>
struct MinresMeasure : PassOf<T, MinresState<T>, 4> {
  static constexpr const char* label = "Lamina::minres::measure";

  const T* v;
  const T* applied;
  const T* r;

  LAMINA_INLINE static bool is_wanted(const MinresState<T>& s) { return s.running; }

  LAMINA_INLINE PassTerms<Real<T>, 4> row(const MinresState<T>& /*s*/, Index at, const T& diagonal) const {
    return minres_terms(v[at], diagonal * applied[at], r[at]);
  }
};

// Overwrites old_w with the next direction, moves x and r along, and sets z = M v for the new Lanczos vector v.
template <class T>
struct MinresAdvance : PassOf<T, MinresState<T>, 0> {
  static constexpr const char* label = "Lamina::minres::advance";

  T* x;
  T* r;
  T* z;
  T* old_w;
  const T* w;
  const T* v;
  const T* applied;

  LAMINA_INLINE static bool is_wanted(const MinresState<T>& s) { return s.owes_update; }

  LAMINA_INLINE PassTerms<Real<T>, 0> row(const MinresState<T>& s, Index at, const T& diagonal) const {
    const T next_w = s.z_weight * z[at] + s.w_weight * w[at] + s.old_w_weight * old_w[at];
    const T next_x = x[at] + s.x_weight * next_w;
    const T next_r = s.r_weight * r[at] + s.v_weight * v[at];
    z[at] = diagonal * applied[at];
    old_w[at] = next_w;
    x[at] = next_x;
    r[at] = next_r;
    return {};
  }
};

}  // namespace Lamina::Impl
