#include "Patterns.hpp"

#include <numeric>
#include <set>

namespace Testing {
namespace {

Sparse with_no_rows(const std::string& name, Index cols) { return {name, 0, cols, {0}, {}, {}}; }

Sparse named(const std::string& name, Sparse A) {
  A.name = name;
  return A;
}

std::vector<Index> counting(Index first, Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::vector<Index> shifted(std::vector<Index> numbers, Index shift) {
  for (Index& number : numbers) number += shift;
  return numbers;
}

std::vector<Index> distinct(Random& random, Index count, Index range) {
  std::set<Index> columns;
  while (static_cast<Index>(columns.size()) < count) columns.insert(uniform(random, 0, range - 1));
  return {columns.begin(), columns.end()};
}

std::vector<Index> runs_of_columns(Random& random, Index cols) {
  const Index run = uniform(random, 2, 40);
  std::vector<Index> row;
  for (const Index start : distinct(random, uniform(random, 1, 60), cols / run)) {
    for (Index k = 0; k < run; ++k) row.push_back(start * run + k);
  }
  return row;
}

void add_stretch(Random& random, Sparse& A, Index kind) {
  const Index edge = 65535 + uniform(random, -1, 2);
  const Index base = uniform(random, 0, 1) * uniform(random, 0, 5000);
  const std::vector<Index> shape = distinct(random, uniform(random, 1, 12), 300);
  const Index rows = kind == 6 ? 2 : uniform(random, 1, 80);
  const Index stray = uniform(random, 0, rows);
  for (Index r = 0; r < rows; ++r) {
    switch (kind) {
      case 0: A.add_row(shifted(shape, base + r)); break;
      case 1: A.add_row(shifted(shape, base + r / 3 * 3)); break;
      case 2: A.add_row({base + r, base + r + (r == stray ? edge : 65535), A.cols - 1}); break;
      case 3: A.add_row(shifted(shape, base + (r == stray ? edge : 0))); break;
      case 4: A.add_row(shifted(distinct(random, uniform(random, 0, 40), 2000), base)); break;
      case 5: A.add_row(distinct(random, uniform(random, 0, 9), A.cols)); break;
      default: A.add_row(runs_of_columns(random, A.cols));
    }
  }
}

}  // namespace

Sparse banded(Index rows, Index cols, const std::vector<Index>& offsets) {
  Sparse A = with_no_rows("banded " + std::to_string(rows) + " x " + std::to_string(cols), cols);
  for (Index row = 0; row < rows; ++row) A.add_row(shifted(offsets, row));
  return A;
}

Sparse scattered(Random& random, Index rows, Index cols, Index shortest, Index longest) {
  Sparse A = with_no_rows("scattered " + std::to_string(rows) + " x " + std::to_string(cols), cols);
  for (Index row = 0; row < rows; ++row) {
    std::vector<Index> columns(uniform(random, shortest, longest));
    for (Index& column : columns) column = uniform(random, 0, cols - 1);
    A.add_row(columns);
  }
  return A;
}

Sparse with_lengths(Random& random, Index cols, const std::vector<Index>& lengths) {
  Sparse A = with_no_rows("given lengths", cols);
  for (const Index length : lengths) A.add_row(distinct(random, length, cols));
  return A;
}

Sparse mixed_encodings(Random& random, int stretches) {
  Sparse A = with_no_rows("mixed encodings", 2 * 65536 + 5000);
  for (int stretch = 0; stretch < stretches; ++stretch) add_stretch(random, A, uniform(random, 0, 6));
  return A;
}

const std::vector<Sparse>& awkward_patterns() {
  static const std::vector<Sparse> patterns = [] {
    Random random(1);
    std::vector<Sparse> all{banded(0, 0, {}), banded(0, 5, {}), banded(5, 0, {}),
                            named("no entries", banded(70, 70, {})), banded(1, 1, {0})};
    for (const Index size : {31, 33, 64, 65, 255, 257}) all.push_back(banded(size, size, {-7, -1, 0, 1, 30}));
    all.push_back(banded(150, 20, {-140, -3, 0, 19}));
    all.push_back(banded(20, 150, {-19, 0, 2, 149}));
    all.push_back(named("more diagonals than a batch", banded(90, 90, counting(-35, 67))));
    all.push_back(named("unsorted and repeated columns", scattered(random, 129, 129, 0, 30)));
    std::vector<Index> gaps(300);
    gaps[70] = 3, gaps[71] = 40, gaps[200] = 1;
    all.push_back(named("empty rows and slices", with_lengths(random, 300, gaps)));
    all.push_back(named("rows longer than a chunk",
                        with_lengths(random, 5000, {2, 4500, 0, 127, 128, 129, 1023, 1024, 1025, 1, 513})));
    return all;
  }();
  return patterns;
}

}  // namespace Testing
