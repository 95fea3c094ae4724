// All that the specification tests share: small operands that are written out, and results read back for comparison.
#pragma once

#include <gtest/gtest.h>

#include <Lamina.hpp>

namespace Specification {

using Exec = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;

template <class T = double>
using List = std::vector<T>;

// A dense matrix, row by row.
template <class T = double>
using Rows = std::vector<std::vector<T>>;

template <class T = double>
Kokkos::View<T*> vector(const List<T>& elements) {
  Kokkos::View<T*> view("vector", elements.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(elements.data(), elements.size()));
  return view;
}

template <class T = double>
Lamina::MultiVector<T> dense(const Rows<T>& rows) {
  Lamina::MultiVector<T> V(Exec(), "dense", rows.size(), rows.front().size());
  const auto host = Kokkos::create_mirror_view(V.view());
  for (int i = 0; i < V.rows(); ++i) {
    for (int j = 0; j < V.cols(); ++j) host(i, j) = rows[i][j];
  }
  Kokkos::deep_copy(V.view(), host);
  return V;
}

// The zeros are not stored.
template <class T = double>
Lamina::CsrMatrix<T> sparse(const Rows<T>& rows) {
  List<std::int64_t> row_map{0};
  List<int> columns;
  List<T> values;
  const int cols = static_cast<int>(rows.front().size());
  for (const List<T>& row : rows) {
    for (int j = 0; j < cols; ++j) {
      if (row[j] == T(0)) continue;
      columns.push_back(j);
      values.push_back(row[j]);
    }
    row_map.push_back(static_cast<std::int64_t>(values.size()));
  }
  return {static_cast<std::int64_t>(rows.size()), cols, vector(row_map), vector(columns), vector(values)};
}

// The elements of a contiguous View of rank 1.
template <class View>
auto list(const View& view) {
  List<typename View::non_const_value_type> elements(view.extent(0));
  Kokkos::deep_copy(
      Kokkos::View<typename View::non_const_value_type*, Kokkos::HostSpace>(elements.data(), elements.size()), view);
  return elements;
}

template <class T>
Rows<T> rows(const Lamina::MultiVector<T>& V) {
  const auto host = Kokkos::create_mirror_view(V.view());
  Kokkos::deep_copy(host, V.view());
  Rows<T> result(V.rows(), List<T>(V.cols()));
  for (int i = 0; i < V.rows(); ++i) {
    for (int j = 0; j < V.cols(); ++j) result[i][j] = host(i, j);
  }
  return result;
}

// For results with rounding errors: EXPECT_PRED2(near, list(x), (List<>{0.6, 0.8})).
inline bool near(const List<>& a, const List<>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](double x, double y) { return std::abs(x - y) < 1e-13; });
}

inline bool rows_near(const Rows<>& a, const Rows<>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), near);
}

}  // namespace Specification
