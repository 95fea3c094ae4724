// Matrix Market files, to and from host arrays.
#pragma once

#include <filesystem>
#include <vector>

#include "Lamina_CsrLayout.hpp"

namespace Lamina {

/// What the values of a Matrix Market file are.
enum class Field {
  automatic,  ///< real or complex, as the matrix is
  real,
  integer,
  complex,
  pattern  ///< no values; each entry reads as 1
};

/// Options of write_matrix. A matrix that the field or the symmetry cannot hold exactly is refused, except that
/// Field::pattern drops the values.
struct WriteOptions {
  Field field = Field::automatic;
  Symmetry symmetry = Symmetry::general;  ///< anything else writes the lower triangle only
  bool array = false;                     ///< every position, column by column, in place of coordinates
};

namespace Impl {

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

// The first row of a column that a file of this symmetry lists.
inline Index first_listed_row(Symmetry symmetry, Index column) {
  if (symmetry == Symmetry::general) return 0;
  return symmetry == Symmetry::skew_symmetric ? column + 1 : column;
}

// With both triangles of a symmetric file; indices count from 0.
template <class Scalar>
struct Triplets {
  Index rows = 0;
  Index cols = 0;
  std::vector<Index> row_indices;
  std::vector<Index> columns;
  std::vector<Scalar> values;
};

template <class Scalar>
Triplets<Scalar> read_market(const std::filesystem::path& path, Index largest_extent);

// The pattern must be canonical, and in host memory.
template <class Scalar>
void write_market(const std::filesystem::path& path, const CsrLayout& csr, const Scalar* values,
                  const WriteOptions& options);

}  // namespace Impl
}  // namespace Lamina
