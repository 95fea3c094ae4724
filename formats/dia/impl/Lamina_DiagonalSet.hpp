#pragma once

#include "core/impl/Lamina_Arena.hpp"
#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

// The diagonals that hold an entry: a bit for each offset from `lowest` up.
struct DiagonalSet {
  Index count = 0;
  Index lowest = 0;
  Index words = 0;
  std::uint32_t* bits = nullptr;
  Index* count_before = nullptr;  // for each word
  Arena arrays;
};

// Stored values, padding included, for each entry. A single diagonal counts as full, however few its entries.
inline double dia_fill(const Shape& shape, Index diagonals) {
  return static_cast<double>(diagonals) * static_cast<double>(shape.rows) /
         static_cast<double>(larger<Index>(larger(shape.nnz, shape.rows), 1));
}

}  // namespace Lamina::Impl
