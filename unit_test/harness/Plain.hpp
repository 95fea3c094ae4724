// The plain reference. Test values are small integers, so that every precision and order of summation gives the
// same result, and results are compared exactly.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "core/Lamina_Op.hpp"

namespace Testing {

using Index = std::int64_t;
using Number = std::complex<double>;
using Numbers = std::vector<Number>;
using Random = std::mt19937_64;

struct Dense {
  Index rows = 0;
  Index cols = 0;
  Numbers values;

  Dense(Index row_count, Index col_count, Number fill = 0)
      : rows(row_count), cols(col_count), values(rows * cols, fill) {}
  Number& operator()(Index i, Index j = 0) { return values[j * rows + i]; }
  Number operator()(Index i, Index j = 0) const { return values[j * rows + i]; }
};

// Rows may be unsorted, with repeats.
struct Sparse {
  std::string name;
  Index rows = 0;
  Index cols = 0;
  std::vector<Index> row_map{0};
  std::vector<Index> columns;
  Numbers values;

  Index nnz() const { return static_cast<Index>(columns.size()); }
  std::vector<Index> row_indices() const;
  void add_row(const std::vector<Index>& row);
};

Index uniform(Random& random, Index lowest, Index highest);
Numbers random_numbers(Random& random, Index count, bool complex);
Dense random_dense(Random& random, Index rows, Index cols, bool complex);

Sparse canonical(const Sparse& A);
Sparse transposed(const Sparse& A, Lamina::Op op);
Numbers diagonal_of(const Sparse& A);
Dense product(Lamina::Op op, Number alpha, const Sparse& A, const Dense& x, Number beta, const Dense& y);

testing::AssertionResult same(const Numbers& got, const Numbers& expected);
testing::AssertionResult same(const Sparse& got, const Sparse& expected);

// Whether the call throws a Lamina::Error whose message holds `words`.
testing::AssertionResult throws(const std::function<void()>& call, const std::string& words);

// A check that nothing happened proves nothing where it could not have been seen. So it comes after a control, which
// makes the thing happen and returns an AssertionResult. If that fails, the test is skipped with its message.
#define LAMINA_SKIP_UNLESS(control)                                \
  do {                                                             \
    const testing::AssertionResult lamina_control = (control);     \
    if (!lamina_control) GTEST_SKIP() << lamina_control.message(); \
  } while (false)

}  // namespace Testing
