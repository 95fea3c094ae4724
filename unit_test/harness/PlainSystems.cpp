#include "PlainSystems.hpp"

#include <map>
#include <numeric>

namespace Testing {
namespace {

using EntryRows = std::vector<std::map<Index, Number>>;

Sparse from_rows(const EntryRows& rows) {
  const auto n = static_cast<Index>(rows.size());
  Sparse A{"system", n, n, {0}, {}, {}};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      A.columns.push_back(column);
      A.values.push_back(value);
    }
    A.row_map.push_back(A.nnz());
  }
  return A;
}

}  // namespace

Sparse Grid::matrix() const {
  Random random(3);
  EntryRows rows(edge * edge);
  for (Index i = 0; i < edge * edge; ++i) {
    rows[i][i] += shift + wind;
    for (const Index step : {Index{1}, edge}) {
      const Index place = i / step % edge;
      if (has_walls) rows[i][i] += (place == 0 ? 1 : 0) + (place == edge - 1 ? 1 : 0);
      if (place == 0) continue;
      const double weight = std::ldexp(step == 1 ? stretch : 1, static_cast<int>(uniform(random, 0, contrast)));
      const Number turn = complex && step == 1 ? Number(0, 1) : 1;
      rows[i][i] += weight;
      rows[i - step][i - step] += weight;
      rows[i][i - step] = -(weight + (step == 1 ? wind : 0)) * turn;
      rows[i - step][i] = -weight * std::conj(turn);
    }
  }
  return from_rows(rows);
}

std::vector<double> Grid::eigenvalues() const {
  std::vector<double> values;
  const auto mode = [&](Index k) {
    return 2 - 2 * std::cos(M_PI * static_cast<double>(k + 1) / static_cast<double>(edge + 1));
  };
  for (Index i = 0; i < edge * edge; ++i) values.push_back(shift + mode(i % edge) + mode(i / edge));
  std::sort(values.begin(), values.end());
  return values;
}

Dense Truss::points() const {
  const Index nodes = dimension == 2 ? edge * edge : edge * edge * edge;
  std::vector<Index> places(nodes);
  std::iota(places.begin(), places.end(), 0);
  if (is_scattered) std::shuffle(places.begin(), places.end(), Random(3));
  Dense coordinates(nodes, dimension);
  for (Index node = 0; node < nodes; ++node) {
    for (Index axis = 0, rest = places[node]; axis < dimension; ++axis, rest /= edge)
      coordinates(node, axis) = static_cast<double>(rest % edge);
  }
  return coordinates;
}

Sparse Truss::matrix() const {
  const Dense x = points();
  // With a margin around the body, a step off it finds no node.
  const Index side = edge + 2;
  const auto place_of = [&](Index node) {
    Index place = dimension == 2 ? 1 : 0;
    for (Index axis = 0; axis < dimension; ++axis) place = place * side + static_cast<Index>(x(node, axis).real()) + 1;
    return place;
  };
  std::vector<Index> node_at(side * side * (dimension == 2 ? 3 : side), -1);
  for (Index node = 0; node < x.rows; ++node) node_at[place_of(node)] = node;
  EntryRows rows(x.rows * dimension);
  for (Index a = 0; a < x.rows; ++a) {
    for (Index step = 0; step < 27; ++step) {
      const Index b = node_at[place_of(a) + ((step / 9 - 1) * side + step / 3 % 3 - 1) * side + step % 3 - 1];
      for (Index k = 0; b >= 0 && k < dimension * dimension; ++k) {
        const Index i = k / dimension, j = k % dimension;
        const Number stiffness = (x(a, i) - x(b, i)) * (x(a, j) - x(b, j));
        rows[a * dimension + i][a * dimension + j] += a == b && i == j && has_wall && x(a, 0) == 0.0 ? 4 : stiffness;
        rows[a * dimension + i][b * dimension + j] -= stiffness;
      }
    }
  }
  return from_rows(rows);
}

Sparse stretched_bilinear_elements(Index edge) {
  const double stiffness[] = {2, -1}, mass[] = {4, 1};
  EntryRows rows(edge * edge);
  for (Index i = 0; i < edge * edge; ++i) {
    for (Index step = 0; step < 9; ++step) {
      const Index dx = step % 3 - 1, dy = step / 3 - 1, x = i % edge + dx, y = i / edge + dy;
      if (std::min(x, y) < 0 || std::max(x, y) >= edge) continue;
      rows[i][y * edge + x] = 1024 * stiffness[dx * dx] * mass[dy * dy] + mass[dx * dx] * stiffness[dy * dy];
    }
  }
  return from_rows(rows);
}

Sparse sparse_from(const Dense& A) {
  EntryRows rows(A.rows);
  for (Index i = 0; i < A.rows; ++i) {
    for (Index j = 0; j < A.cols; ++j) {
      if (A(i, j) != 0.0) rows[i][j] = A(i, j);
    }
  }
  return from_rows(rows);
}

Sparse saddle_point(const Sparse& A, Index constraints) {
  EntryRows rows(A.rows + constraints);
  const std::vector<Index> row_of = A.row_indices();
  for (Index e = 0; e < A.nnz(); ++e) rows[row_of[e]][A.columns[e]] = A.values[e];
  for (Index c = 0; c < constraints; ++c) {
    for (const Index j : {2 * c, A.rows - 1 - 2 * c}) rows[A.rows + c][j] = rows[j][A.rows + c] = 1;
  }
  return from_rows(rows);
}

Sparse times(double factor, Sparse A) {
  for (Number& value : A.values) value *= factor;
  return A;
}

Sparse shuffled(Random& random, const Sparse& A) {
  std::vector<Index> place(A.rows);
  std::iota(place.begin(), place.end(), 0);
  std::shuffle(place.begin(), place.end(), random);
  EntryRows rows(A.rows);
  const std::vector<Index> row_of = A.row_indices();
  for (Index e = 0; e < A.nnz(); ++e) rows[place[row_of[e]]][place[A.columns[e]]] = A.values[e];
  return from_rows(rows);
}

double relative_residual(const Sparse& A, const Dense& x, const Dense& b) {
  const Dense r = product(Lamina::Op::none, -1, A, x, 1, b);
  double worst = 0;
  for (Index j = 0; j < b.cols; ++j) {
    long double residual = 0, right_side = 0;
    for (Index i = 0; i < b.rows; ++i) {
      residual += std::norm(std::complex<long double>(r(i, j)));
      right_side += std::norm(std::complex<long double>(b(i, j)));
    }
    const auto share = static_cast<double>(std::sqrt(residual / (right_side == 0 ? 1 : right_side)));
    if (!std::isnan(worst) && !(share <= worst)) worst = share;
  }
  return worst;
}

Dense incomplete_product(const Sparse& A, int fill_level) {
  const Index n = A.rows;
  Dense F = dense_of(A);
  std::vector<Index> level(n * n);
  for (Index i = 0; i < n * n; ++i) level[i] = F(i / n, i % n) != 0.0 || i / n == i % n ? 0 : 4 * n;
  for (Index i = 0; i < n; ++i) {
    for (Index k = 0; k < i; ++k) {
      if (level[i * n + k] > fill_level) continue;
      F(i, k) /= F(k, k);
      for (Index j = k + 1; j < n; ++j) {
        if (level[k * n + j] > fill_level) continue;
        F(i, j) -= F(i, k) * F(k, j);
        level[i * n + j] = std::min(level[i * n + j], level[i * n + k] + level[k * n + j] + 1);
      }
    }
  }
  Dense L = identity(n), U(n, n);
  for (Index i = 0; i < n * n; ++i) {
    if (level[i] <= fill_level) (i / n > i % n ? L : U)(i / n, i % n) = F(i / n, i % n);
  }
  return L * U;
}

}  // namespace Testing
