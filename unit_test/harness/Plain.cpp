#include "Plain.hpp"

#include "core/Lamina_Error.hpp"

#include <algorithm>
#include <map>

namespace Testing {
namespace {

using Entries = std::map<std::pair<Index, Index>, Number>;

Sparse from_entries(const std::string& name, Index rows, Index cols, const Entries& entries) {
  Sparse A{name, rows, cols, std::vector<Index>(rows + 1), {}, {}};
  for (const auto& [place, value] : entries) {
    ++A.row_map[place.first + 1];
    A.columns.push_back(place.second);
    A.values.push_back(value);
  }
  for (Index row = 0; row < rows; ++row) A.row_map[row + 1] += A.row_map[row];
  return A;
}

}  // namespace

std::vector<Index> Sparse::row_indices() const {
  std::vector<Index> indices;
  for (Index row = 0; row < rows; ++row) indices.resize(row_map[row + 1], row);
  return indices;
}

void Sparse::add_row(const std::vector<Index>& row) {
  for (const Index column : row) {
    if (column >= 0 && column < cols) columns.push_back(column);
  }
  row_map.push_back(nnz());
  values.resize(columns.size(), 1);
  ++rows;
}

Index uniform(Random& random, Index lowest, Index highest) {
  return lowest + static_cast<Index>(random() % (highest - lowest + 1));
}

Numbers random_numbers(Random& random, Index count, bool complex) {
  Numbers numbers(count);
  for (Number& number : numbers) {
    number.real(static_cast<double>(uniform(random, -3, 3)));
    if (complex) number.imag(static_cast<double>(uniform(random, -3, 3)));
  }
  return numbers;
}

Dense random_dense(Random& random, Index rows, Index cols, bool complex) {
  Dense dense(rows, cols);
  dense.values = random_numbers(random, rows * cols, complex);
  return dense;
}

Sparse canonical(const Sparse& A) { return transposed(A, Lamina::Op::none); }

Sparse transposed(const Sparse& A, Lamina::Op op) {
  const bool keeps = op == Lamina::Op::none;
  const std::vector<Index> rows = A.row_indices();
  Entries entries;
  for (Index e = 0; e < A.nnz(); ++e) {
    entries[keeps ? std::pair(rows[e], A.columns[e]) : std::pair(A.columns[e], rows[e])] +=
        op == Lamina::Op::adjoint ? std::conj(A.values[e]) : A.values[e];
  }
  return from_entries(A.name, keeps ? A.rows : A.cols, keeps ? A.cols : A.rows, entries);
}

Numbers diagonal_of(const Sparse& A) {
  const std::vector<Index> rows = A.row_indices();
  Numbers diagonal(std::min(A.rows, A.cols));
  for (Index e = 0; e < A.nnz(); ++e) {
    if (rows[e] == A.columns[e]) diagonal[rows[e]] += A.values[e];
  }
  return diagonal;
}

Dense product(Lamina::Op op, Number alpha, const Sparse& A, const Dense& x, Number beta, const Dense& y) {
  const std::vector<Index> rows = A.row_indices();
  Dense z = y;
  for (Number& value : z.values) value = beta == 0.0 ? 0 : beta * value;
  for (Index e = 0; e < A.nnz() && alpha != 0.0; ++e) {
    if (A.values[e] == 0.0) continue;  // a stored zero hides Inf and NaN in x
    const Number a = alpha * (op == Lamina::Op::adjoint ? std::conj(A.values[e]) : A.values[e]);
    const auto [to, from] =
        op == Lamina::Op::none ? std::pair(rows[e], A.columns[e]) : std::pair(A.columns[e], rows[e]);
    for (Index v = 0; v < x.cols; ++v) z(to, v) += a * x(from, v);
  }
  return z;
}

testing::AssertionResult same(const Numbers& got, const Numbers& expected) {
  if (got.size() != expected.size())
    return testing::AssertionFailure() << got.size() << " numbers, not " << expected.size();
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (got[i] != expected[i])
      return testing::AssertionFailure() << "number " << i << " is " << got[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult same(const Sparse& got, const Sparse& expected) {
  if (got.rows != expected.rows || got.cols != expected.cols) return testing::AssertionFailure() << "the sizes differ";
  if (got.row_map != expected.row_map) return testing::AssertionFailure() << "the row maps differ";
  if (got.columns != expected.columns) return testing::AssertionFailure() << "the columns differ";
  return same(got.values, expected.values);
}

testing::AssertionResult throws(const std::function<void()>& call, const std::string& words) {
  try {
    call();
  } catch (const Lamina::Error& error) {
    if (std::string(error.what()).find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace Testing
