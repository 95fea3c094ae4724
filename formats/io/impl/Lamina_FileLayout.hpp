// The facts about file formats that the readers and the writers share.
#pragma once

#include "formats/impl/Lamina_Layout.hpp"
#include "formats/io/Lamina_FileOptions.hpp"

namespace Lamina::Impl {

// Returns the name that a Matrix Market banner uses, or null for an invalid value.
inline const char* name_of(Field field) {
  switch (field) {
    case Field::automatic: return "automatic";
    case Field::real: return "real";
    case Field::integer: return "integer";
    case Field::complex: return "complex";
    case Field::pattern: return "pattern";
  }
  return nullptr;
}

inline constexpr Index petsc_vector_id = 1211214;
inline constexpr Index petsc_matrix_id = 1211216;
inline constexpr Index petsc_dense_mark = -1;  // in place of the number of entries

// The order in which a dense file (an "array" in Matrix Market) lists its values.
struct ArrayOrder {
  Index rows;
  Index cols;
  Symmetry symmetry;
  bool by_rows;  // only without a symmetry

  struct Position {
    Index row;
    Index column;
  };

  bool is_too_large() const { return cols > 0 && rows > INT64_MAX / 32 / cols; }

  Index first_row(Index column) const {
    if (symmetry == Symmetry::general) return 0;
    return symmetry == Symmetry::skew_symmetric ? column + 1 : column;
  }

  Index count_before(Index column) const {
    if (symmetry == Symmetry::general) return column * rows;
    return column * (rows - first_row(0)) - column * (column - 1) / 2;
  }

  Index count() const { return count_before(cols); }

  Position position(Index number) const {
    if (by_rows) return {number / cols, number % cols};
    const Index column = first_where(0, cols, [&](Index c) { return count_before(c + 1) > number; });
    return {first_row(column) + number - count_before(column), column};
  }

  void advance(Position& at) const {
    if (by_rows) {
      if (++at.column == cols) at = {at.row + 1, 0};
    } else if (++at.row == rows) {
      at.row = first_row(++at.column);
    }
  }
};

inline constexpr std::uint64_t mantissa_bits = (std::uint64_t{1} << 52) - 1;
inline constexpr std::uint64_t quiet_nan_bit = std::uint64_t{1} << 51;

// Readers and writers hold floats as doubles. These convert exactly, where a cast would change a signalling NaN.
inline double widened(float value) {
  if (!std::isnan(value)) return value;
  const std::uint64_t bits = same_bits<std::uint32_t>(value);
  return same_bits<double>((bits >> 31 << 63) | (std::uint64_t{0x7ff} << 52) | ((bits << 29) & mantissa_bits));
}

inline float narrowed(double value) {
  const auto bits = same_bits<std::uint64_t>(value);
  const std::uint64_t payload = (bits & mantissa_bits) >> 29;
  if (!std::isnan(value) || payload == 0) return static_cast<float>(value);
  return same_bits<float>(static_cast<std::uint32_t>((bits >> 63 << 31) | 0x7f800000 | payload));
}

}  // namespace Lamina::Impl
