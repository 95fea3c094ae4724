// A Gaussian field in space and time, with fixed effects, observed with noise: the finite element matrices of its
// stochastic diffusion equation, and its data.
#pragma once

#include <Lamina.hpp>
#include <array>
#include <cmath>
#include <filesystem>
#include <vector>

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& items) {
  Kokkos::View<T*> view("model", items.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

struct Triplets {
  std::vector<int> rows, columns;
  std::vector<double> values;

  void add(int i, int j, double value) { rows.push_back(i), columns.push_back(j), values.push_back(value); }

  // The stiffness matrix of an edge of unit length.
  void link(int a, int b) { add(a, a, 1), add(b, b, 1), add(a, b, -1), add(b, a, -1); }

  Lamina::CsrMatrix<double> assemble(int row_count, int col_count) const {
    return {Kokkos::DefaultExecutionSpace(),
            Lamina::CooMatrix<double>(row_count, col_count, on_device(rows), on_device(columns), on_device(values))};
  }
};

struct SpaceTimeModel {
  using Csr = Lamina::CsrMatrix<double>;

  std::array<Csr, 4> space;  // the lumped mass, and the stiffness to the powers 1 to 3
  std::array<Csr, 3> time;   // the mass, the boundary and the stiffness
  Csr A;                     // from the field and the fixed effects to the observations
  Kokkos::View<double*> y;

  Lamina::BtaShape shape() const {
    return {space[0].rows(), time[0].rows(), A.cols() - std::int64_t{space[0].rows()} * time[0].rows()};
  }

  static SpaceTimeModel read(const std::filesystem::path& folder) {
    const auto file = [&](const std::string& name, int rows = -1, int cols = -1) {
      Csr matrix = Lamina::read_matrix<double>(folder / (name + ".mtx"));
      if (rows < 0) rows = matrix.rows(), cols = name == "A" ? matrix.cols() : rows;
      if (matrix.rows() != rows || matrix.cols() != cols) {
        throw std::runtime_error((folder / name).string() + ".mtx is " + std::to_string(matrix.rows()) + " x " +
                                 std::to_string(matrix.cols()) + ", but must be " + std::to_string(rows) + " x " +
                                 std::to_string(cols));
      }
      return matrix;
    };
    const Csr c0 = file("c0"), M0 = file("M0"), A = file("A");
    const int nodes = c0.rows(), steps = M0.rows();
    if (A.cols() < std::int64_t{nodes} * steps)
      throw std::runtime_error("A.mtx needs a column for each node at each time step");
    SpaceTimeModel model{{c0, file("g1", nodes, nodes), file("g2", nodes, nodes), file("g3", nodes, nodes)},
                         {M0, file("M1", steps, steps), file("M2", steps, steps)},
                         A,
                         Kokkos::View<double*>("y", A.rows())};
    // The file may be dense or sparse, so it is read as a matrix of one column.
    Lamina::spmv(Kokkos::DefaultExecutionSpace(), 1, file("y", A.rows(), 1), on_device<double>({1}), 0, model.y);
    return model;
  }

  // On a square lattice with unit spacing and unit time steps. One in `every` values of the field is observed.
  static SpaceTimeModel generate(int nodes, int steps, int fixed_effects, int every = 4) {
    if (std::int64_t{nodes} * steps + fixed_effects > INT32_MAX)
      throw std::runtime_error("the model has more than 2^31 - 1 unknowns");
    Triplets stiffness, mass_in_time, boundary, stiffness_in_time, observed;
    const auto side = static_cast<int>(std::ceil(std::sqrt(nodes)));
    for (int node = 0; node < nodes; ++node) {
      if (node % side > 0) stiffness.link(node - 1, node);
      if (node >= side) stiffness.link(node - side, node);
    }
    for (int step = 1; step < steps; ++step) {
      for (const int end : {step - 1, step}) mass_in_time.add(end, end, 0.5);
      stiffness_in_time.link(step - 1, step);
    }
    for (const int end : {0, steps - 1}) boundary.add(end, end, 0.5);

    const int field = nodes * steps, observations = (field - 1) / every + 1;
    std::vector<double> data(observations);
    for (int i = 0; i < observations; ++i) {
      observed.add(i, every * i, 1);
      data[i] = std::sin(0.1 * i * i);
      for (int effect = 0; effect < fixed_effects; ++effect) {
        observed.add(i, field + effect, std::cos(0.7 * effect * i));
        data[i] += (effect + 1) * observed.values.back();
      }
    }

    const Kokkos::DefaultExecutionSpace exec;
    const Csr c0 = Lamina::diagonal_matrix(exec, on_device(std::vector<double>(nodes, 1)));
    const Csr g1 = stiffness.assemble(nodes, nodes), g2 = Lamina::spgemm(exec, g1, g1);
    return {{c0, g1, g2, Lamina::spgemm(exec, g2, g1)},
            {mass_in_time.assemble(steps, steps), boundary.assemble(steps, steps),
             stiffness_in_time.assemble(steps, steps)},
            observed.assemble(observations, field + fixed_effects),
            on_device(data)};
  }
};
