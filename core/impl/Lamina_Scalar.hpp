// The arithmetic of all kernels.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "core/impl/Lamina_Macros.hpp"

namespace Lamina::Impl {

// Kernels see Kokkos::complex as this type, which needs no Kokkos header and only its parts' alignment.
template <class R>
struct __attribute__((may_alias)) Complex {
  R re;
  R im;
};

template <class T>
struct ScalarTraits {
  using Real = T;
  using Single = std::conditional_t<std::is_same_v<T, double>, float, T>;
};

template <class R>
struct ScalarTraits<Complex<R>> {
  using Real = R;
  using Single = Complex<typename ScalarTraits<R>::Single>;
};

template <class T>
using Real = typename ScalarTraits<T>::Real;

// What float storage keeps of a T.
template <class T>
using Single = typename ScalarTraits<T>::Single;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

template <class T>
inline constexpr bool is_compiled_scalar = std::is_same_v<Real<T>, float> || std::is_same_v<Real<T>, double>;

template <class T>
LAMINA_INLINE Real<T> real_part(const T& a) {
  if constexpr (is_complex<T>) {
    return a.re;
  } else {
    return a;
  }
}

template <class T>
LAMINA_INLINE Real<T> imag_part([[maybe_unused]] const T& a) {
  if constexpr (is_complex<T>) {
    return a.im;
  } else {
    return T{};
  }
}

template <class T>
LAMINA_INLINE T from_parts(Real<T> re, [[maybe_unused]] Real<T> im) {
  if constexpr (is_complex<T>) {
    return {re, im};
  } else {
    return re;
  }
}

template <class To, class From>
LAMINA_INLINE To convert(const From& a) {
  return from_parts<To>(static_cast<Real<To>>(real_part(a)), static_cast<Real<To>>(imag_part(a)));
}

template <class T>
LAMINA_INLINE T conjugate(const T& a) {
  return from_parts<T>(real_part(a), -imag_part(a));
}

template <class T>
LAMINA_INLINE T conjugate_if(bool condition, const T& a) {
  return condition ? conjugate(a) : a;
}

template <class T>
LAMINA_INLINE bool is_zero(const T& a) {
  return real_part(a) == Real<T>{} && imag_part(a) == Real<T>{};
}

// Equality for checks of symmetry, under which a NaN mirrors a NaN.
template <class T>
LAMINA_INLINE bool same_value(const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    return same_value(a.re, b.re) && same_value(a.im, b.im);
  } else {
    return a == b || (a != a && b != b);  // NOLINT(misc-redundant-expression)
  }
}

template <class R>
LAMINA_INLINE Complex<R> operator+(const Complex<R>& a, const Complex<R>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class R>
LAMINA_INLINE Complex<R>& operator+=(Complex<R>& a, const Complex<R>& b) {
  return a = a + b;
}

template <class R>
LAMINA_INLINE Complex<R> operator*(const Complex<R>& a, const Complex<R>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class R>
LAMINA_INLINE Complex<R> operator*(R a, const Complex<R>& b) {
  return {a * b.re, a * b.im};
}

template <class R>
LAMINA_INLINE Complex<R> operator-(const Complex<R>& a) {
  return {-a.re, -a.im};
}

template <class R>
LAMINA_INLINE Complex<R> operator-(const Complex<R>& a, const Complex<R>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class R>
LAMINA_INLINE Complex<R> operator/(const Complex<R>& a, R b) {
  return {a.re / b, a.im / b};
}

template <class T>
LAMINA_INLINE Real<T> squared_magnitude(const T& a) {
  return real_part(conjugate(a) * a);
}

// By value: copied straight from a GPU's global memory, the bits would come a byte at a time.
template <class To, class From>
LAMINA_INLINE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

// Returns zero for an infinity, more for a NaN, and less for a finite number. It looks at the bits, because under a
// user's fast arithmetic a compiler may take every number for finite, in spite of any pragma.
template <class R>
LAMINA_INLINE std::int64_t beyond_infinity(const R& a) {
#if defined(__clang__) && __FINITE_MATH_ONLY__
  const volatile R number = a;  // from version 17, clang sees through the bits too, but not through memory
#else
  const R number = a;
#endif
  if constexpr (std::is_same_v<R, float>) {
    return (same_bits<std::int32_t, R>(number) & INT32_MAX) - 0x7f800000;
  } else if constexpr (std::is_same_v<R, double>) {
    return (same_bits<std::int64_t, R>(number) & INT64_MAX) - 0x7ff0000000000000;
  } else {
    return number * 0 == 0 ? -1 : beyond_infinity(static_cast<double>(number));
  }
}

template <class R>
LAMINA_INLINE bool is_nan(const R& a) {
  return beyond_infinity(a) > 0;
}

template <class T>
LAMINA_INLINE bool is_finite(const T& a) {
  return beyond_infinity(real_part(a)) < 0 && beyond_infinity(imag_part(a)) < 0;
}

// A constant, because under fast arithmetic a compiler may assume that no function returns NaN.
template <class R>
inline constexpr R quiet_nan = std::numeric_limits<R>::quiet_NaN();

// Device code cannot call the function.
template <class R>
inline constexpr R machine_epsilon = std::numeric_limits<R>::epsilon();

// The argument of a function of <cmath>. A GPU's compiler has none for long double, and would warn of that even in code
// that runs only on the host.
#ifdef LAMINA_COMPILING_FOR_DEVICE
template <class R>
using MathArgument = std::conditional_t<std::is_same_v<R, long double>, double, R>;
#else
template <class R>
using MathArgument = R;
#endif

template <class R>
LAMINA_INLINE R square_root(R a) {
  return std::sqrt(MathArgument<R>(a));
}

template <class R>
LAMINA_INLINE R logarithm(R a) {
  return std::log(MathArgument<R>(a));
}

// Free of overflow. A NaN in either part gives NaN, which hypot alone would hide behind an infinity.
template <class T>
LAMINA_INLINE Real<T> magnitude(const T& a) {
  if constexpr (is_complex<T>) {
    const MathArgument<Real<T>> re = a.re, im = a.im;
    return is_finite(a) ? std::hypot(re, im) : std::fabs(re) + std::fabs(im);
  } else {
    return std::fabs(MathArgument<T>(a));
  }
}

// a / b, without the overflow of |b|^2.
template <class T>
LAMINA_INLINE T quotient(const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    const Real<T> size = magnitude(b);
    return (a * conjugate(b / size)) / size;
  } else {
    return a / b;
  }
}

// A real factor scales the parts one by one, so that an infinite part does not turn the other into NaN.
template <class V>
LAMINA_INLINE V scaled(const V& factor, const V& a) {
  if constexpr (is_complex<V>) {
    if (factor.im == Real<V>{}) return factor.re * a;
  }
  return factor * a;
}

// In the precision of x.
template <class A, class V>
LAMINA_INLINE V times(const A& a, const V& x) {
  return convert<std::conditional_t<is_complex<A>, V, Real<V>>>(a) * x;
}

// Padding is stored as zero, so a zero must mask Inf and NaN in x.
template <class A, class V>
LAMINA_INLINE V masked_product(const A& a, const V& x) {
  return times(a, is_zero(a) ? V{} : x);
}

// sum += a x
template <class A, class V>
LAMINA_INLINE void multiply_add(V& sum, const A& a, const V& x) {
  sum += masked_product(a, x);
}

// The real numbers that a scalar is made of, or a struct of sums that names its Number type. Reductions across threads
// add them one by one.
template <class T, class = void>
struct NumbersOf {
  using Number = Real<T>;
  Number of[is_complex<T> ? 2 : 1];
};
template <class T>
struct NumbersOf<T, std::void_t<typename T::Number>> {
  using Number = typename T::Number;
  Number of[sizeof(T) / sizeof(Number)];
};

}  // namespace Lamina::Impl
