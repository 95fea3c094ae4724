// The pattern of an incomplete factorisation, and the order in which its rows can be worked on. One thread of the host
// finds them. No Kokkos header is included.
#pragma once

#include <vector>

#include "formats/csr/impl/Lamina_CsrLayout.hpp"

namespace Lamina::Impl {

// The rows of a triangle in levels. Those of one level depend only on earlier levels.
struct RowLevels {
  std::vector<Index> rows;
  std::vector<Index> starts;  // of each level in `rows`, and then the end
};

// L and U together, in sorted rows that all have a diagonal entry.
struct IluPattern {
  std::vector<Index> row_map;
  std::vector<Index> columns;
  std::vector<Index> diagonal;  // the entry of each row
};

// A has sorted rows, in host memory. An entry of A has the level 0, and a product of entries with the levels a and b
// gives fill of the level a + b + 1.
IluPattern ilu_pattern(const CsrLayout& A, int fill_level);

RowLevels levels_of(const IluPattern& pattern, bool of_upper_triangle);

}  // namespace Lamina::Impl
