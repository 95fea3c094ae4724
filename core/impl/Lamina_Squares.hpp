#pragma once

#include "core/impl/Lamina_Scalar.hpp"

namespace Lamina::Impl {

// A squared length, safe from overflow and underflow: Blue's three sums of tiny, ordinary and huge terms, each in a
// scale of its own. Partial sums add bin by bin.
template <class R>
struct Squares {
  using Wide = std::common_type_t<R, double>;
  using Number = Wide;
  enum Bin { tiny, ordinary, huge, bin_count };

  Wide bins[bin_count];

  // Adds the real part of conj(a) b.
  template <class T>
  LAMINA_INLINE void add(const T& a, const T& b) {
    add_real(real_part(a), real_part(b));
    if constexpr (is_complex<T>) add_real(a.im, b.im);
  }

  LAMINA_INLINE Squares& operator+=(const Squares& other) {
    for (int bin = 0; bin < bin_count; ++bin) bins[bin] += other.bins[bin];
    return *this;
  }

  // A factor below one brings a length that is too large for R into its range.
  LAMINA_INLINE R root(double factor = 1) const {
    if (bins[huge] != 0)
      return static_cast<R>(square_root(bins[huge] + bins[ordinary] * down * down) * (factor / down));
    if (magnitude(bins[ordinary]) < 0x1p-300)
      return static_cast<R>(square_root(bins[tiny] + bins[ordinary] * up * up) * (factor / up));
    return static_cast<R>(square_root(bins[ordinary]) * factor);
  }

 private:
  // With these, 2^63 terms of any size fit, and none is subnormal.
  static constexpr double largest = 0x1p960;
  static constexpr double smallest = 0x1p-960;
  static constexpr double down = 0x1p-545;
  static constexpr double up = 0x1p600;

  LAMINA_INLINE void add_real(Wide a, Wide b) {
    const Wide term = a * b;
    if (sizeof(R) < sizeof(double) || !(magnitude(term) > largest || magnitude(term) < smallest) || is_nan(term)) {
      bins[ordinary] += term;
    } else if (magnitude(term) > largest) {
      bins[huge] += (a * down) * (b * down);
    } else if (a != 0 && b != 0) {
      bins[tiny] += (a * up) * (b * up);
    }
  }
};

}  // namespace Lamina::Impl
