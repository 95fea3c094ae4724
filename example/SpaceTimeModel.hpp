// A Gaussian field in space and time, with fixed effects, observed with noise: its precision matrices, from the
// finite element matrices of a stochastic diffusion equation.
#pragma once

#include <Lamina.hpp>
#include <cmath>
#include <filesystem>
#include <map>
#include <vector>

// A small sparse matrix on the host, to build the model from.
struct Rows : std::vector<std::map<int, double>> {
  int cols;

  Rows(std::size_t row_count = 0, int col_count = 0) : vector(row_count), cols(col_count) {}

  int rows() const { return static_cast<int>(size()); }

  template <class Visit>
  void for_entries(const Visit& visit) const {
    for (int i = 0; i < rows(); ++i) {
      for (const auto& [j, value] : (*this)[i]) visit(i, j, value);
    }
  }

  static Rows read(const std::filesystem::path& file) {
    const auto csr = Lamina::read_matrix<double>(file);
    const auto on_host = [](const auto& view) {
      return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
    };
    const auto row_map = on_host(csr.row_map());
    const auto columns = on_host(csr.entries());
    const auto values = on_host(csr.values());
    Rows A(csr.rows(), csr.cols());
    for (int i = 0; i < A.rows(); ++i) {
      for (auto entry = row_map(i); entry < row_map(i + 1); ++entry) A[i][columns(entry)] = values(entry);
    }
    return A;
  }
};

inline Rows combination(const std::vector<std::pair<double, const Rows*>>& terms) {
  Rows sum(terms[0].second->size(), terms[0].second->cols);
  for (const auto& term : terms)
    term.second->for_entries([&](int i, int j, double value) { sum[i][j] += term.first * value; });
  return sum;
}

inline Rows product(const Rows& A, const Rows& B) {
  Rows C(A.size(), B.cols);
  A.for_entries([&](int i, int k, double a) {
    for (const auto& [j, b] : B[k]) C[i][j] += a * b;
  });
  return C;
}

struct SpaceTimeModel {
  static constexpr double noise_precision = 0.25;
  static constexpr double fixed_precision = 1e-3;
  static constexpr double field_scale = 0.5;
  static constexpr double space_scale = 1.5;
  static constexpr double time_scale = 2;

  Rows c0, g1, g2, g3;  // space: the lumped mass, and the stiffness to the powers 1 to 3
  Rows M0, M1, M2;      // time: the mass, the boundary and the stiffness
  Rows A;               // from the field and the fixed effects to the observations
  Rows y;

  Lamina::BtaShape shape() const { return {c0.rows(), M0.rows(), A.cols - std::int64_t{c0.rows()} * M0.rows()}; }

  static SpaceTimeModel read(const std::filesystem::path& folder) {
    const auto file = [&](const std::string& name, int rows = -1, int cols = -1) {
      Rows matrix = Rows::read(folder / (name + ".mtx"));
      if (rows < 0) rows = matrix.rows(), cols = name == "A" ? matrix.cols : rows;
      if (matrix.rows() != rows || matrix.cols != cols) {
        throw std::runtime_error((folder / name).string() + ".mtx is " + std::to_string(matrix.rows()) + " x " +
                                 std::to_string(matrix.cols) + ", but must be " + std::to_string(rows) + " x " +
                                 std::to_string(cols));
      }
      return matrix;
    };
    const Rows c0 = file("c0"), M0 = file("M0"), A = file("A");
    const int nodes = c0.rows(), steps = M0.rows();
    if (A.cols < std::int64_t{nodes} * steps)
      throw std::runtime_error("A.mtx needs a column for each node at each time step");
    return {c0,
            file("g1", nodes, nodes),
            file("g2", nodes, nodes),
            file("g3", nodes, nodes),
            M0,
            file("M1", steps, steps),
            file("M2", steps, steps),
            A,
            file("y", A.rows(), 1)};
  }

  // On a square lattice with unit spacing and unit time steps. Every fourth value of the field is observed.
  static SpaceTimeModel generate(int nodes, int steps, int fixed_effects) {
    if (std::int64_t{nodes} * steps + fixed_effects > INT32_MAX)
      throw std::runtime_error("the model has more than 2^31 - 1 unknowns");
    const auto link = [](Rows& stiffness, int a, int b) {
      stiffness[a][a] += 1, stiffness[b][b] += 1, stiffness[a][b] -= 1, stiffness[b][a] -= 1;
    };
    SpaceTimeModel model;
    model.c0 = model.g1 = Rows(nodes, nodes);
    const auto side = static_cast<int>(std::ceil(std::sqrt(nodes)));
    for (int node = 0; node < nodes; ++node) {
      model.c0[node][node] = 1;
      if (node % side > 0) link(model.g1, node - 1, node);
      if (node >= side) link(model.g1, node - side, node);
    }
    model.g2 = product(model.g1, model.g1);
    model.g3 = product(model.g2, model.g1);
    model.M0 = model.M1 = model.M2 = Rows(steps, steps);
    for (int step = 1; step < steps; ++step) {
      for (const int end : {step - 1, step}) model.M0[end][end] += 0.5;
      link(model.M2, step - 1, step);
    }
    for (const int end : {0, steps - 1}) model.M1[end][end] += 0.5;

    const int field = nodes * steps;
    model.A = Rows((field + 3) / 4, field + fixed_effects);
    model.y = Rows(model.A.size(), 1);
    for (int i = 0; i < model.A.rows(); ++i) {
      model.A[i][4 * i] = 1;
      model.y[i][0] = std::sin(0.1 * i * i);
      for (int effect = 0; effect < fixed_effects; ++effect) {
        model.A[i][field + effect] = std::cos(0.7 * effect * i);
        model.y[i][0] += (effect + 1) * model.A[i][field + effect];
      }
    }
    return model;
  }

  // The prior precision, plus `weight` times A^T A. Its pattern does not depend on the weight.
  Lamina::CsrMatrix<double> precision(double weight) const {
    std::vector<int> rows, columns;
    std::vector<double> values;
    const auto add = [&](int i, int j, double value) {
      rows.push_back(i), columns.push_back(j), values.push_back(value);
    };
    const auto add_kronecker = [&](double factor, const Rows& time, const Rows& space) {
      time.for_entries([&](int s, int t, double a) {
        space.for_entries([&](int i, int j, double b) { add(s * space.cols + i, t * space.cols + j, factor * a * b); });
      });
    };
    const double s = space_scale * space_scale, scale = field_scale * field_scale;
    add_kronecker(scale, M0, combination({{s * s * s, &c0}, {3 * s * s, &g1}, {3 * s, &g2}, {1, &g3}}));
    add_kronecker(scale * time_scale, M1, combination({{s * s, &c0}, {2 * s, &g1}, {1, &g2}}));
    add_kronecker(scale * time_scale * time_scale, M2, combination({{s, &c0}, {1, &g1}}));
    Rows data(A.cols, A.cols);
    for (int i = c0.rows() * M0.rows(); i < A.cols; ++i) data[i][i] = fixed_precision;
    A.for_entries([&](int observation, int i, double a) {
      for (const auto& [j, b] : A[observation]) data[i][j] += weight * a * b;
    });
    data.for_entries(add);
    const Lamina::CooMatrix<double> triplets(A.cols, A.cols, on_device(rows), on_device(columns), on_device(values));
    return {Kokkos::DefaultExecutionSpace(), triplets};
  }

  // The right-hand side for the posterior mean.
  Kokkos::View<double*> weighted_data() const {
    std::vector<double> b(A.cols);
    A.for_entries([&](int i, int j, double a) { b[j] += y[i].empty() ? 0 : noise_precision * a * y[i].at(0); });
    return on_device(b);
  }

  template <class T>
  static Kokkos::View<T*> on_device(const std::vector<T>& items) {
    Kokkos::View<T*> view("model", items.size());
    Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(items.data(), items.size()));
    return view;
  }
};
