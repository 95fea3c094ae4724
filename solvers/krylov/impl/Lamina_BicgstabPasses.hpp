// The passes of BiCGStab, which is preconditioned on the right. No Kokkos header is included.
#pragma once

#include "solvers/krylov/impl/Lamina_Pass.hpp"

namespace Lamina::Impl {

template <class T>
struct BicgstabState : KrylovState<T> {
  T rho = convert<T>(1);  // shadow^H r, where the shadow is the first residual
  T alpha{};
  T beta{};
  T omega{};

  LAMINA_INLINE bool can_step() const { return this->running && is_finite(quotient(rho, this->dot)); }

  // Takes the sums of BicgstabSums.
  template <class Wide>
  LAMINA_INLINE void take_sums(const Wide* sums) {
    using R = Real<T>;
    const auto number = [&](int i) {
      return from_parts<T>(static_cast<R>(sums[i]), static_cast<R>(sums[is_complex<T> ? i + 3 : i]));
    };
    this->owes_update = false;
    if (!this->running) return;
    if (!is_finite(this->dot) || !is_finite(static_cast<R>(sums[1]))) return this->stop(Cause::not_finite);
    if (!can_step()) return this->stop(Cause::breakdown);
    alpha = quotient(rho, this->dot);
    omega = sums[1] == 0 ? T{} : number(2) / static_cast<R>(sums[1]);
    // The difference may cancel, and then says only that the length is small.
    const Wide squared_length = sums[0] - real_dot(omega, number(2));
    this->count_step(static_cast<double>(square_root(larger<Wide>(squared_length, machine_epsilon<R> * sums[0]))));
    const T next_rho = number(3) - omega * number(4);
    beta = quotient(next_rho, rho) * quotient(alpha, omega);
    rho = next_rho;
    if (this->running && (is_zero(next_rho) || !is_finite(beta))) this->stop(Cause::breakdown);
  }
};

// The first half of a step: s = r - alpha v in the place of r, and Ms = M s for a diagonal M.
template <class T>
struct BicgstabHalfStep : PassOf<T, BicgstabState<T>, 0> {
  static constexpr const char* label = "Lamina::bicgstab::half_step";

  T* r;
  T* Ms;
  const T* v;

  // It also computes alpha, so that the rows need not divide.
  LAMINA_INLINE static bool is_wanted(BicgstabState<T>& s) {
    s.alpha = quotient(s.rho, s.dot);
    return s.can_step();
  }

  LAMINA_INLINE PassTerms<Real<T>, 0> row(const BicgstabState<T>& s, Index at, const T& diagonal) const {
    const T next = r[at] - s.alpha * v[at];
    r[at] = next;
    Ms[at] = diagonal * next;
    return {};
  }
};

// All the sums of the second half, for t = A M s. The length of the new residual s - omega t, and its product with the
// shadow, follow from them, which saves a pass and a sum over the ranks.
template <class T>
struct BicgstabSums : PassOf<T, BicgstabState<T>, is_complex<T> ? 8 : 5> {
  static constexpr const char* label = "Lamina::bicgstab::sums";

  const T* s;
  const T* t;
  const T* shadow;

  LAMINA_INLINE static bool is_wanted(const BicgstabState<T>& state) { return state.can_step(); }

  LAMINA_INLINE PassTerms<Real<T>, 8> row(const BicgstabState<T>& /*state*/, Index at, const T& /*diagonal*/) const {
    const T ts = conjugate(t[at]) * s[at];
    const T shadow_s = conjugate(shadow[at]) * s[at], shadow_t = conjugate(shadow[at]) * t[at];
    return {{squared_magnitude(s[at]), squared_magnitude(t[at]), real_part(ts), real_part(shadow_s),
             real_part(shadow_t), imag_part(ts), imag_part(shadow_s), imag_part(shadow_t)}};
  }
};

// x += alpha M p + omega M s;  r = s - omega t;  p = r + beta (p - omega v). With a diagonal M, only M p is stored.
template <class T, bool IsDiagonal>
struct BicgstabAdvance : PassOf<T, BicgstabState<T>, 0> {
  static constexpr const char* label = "Lamina::bicgstab::advance";

  T* x;
  T* r;
  T* p;
  T* Mp;
  const T* Ms;
  const T* t;
  const T* v;

  LAMINA_INLINE static bool is_wanted(const BicgstabState<T>& s) { return s.owes_update; }

  LAMINA_INLINE PassTerms<Real<T>, 0> row(const BicgstabState<T>& s, Index at, const T& diagonal) const {
    const T next_x = x[at] + (s.alpha * Mp[at] + s.omega * (IsDiagonal ? diagonal * r[at] : Ms[at]));
    const T next_r = r[at] - s.omega * t[at];
    const T update = next_r - (s.beta * s.omega) * v[at];
    if constexpr (IsDiagonal) {
      Mp[at] = diagonal * update + s.beta * Mp[at];
    } else {
      p[at] = update + s.beta * p[at];
    }
    x[at] = next_x;
    r[at] = next_r;
    return {};
  }
};

}  // namespace Lamina::Impl
