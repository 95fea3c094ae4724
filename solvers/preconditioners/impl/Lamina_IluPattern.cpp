#include "solvers/preconditioners/impl/Lamina_IluPattern.hpp"

#include <numeric>
#include <queue>
#include <utility>

namespace Lamina::Impl {

IluPattern ilu_pattern(const CsrLayout& A, int fill_level) {
  constexpr Index absent = -1;
  IluPattern result{{0}, {}, {}};
  std::vector<int> entry_levels;
  // Growing by copies would touch twice the pages, which is much of the time for a large matrix.
  result.row_map.reserve(A.rows + 1);
  result.diagonal.reserve(A.rows);
  result.columns.reserve(A.nnz + A.rows);
  entry_levels.reserve(A.nnz + A.rows);
  std::vector<Index> level_in_row(A.rows, absent);
  // Fill lies to the right of the entry that causes it, so the columns leave this queue in their order.
  std::priority_queue<Index, std::vector<Index>, std::greater<>> waiting;
  const auto offer = [&](Index column, Index level) {
    if (level_in_row[column] == absent) waiting.push(column);
    if (level_in_row[column] == absent || level < level_in_row[column]) level_in_row[column] = level;
  };
  for (Index row = 0; row < A.rows; ++row) {
    for (Index entry = A.row_map[row]; entry < A.row_map[row + 1]; ++entry) offer(A.columns[entry], 0);
    offer(row, 0);
    while (!waiting.empty()) {
      const Index column = waiting.top(), level = std::exchange(level_in_row[column], absent);
      waiting.pop();
      if (column == row) result.diagonal.push_back(static_cast<Index>(result.columns.size()));
      result.columns.push_back(column);
      entry_levels.push_back(static_cast<int>(level));
      if (column >= row || level >= fill_level) continue;
      for (Index upper = result.diagonal[column] + 1; upper < result.row_map[column + 1]; ++upper) {
        const Index fill = level + entry_levels[upper] + 1;
        if (fill <= fill_level) offer(result.columns[upper], fill);
      }
    }
    result.row_map.push_back(static_cast<Index>(result.columns.size()));
  }
  return result;
}

RowLevels levels_of(const IluPattern& pattern, bool of_upper_triangle) {
  const auto rows = static_cast<Index>(pattern.diagonal.size());
  std::vector<Index> level(rows);
  RowLevels result{std::vector<Index>(rows), {0}};
  for (Index step = 0; step < rows; ++step) {
    const Index row = of_upper_triangle ? rows - 1 - step : step;
    const Index first = of_upper_triangle ? pattern.diagonal[row] + 1 : pattern.row_map[row];
    const Index last = of_upper_triangle ? pattern.row_map[row + 1] : pattern.diagonal[row];
    for (Index entry = first; entry < last; ++entry) level[row] = larger(level[row], level[pattern.columns[entry]] + 1);
    result.starts.resize(larger<std::size_t>(result.starts.size(), level[row] + 2));
    ++result.starts[level[row] + 1];
  }
  std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
  std::vector<Index> next = result.starts;
  for (Index row = 0; row < rows; ++row) result.rows[next[level[row]]++] = row;
  return result;
}

}  // namespace Lamina::Impl
