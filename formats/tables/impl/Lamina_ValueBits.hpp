// Tables compare values by their bits, so that they keep the sign of a zero and can hold a NaN.
#pragma once

#include "core/impl/Lamina_Scalar.hpp"

namespace Lamina::Impl {

struct ValueBits {
  std::uint64_t re = 0;
  std::uint64_t im = 0;

  LAMINA_INLINE bool operator==(const ValueBits& other) const { return re == other.re && im == other.im; }
  LAMINA_INLINE bool operator<(const ValueBits& other) const { return re != other.re ? re < other.re : im < other.im; }
};

template <class T>
LAMINA_INLINE ValueBits bits_of(const T& value) {
  using Word = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
  return {same_bits<Word>(real_part(value)), same_bits<Word>(imag_part(value))};
}

}  // namespace Lamina::Impl
