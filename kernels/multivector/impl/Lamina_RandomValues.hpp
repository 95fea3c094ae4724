// Random elements that depend only on a seed, a row and a column. Every back end gives the same bits, because only
// correctly rounded operations are used, in forms that leave a compiler nothing to fuse.
#pragma once

#include "core/impl/Lamina_Hash.hpp"
#include "core/impl/Lamina_Indices.hpp"
#include "core/impl/Lamina_Scalar.hpp"

namespace Lamina::Impl {

enum class Distribution { uniform, normal };

// Returns a uniform number in [-1, 1).
template <class R>
LAMINA_INLINE R uniform_from(std::uint64_t bits) {
  constexpr int digits = sizeof(R) == 4 ? 24 : 53;
  constexpr Index half = Index{1} << (digits - 1);
  return static_cast<R>(static_cast<Index>(bits >> (64 - digits)) - half) / static_cast<R>(half);
}

// -log(u), for a uniform u in (0, 1]. With u = m 2^e and s = (m - 1) / (m + 1), log(m) is 2 (s + s^3 / 3 + ...).
LAMINA_INLINE double exponential_from(std::uint64_t bits) {
  constexpr std::uint64_t root_of_half = 0x3fe6a09e667f3bcd;
  constexpr double log_of_two = 0x1.62e42fefa39efp-1;
  const auto whole = same_bits<std::uint64_t>(static_cast<double>((bits >> 11) + 1));
  const std::uint64_t exponent = (whole - root_of_half) >> 52;
  const auto m = same_bits<double>(whole - (exponent << 52));  // between the roots of a half and of two
  const double s = (m - 1) / (m + 1);
  double series = 0;
  LAMINA_UNROLL
  for (int power = 21; power >= 1; power -= 2) series = std::fma(series, s * s, 2.0 / power);
  return std::fma(static_cast<double>(53 - exponent), log_of_two, -s * series);
}

// The sine of a uniform angle between -pi / 2 and pi / 2, by Taylor's series.
LAMINA_INLINE double sine_from(std::uint64_t bits) {
  const double angle = uniform_from<double>(bits) * 0x1.921fb54442d18p0;
  double series = 1;
  LAMINA_UNROLL
  for (int power = 21; power >= 3; power -= 2)
    series = std::fma(series, angle * angle * (-1.0 / (power * (power - 1))), 1.0);
  return angle * series;
}

template <class T, Distribution Kind>
struct RandomValue {
  std::uint64_t seed;
  Index first_row;

  LAMINA_INLINE static Real<T> part(std::uint64_t bits) {
    if constexpr (Kind == Distribution::uniform) {
      return uniform_from<Real<T>>(bits);
    } else {
      // By Box and Muller's method. The two parts of a complex number share a variance of one.
      const double radius = std::sqrt((is_complex<T> ? 1 : 2) * exponential_from(hash_of(bits, 0)));
      return static_cast<Real<T>>(radius * sine_from(hash_of(bits, 1)));
    }
  }

  LAMINA_INLINE T operator()(Index row, Index column) const {
    const std::uint64_t key = hash_of(hash_of(seed, static_cast<int>(Kind)), column);
    const Index count = 2 * (first_row + row);
    return from_parts<T>(part(hash_of(key, count)), is_complex<T> ? part(hash_of(key, count + 1)) : 0);
  }
};

}  // namespace Lamina::Impl
