// The passes of conjugate gradients. No Kokkos header is included.
#pragma once

#include "solvers/krylov/impl/Lamina_Pass.hpp"

namespace Lamina::Impl {

template <class T>
struct CgState : KrylovState<T> {
  using R = Real<T>;

  R rho = 0;  // r^H M r; zero before the first step
  R alpha = 0;
  R beta = 0;

  LAMINA_INLINE R curvature() const { return real_part(this->dot); }  // p^H A p

  // A and M may also both be negative definite.
  LAMINA_INLINE bool has_sign_of_rho(R number) const { return rho > 0 ? number > 0 : number < 0; }
  LAMINA_INLINE bool can_step() const { return this->running && is_finite(this->dot) && has_sign_of_rho(curvature()); }

  // For a number that should have had the sign of rho.
  LAMINA_INLINE void stop_for(R number) {
    this->stop(!is_finite(number) ? Cause::not_finite : number == 0 ? Cause::breakdown : Cause::indefinite);
  }

  // Takes |r|^2 and r^H M r, of the first residual or after a step.
  template <class Wide>
  LAMINA_INLINE void take_sums(const Wide* sums) {
    const auto next_rho = static_cast<R>(sums[1]);
    this->owes_update = false;
    if (!this->running) return;
    if (rho == 0) {
      this->owes_update = true;
      rho = next_rho;
    } else if (can_step()) {
      alpha = rho / curvature();
      beta = next_rho / rho;
      this->count_step(static_cast<double>(square_root(sums[0])));
    } else {
      return is_finite(this->dot) ? stop_for(curvature()) : this->stop(Cause::not_finite);
    }
    if (this->running && !(is_finite(next_rho) && has_sign_of_rho(next_rho))) stop_for(next_rho);
    rho = next_rho;
  }
};

// r -= alpha q. With a diagonal preconditioner it also finds |r|^2 and r^H M r.
template <class T, bool Measures>
struct CgResidual : PassOf<T, CgState<T>, Measures ? 2 : 0> {
  static constexpr const char* label = "Lamina::cg::residual";

  T* r;
  const T* q;

  LAMINA_INLINE static bool is_wanted(const CgState<T>& s) { return s.can_step(); }

  LAMINA_INLINE PassTerms<Real<T>, 2> row(const CgState<T>& s, Index at, const T& diagonal) const {
    const T next = r[at] - (s.rho / s.curvature()) * q[at];
    r[at] = next;
    return {{squared_magnitude(next), real_dot(next, diagonal * next)}};
  }
};

// Finds |r|^2 and r^H M r, where M r is the diagonal times z.
template <class T>
struct CgMeasure : PassOf<T, CgState<T>, 2> {
  static constexpr const char* label = "Lamina::cg::measure";

  const T* r;
  const T* z;

  LAMINA_INLINE static bool is_wanted(const CgState<T>& s) { return s.running; }

  LAMINA_INLINE PassTerms<Real<T>, 2> row(const CgState<T>& /*s*/, Index at, const T& diagonal) const {
    return {{squared_magnitude(r[at]), real_dot(r[at], diagonal * z[at])}};
  }
};

// x += alpha p;  p = M r + beta p
template <class T>
struct CgAdvance : PassOf<T, CgState<T>, 0> {
  static constexpr const char* label = "Lamina::cg::advance";

  T* x;
  T* p;
  const T* z;

  LAMINA_INLINE static bool is_wanted(const CgState<T>& s) { return s.owes_update; }

  LAMINA_INLINE PassTerms<Real<T>, 0> row(const CgState<T>& s, Index at, const T& diagonal) const {
    const T next_x = x[at] + s.alpha * p[at];
    const T next_p = diagonal * z[at] + s.beta * p[at];
    x[at] = next_x;
    p[at] = next_p;
    return {};
  }
};

}  // namespace Lamina::Impl
