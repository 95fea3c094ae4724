#include "PlainBta.hpp"

#include <algorithm>
#include <numeric>

namespace Testing {

Sparse random_bta(Random& random, const Lamina::BtaShape& shape, bool complex, double density) {
  const Index body = shape.block_size * shape.num_blocks, n = body + shape.arrow_size;
  std::vector<std::vector<std::pair<Index, Number>>> rows(n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = i < body ? std::max<Index>(0, (i / shape.block_size - 1) * shape.block_size) : 0; j < i; ++j) {
      if (static_cast<double>(uniform(random, 0, 999)) >= 1000 * density) continue;
      const Number value = random_numbers(random, 1, complex)[0];
      rows[i].emplace_back(j, value);
      rows[j].emplace_back(i, std::conj(value));
    }
  }
  Sparse A{"bta", n, n, {0}, {}, {}};
  for (Index i = 0; i < n; ++i) {
    // Just enough that the off-diagonal blocks matter, yet dominant.
    double sum = 1;
    for (const auto& entry : rows[i]) sum += std::abs(entry.second);
    rows[i].insert(std::find_if(rows[i].begin(), rows[i].end(), [&](const auto& entry) { return entry.first > i; }),
                   {i, std::ceil(sum)});
    for (const auto& [column, value] : rows[i]) A.columns.push_back(column), A.values.push_back(value);
    A.row_map.push_back(A.nnz());
  }
  return A;
}

Sparse filtered(const Sparse& A, const std::function<bool(Index, Index)>& keep) {
  Sparse B{A.name, A.rows, A.cols, {0}, {}, {}};
  for (Index i = 0; i < A.rows; ++i) {
    for (Index e = A.row_map[i]; e < A.row_map[i + 1]; ++e) {
      if (keep(i, A.columns[e])) B.columns.push_back(A.columns[e]), B.values.push_back(A.values[e]);
    }
    B.row_map.push_back(B.nnz());
  }
  return B;
}

Dense at_entries(const Dense& A, const Sparse& pattern) {
  Dense values(pattern.nnz(), 1);
  const std::vector<Index> rows = pattern.row_indices();
  for (Index e = 0; e < pattern.nnz(); ++e) values(e) = A(rows[e], pattern.columns[e]);
  return values;
}

std::pair<Dense, double> inverse_and_log_determinant(Dense A) {
  double sum = 0;
  for (Index k = 0; k < A.rows; ++k) {
    const double pivot = A(k, k).real();
    sum += std::log(pivot);
    Dense column = columns_of(A, k, k + 1);
    column(k) = pivot - 1;
    for (Index i = 0; i < A.rows; ++i) A(i, k) = i == k ? 1 : 0;
    for (Index j = 0; j < A.cols; ++j) {
      const Number factor = A(k, j) / pivot;
      for (Index i = 0; i < A.rows && factor != 0.0; ++i) A(i, j) -= column(i) * factor;
      A(k, j) = factor;
    }
  }
  return {A, sum};
}

Sparse with_narrow_band(const Sparse& A) {
  const auto by_degree = [&](Index a, Index b) {
    return std::pair(A.row_map[a + 1] - A.row_map[a], a) < std::pair(A.row_map[b + 1] - A.row_map[b], b);
  };
  std::vector<Index> starts(A.rows), order, place(A.rows, -1);
  std::iota(starts.begin(), starts.end(), 0);
  std::sort(starts.begin(), starts.end(), by_degree);
  const auto visit = [&](Index node) {
    if (place[node] >= 0) return;
    place[node] = A.rows - 1 - static_cast<Index>(order.size());
    order.push_back(node);
  };
  std::size_t done = 0;
  for (const Index start : starts) {
    for (visit(start); done < order.size(); ++done) {
      std::vector<Index> neighbours(A.columns.begin() + A.row_map[order[done]],
                                    A.columns.begin() + A.row_map[order[done] + 1]);
      std::sort(neighbours.begin(), neighbours.end(), by_degree);
      std::for_each(neighbours.begin(), neighbours.end(), visit);
    }
  }
  Sparse B{A.name, A.rows, A.cols, {0}, {}, {}};
  for (auto node = order.rbegin(); node != order.rend(); ++node) {
    for (Index e = A.row_map[*node]; e < A.row_map[*node + 1]; ++e)
      B.columns.push_back(place[A.columns[e]]), B.values.push_back(A.values[e]);
    B.row_map.push_back(B.nnz());
  }
  return B;
}

}  // namespace Testing
