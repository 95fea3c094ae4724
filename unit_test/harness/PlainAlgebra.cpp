#include "PlainAlgebra.hpp"

#include <map>
#include <numeric>

namespace Testing {
namespace {

using Row = std::map<Index, Number>;

// Calls fill(i, row) for each row.
template <class Fill>
Sparse from_rows(Index rows, Index cols, const Fill& fill) {
  Sparse result{"", rows, cols, {0}, {}, {}};
  for (Index i = 0; i < rows; ++i) {
    Row row;
    fill(i, row);
    for (const auto& [column, value] : row) result.columns.push_back(column), result.values.push_back(value);
    result.row_map.push_back(result.nnz());
  }
  return result;
}

template <class Visit>
void for_row(const Sparse& A, Index i, const Visit& visit) {
  for (Index e = A.row_map[i]; e < A.row_map[i + 1]; ++e) visit(A.columns[e], A.values[e]);
}

}  // namespace

Sparse sparse_product(const Sparse& A, const Sparse& B) {
  return from_rows(A.rows, B.cols, [&](Index i, Row& row) {
    for_row(A, i, [&](Index k, Number a) { for_row(B, k, [&](Index j, Number b) { row[j] += a * b; }); });
  });
}

Sparse sparse_sum(Number alpha, const Sparse& A, Number beta, const Sparse& B) {
  return from_rows(A.rows, A.cols, [&](Index i, Row& row) {
    for_row(A, i, [&](Index j, Number a) { row[j] += alpha * a; });
    for_row(B, i, [&](Index j, Number b) { row[j] += beta * b; });
  });
}

Sparse kronecker(const Sparse& A, const Sparse& B) {
  return from_rows(A.rows * B.rows, A.cols * B.cols, [&](Index i, Row& row) {
    for_row(A, i / B.rows, [&](Index j, Number a) {
      for_row(B, i % B.rows, [&](Index l, Number b) { row[j * B.cols + l] += a * b; });
    });
  });
}

Sparse on_one_diagonal(const Sparse& A, const Sparse& B) {
  return from_rows(A.rows + B.rows, A.cols + B.cols, [&](Index i, Row& row) {
    if (i < A.rows) return for_row(A, i, [&](Index j, Number a) { row[j] += a; });
    for_row(B, i - A.rows, [&](Index j, Number b) { row[A.cols + j] += b; });
  });
}

Sparse selected(const Sparse& A, const std::vector<Index>& rows, const std::vector<Index>& cols) {
  std::multimap<Index, Index> uses;
  for (std::size_t j = 0; j < cols.size(); ++j) uses.emplace(cols[j], j);
  return from_rows(static_cast<Index>(rows.size()), static_cast<Index>(cols.size()), [&](Index i, Row& row) {
    for_row(A, rows[i], [&](Index column, Number a) {
      for (auto [use, end] = uses.equal_range(column); use != end; ++use) row[use->second] += a;
    });
  });
}

std::vector<Index> random_permutation(Random& random, Index size) {
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

}  // namespace Testing
