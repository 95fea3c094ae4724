// Each step of multigrid's set-up, against its definition in dense matrices.
#include <set>

#include "Patterns.hpp"
#include "PlainAlgebra.hpp"
#include "Solving.hpp"
#include "Subject.hpp"

namespace Testing {
namespace {

namespace Impl = Lamina::Impl;

// The pattern with a full block in place of each entry.
Sparse in_blocks(const Sparse& nodes, Index height, Index width) {
  Random random(1);
  return kronecker(nodes, with_lengths(random, width, std::vector<Index>(height, width)));
}

template <class Scalar>
struct AmgSteps : SolverFixture<Scalar> {
  using W = Impl::KernelScalar<Scalar>;
  using Memory = Exec::memory_space;

  Impl::Arena arrays = Impl::arena_in<Memory>(this->exec);

  template <class Element>
  Element* on_device(const std::vector<Element>& elements) {
    auto* const copy = arrays.allocate<Element>("test", static_cast<Index>(elements.size()));
    Impl::copy_bytes<Memory, Kokkos::HostSpace>(this->exec, copy, elements.data(), elements.size() * sizeof(Element));
    this->exec.fence();
    return copy;
  }

  W* on_device(const Numbers& numbers) {
    std::vector<W> elements;
    for (const Number& number : numbers) elements.push_back(Impl::from_parts<W>(number.real(), number.imag()));
    return on_device<W>(elements);
  }

  template <class Element>
  Numbers on_host(const Element* data, Index count) const {
    std::vector<Element> elements(count);
    Impl::copy_bytes<Kokkos::HostSpace, Memory>(this->exec, elements.data(), data, count * sizeof(Element));
    this->exec.fence();
    Numbers numbers;
    for (const Element& element : elements) numbers.emplace_back(Impl::real_part(element), Impl::imag_part(element));
    return numbers;
  }

  std::vector<Index> on_host(Impl::Indices indices, Index count) const {
    const Kokkos::View<Index*> copy("test", count);
    Impl::copy_indices(this->exec, Impl::Indices::of(copy.data()), indices, count);
    return vector_of<Index>(copy);
  }

  template <class Element>
  Sparse on_host(const Impl::Sparse<Element>& M) const {
    return {"",
            M.csr.rows,
            M.csr.cols,
            on_host(M.csr.row_map, M.csr.rows + 1),
            on_host(M.csr.columns, M.csr.nnz),
            on_host(M.values, M.csr.nnz)};
  }

  // Modes lie row by row.
  Dense on_host(const Impl::Strided<W>& modes) const {
    Dense rows(modes.cols, modes.rows);
    rows.values = on_host(modes.data, modes.size());
    return applied(Lamina::Op::transpose, rows);
  }

  Impl::AmgLevel<W> level_of(const Sparse& A, const Dense& modes, int node_size = 1) {
    const auto csr = Impl::CsrLayout::of(A.rows, A.cols, A.nnz(), Impl::Indices::of(on_device<Index>(A.row_map)),
                                         Impl::Indices::of(on_device<int>({A.columns.begin(), A.columns.end()})));
    return {arrays.sibling(),
            {csr, on_device(A.values)},
            {on_device(applied(Lamina::Op::transpose, modes).values), modes.rows, modes.cols, modes.cols, 1},
            arrays.allocate<W>("test", A.rows),
            node_size};
  }

  // With a diagonal of ones.
  Impl::AmgLevel<W> scaled_level(const Sparse& A, const Dense& modes, int node_size = 1) {
    auto level = level_of(A, modes, node_size);
    Impl::scale_to_unit_diagonal(this->exec, level, level.A.as_const().all_values(), {}, 0);
    return level;
  }

  Dense scales_of(const Impl::AmgLevel<W>& level, bool takes_magnitudes) const {
    const Numbers scales = on_host(level.scales, level.A.csr.rows);
    Dense S = identity(level.A.csr.rows);
    for (Index i = 0; i < S.rows; ++i) S(i, i) = takes_magnitudes ? std::abs(scales[i]) : scales[i];
    return S;
  }

  Impl::CsrLayout nodes_of(const Impl::AmgLevel<W>& level) {
    return Impl::graph_of_nodes(this->exec, arrays, level.A.csr, level.node_size);
  }

  Impl::StrongGraph graph_of(const Impl::AmgLevel<W>& level, double threshold,
                             bool has_local_phases = Impl::is_complex<W>) {
    return Impl::strong_couplings(this->exec, arrays, level, nodes_of(level), threshold, has_local_phases);
  }

  std::vector<Index> aggregate_of(const Impl::Aggregates& aggregates) const {
    return on_host(Impl::Indices::of(aggregates.of_node), aggregates.members.cols);
  }

  // Returns the tentative prolongator with all its columns, and the coarse modes.
  std::pair<Dense, Dense> tentative_of(const Impl::AmgLevel<W>& level, const Impl::Aggregates& aggregates) {
    const Index rows = level.A.csr.rows, count = level.modes.cols;
    const Impl::Tentative<W> tentative{Impl::allocate_modes<W>(arrays, rows, count),
                                       Impl::allocate_modes<W>(arrays, aggregates.count() * count, count)};
    Impl::factor_modes(this->exec, level, aggregates, tentative);
    const Dense pieces = on_host(tentative.Q);
    const std::vector<Index> owners = aggregate_of(aggregates);
    Dense Q(rows, aggregates.count() * count);
    for (Index i = 0; i < rows * count; ++i)
      Q(i / count, owners[i / count / level.node_size] * count + i % count) = pieces(i / count, i % count);
    return {Q, on_host(tentative.coarse_modes)};
  }
};
using SetUpScalars = testing::Types<double, Kokkos::complex<double>>;
TYPED_TEST_SUITE(AmgSteps, SetUpScalars, );

TYPED_TEST(AmgSteps, ScalingMakesTheDiagonalOne) {
  Dense M = this->vectors(9, 9);
  for (Index i = 0; i < 81; ++i) M.values[i] *= std::pow(10.0, 12 * (i / 9 + i % 9) - 100);
  const auto level = this->scaled_level(sparse_from(M), Dense(9, 1));
  const Dense scaled = dense_of(this->on_host(level.A));
  EXPECT_TRUE(near(scaled, this->scales_of(level, false) * M * this->scales_of(level, true), 1e-13));
  for (Index i = 0; i < 9; ++i) EXPECT_EQ(scaled(i, i), 1.0);

  Impl::scale_to_unit_diagonal(this->exec, level, level.A.as_const().all_values(), {}, 4);
  EXPECT_TRUE(same(this->scales_of(level, false), 0.5 * identity(9)));
}

TYPED_TEST(AmgSteps, StrongCouplingsPullTowardsTheMode) {
  Dense M = identity(4), mode(4, 1, 1);
  M(0, 1) = -0.5, M(0, 2) = -0.0625, M(0, 3) = 0.5;  // one is too small, and one has the wrong sign
  M(1, 0) = -0.125;                                  // the diagonal dominates
  M(2, 0) = -0.25, M(2, 3) = -0.125;
  M(3, 2) = -1;
  mode(3) = 2;
  const auto level = this->level_of(sparse_from(M), mode);
  const Sparse expected{"", 4, 4, {0, 2, 2, 5, 7}, {0, 1, 0, 2, 3, 2, 3}, {0, 0.5, 0.25, 0, 0.25, 0.5, 0}};
  EXPECT_TRUE(same(canonical(this->on_host(this->graph_of(level, 0.25, false))), expected));
}

TYPED_TEST(AmgSteps, TheCouplingOfTwoNodesIsTheNormOfTheirBlock) {
  Sparse A = canonical(scattered(this->random, 30, 30, 0, 6));
  A.values = this->vectors(A.nnz()).values;
  const Dense M = dense_of(A);
  Dense expected(10, 10);
  for (Index i = 0; i < 900; ++i) expected(i / 30 / 3, i % 30 / 3) += std::norm(M(i / 30, i % 30)) / 3;
  for (Number& norm : expected.values) norm = std::sqrt(norm);
  const auto level = this->level_of(A, Dense(30, 1), 3);
  const auto norms = Impl::block_norms(this->exec, this->arrays, level.A, this->nodes_of(level), 3);
  EXPECT_TRUE(near(dense_of(this->on_host(norms)), expected, 1e-15));
}

TYPED_TEST(AmgSteps, EveryNodeJoinsARootWithinTwoSteps) {
  for (const int contrast : {0, 8}) {
    Grid grid = this->grid(20);
    grid.contrast = contrast;  // which makes the graph a directed one
    const auto graph = this->graph_of(this->scaled_level(grid.matrix(), Dense(400, 1, 1)), 0.5);
    const Impl::Aggregates aggregates = Impl::aggregate(this->exec, this->arrays, graph);
    const Sparse edges = this->on_host(graph);
    const std::vector<Index> owners = this->aggregate_of(aggregates);
    // For each aggregate, how many of its nodes reach each node in two steps.
    std::vector<std::map<Index, Index>> reach(aggregates.count());
    std::vector<std::vector<Index>> members(aggregates.count());
    for (Index i = 0; i < 400; ++i) {
      ASSERT_EQ(owners[i] < 0, edges.row_map[i] == edges.row_map[i + 1]);
      if (owners[i] < 0) continue;
      members[owners[i]].push_back(i);
      std::set<Index> reached;
      for (Index e = edges.row_map[i]; e < edges.row_map[i + 1]; ++e) {
        const Index j = edges.columns[e];
        reached.insert(edges.columns.begin() + edges.row_map[j], edges.columns.begin() + edges.row_map[j + 1]);
      }
      for (const Index j : reached) ++reach[owners[i]][j];
    }
    std::vector<Index> listed;
    for (Index a = 0; a < aggregates.count(); ++a) {
      const auto is_root = [&](Index i) { return reach[a][i] == static_cast<Index>(members[a].size()); };
      EXPECT_TRUE(std::any_of(members[a].begin(), members[a].end(), is_root)) << a;
      listed.insert(listed.end(), members[a].begin(), members[a].end());
    }
    EXPECT_EQ(this->on_host(aggregates.members.columns, aggregates.members.nnz), listed);
    EXPECT_LT(aggregates.count(), contrast == 0 ? 80 : 200);
    take_path(default_space_is_host() ? Path::gpu_schedule : Path::portable);
    EXPECT_EQ(this->aggregate_of(Impl::aggregate(this->exec, this->arrays, graph)), owners);
  }
}

TYPED_TEST(AmgSteps, TheTentativeProlongatorIsOrthonormalAndSpansTheModes) {
  // The third mode is a sum of the others, and the fourth is in other units.
  const Dense two = this->vectors(72, 2), modes = side_by_side(two, two * Dense(2, 1, 1));
  const auto level = this->scaled_level(Truss{2, 6}.matrix(), side_by_side(modes, 1e200 * this->vectors(72)), 2);
  const auto aggregates = Impl::aggregate(this->exec, this->arrays, this->graph_of(level, 0));
  const auto [Q, coarse_modes] = this->tentative_of(level, aggregates);
  Dense gram = identity(Q.cols), units = identity(4);
  for (Index j = 2; j < Q.cols; j += 4) gram(j, j) = 0;
  units(3, 3) = 1e-200;
  EXPECT_TRUE(near(adjoint(Q) * Q, gram, 1e-13));
  EXPECT_TRUE(near(Q * coarse_modes * units, this->on_host(level.modes) * units, 1e-13));
}

TYPED_TEST(AmgSteps, PhasesFollowTheCouplings) {
  const auto level = this->scaled_level(this->grid(9).matrix(), Dense(81, 1, 2));
  EXPECT_EQ(Impl::turns_phases(this->exec, level.A), this->complex);
  const auto aggregates = Impl::aggregate(this->exec, this->arrays, this->graph_of(level, 0));
  Impl::align_phases(this->exec, level, aggregates);
  const Dense A = dense_of(this->on_host(level.A)), mode = this->on_host(level.modes);
  const std::vector<Index> owners = this->aggregate_of(aggregates);
  for (Index i = 0; i < 81; ++i) {
    for (Index j = 0; j < i; ++j) {
      if (owners[i] != owners[j]) continue;
      EXPECT_LT(std::abs(std::conj(mode(i)) * A(i, j) * mode(j) + 4 * std::abs(A(i, j))), 1e-14) << i << ", " << j;
    }
  }
}

TYPED_TEST(AmgSteps, TheCoarseLevelIsThatOfTheSmoothedTransfers) {
  Grid windy{8, false, true, 0, 3, 2};
  for (const bool is_hermitian : {true, false}) {
    for (const double threshold : {0.0, 0.9}) {
      const Sparse given = is_hermitian ? Truss{2, 7}.matrix() : windy.matrix();
      const Dense modes = is_hermitian ? this->vectors(given.rows, 2) : Dense(given.rows, 1, 1);
      const auto level = this->scaled_level(given, modes, is_hermitian ? 2 : 1);
      const Impl::CoarseningRules rules{threshold, is_hermitian, false, {1 << 20, 1 << 20}};
      const auto graph = this->graph_of(level, threshold, false);
      const auto [Q, coarse_modes] = this->tentative_of(level, Impl::aggregate(this->exec, this->arrays, graph));
      Impl::Coarsening<Exec, typename TestFixture::W> coarsening;
      const auto first = coarsening.first_run(this->exec, level, 0.5, rules);
      ASSERT_TRUE(first);
      for (const auto& [next, weight] :
           {std::pair(*first, 0.5), std::pair(coarsening.run_again(this->exec, level, 0.75), 0.75)}) {
        const Dense A = dense_of(this->on_host(level.A)), step = identity(A.rows) - weight * A;
        const Dense P = dense_of(this->on_host(next.P)), R = dense_of(this->on_host(next.R));
        const Dense right = this->scales_of(next.coarse, true);
        EXPECT_TRUE(near(dense_of(this->on_host(next.coarse.A)),
                         this->scales_of(next.coarse, false) * R * A * P * right, 1e-12));
        EXPECT_TRUE(near(right * this->on_host(next.coarse.modes), coarse_modes, 1e-13));
        // Weak couplings are left out of the pattern, but not out of what it does to the modes.
        EXPECT_EQ(static_cast<bool>(near(P, step * Q, 1e-13)), threshold == 0);
        EXPECT_EQ(static_cast<bool>(near(R, adjoint(Q) * step, 1e-13)), threshold == 0);
        EXPECT_TRUE(near(P * coarse_modes, step * modes, 1e-12));
        EXPECT_TRUE(near(adjoint(coarse_modes) * R, adjoint(modes) * step, 1e-12));
      }
    }
  }
}

TYPED_TEST(AmgSteps, OnlyAPatternOfFullBlocksHasThem) {
  const Sparse nodes = canonical(scattered(this->random, 40, 30, 0, 6));
  const auto blocks_of = [&](const Sparse& M) {
    return Impl::find_blocks(this->exec, this->arrays, this->level_of(M, Dense(M.rows, 1)).A.csr, 3, 2);
  };
  const Sparse full = in_blocks(nodes, 3, 2);
  const auto found = blocks_of(full);
  ASSERT_TRUE(found);
  EXPECT_EQ(this->on_host(found->blocks.row_map, 41), nodes.row_map);
  EXPECT_EQ(this->on_host(found->blocks.columns, nodes.nnz()), nodes.columns);
  const Impl::CsrLayout expanded = Impl::expand_blocks(this->exec, this->arrays, *found);
  EXPECT_EQ(this->on_host(expanded.row_map, full.rows + 1), full.row_map);
  EXPECT_EQ(this->on_host(expanded.columns, full.nnz()), full.columns);

  using Rows = std::vector<std::vector<Index>>;
  for (const auto& last_row : Rows{{2, 3}, {1, 2}, {0, 2}, {0, 1, 2, 3, 4, 5, 6, 7}}) {
    Sparse M{"", 0, 8, {0}, {}, {}};
    for (const auto& row : Rows{{0, 1}, {0, 1}, last_row}) M.add_row(row);
    EXPECT_FALSE(blocks_of(M));
  }
  // The first row alone has more blocks than there is room for.
  EXPECT_FALSE(blocks_of(with_lengths(this->random, 6000, {6000, 0, 0})));
}

// A GPU multiplies blocks, and fills the gaps of A's with zeros.
TYPED_TEST(AmgSteps, TheCoarseMatrixIsTheProductForAnyBlocks) {
  const auto random_blocks = [&](const Sparse& nodes, int height, int width) {
    Sparse M = in_blocks(nodes, height, width);
    M.values = random_numbers(this->random, M.nnz(), this->complex);
    return M;
  };
  for (const auto& [size, modes] : std::vector<std::pair<int, int>>{{1, 1}, {1, 2}, {2, 3}, {3, 6}, {7, 8}}) {
    Dense gaps = dense_of(random_blocks(scattered(this->random, 20, 20, 1, 5), size, size));
    for (Index i = 0; i < gaps.rows * gaps.cols; i += 5) gaps.values[i] = 0;
    const Sparse A = sparse_from(gaps), P = random_blocks(scattered(this->random, 20, 6, 0, 3), size, modes);
    const Sparse R = random_blocks(scattered(this->random, 6, 20, 0, 9), modes, size);
    const auto on_device = [&](const Sparse& M) { return this->level_of(M, Dense(M.rows, 1)).A; };
    const auto level = this->level_of(A, Dense(A.rows, 1), size);
    for (const Path path : paths()) {
      take_path(path);
      const Impl::BlockPattern nodes{this->nodes_of(level), size, size};
      Impl::CoarseMatrix<Exec, typename TestFixture::W> coarse;
      ASSERT_TRUE(
          coarse.plan(this->exec, on_device(R).csr, level.A.csr, nodes, on_device(P).csr, modes, {1 << 20, 1 << 20}));
      for (int update = 0; update < 2; ++update) {
        const auto product = coarse.multiply(this->exec, this->arrays, on_device(R), level.A, nodes, on_device(P));
        EXPECT_TRUE(near(dense_of(this->on_host(product)), dense_of(R) * gaps * dense_of(P), 1e-12)) << size;
      }
    }
  }
}

// The first row reaches more aggregates than a lane has sums for.
TYPED_TEST(AmgSteps, EveryPathGivesTheSameProlongator) {
  Dense M = dense_of(Grid{16}.matrix());
  for (Index j = 2; j < M.cols; j += 2) M(0, j) = -1;
  for (const Index modes : {1, 3}) {
    const auto level =
        this->scaled_level(sparse_from(M), modes == 1 ? Dense(M.rows, 1, 1) : this->vectors(M.rows, modes));
    const auto graph = this->graph_of(level, 0, false);
    const Dense Q = this->tentative_of(level, Impl::aggregate(this->exec, this->arrays, graph)).first;
    for (const Path path : paths()) {
      take_path(path);
      Impl::Coarsening<Exec, typename TestFixture::W> coarsening;
      const auto next = coarsening.first_run(this->exec, level, 0.5, {0, true, false, {1 << 20, 1 << 20}});
      ASSERT_TRUE(next);
      const Sparse P = this->on_host(next->P);
      EXPECT_GT(P.row_map[1], 16 * modes);
      EXPECT_TRUE(near(dense_of(P), (identity(M.rows) - 0.5 * dense_of(this->on_host(level.A))) * Q, 1e-12));
    }
  }
}

TYPED_TEST(AmgSteps, ACoarseningKeepsToItsLimits) {
  using Coarsening = Impl::Coarsening<Exec, typename TestFixture::W>;
  const auto level = this->scaled_level(Grid{20}.matrix(), Dense(400, 1, 1));
  const auto run = [&](Index most_entries, Index most_terms) {
    Coarsening coarsening;
    coarsening.first_run(this->exec, level, 0.5, {0, true, false, {most_entries, most_terms}});
    return std::pair(coarsening.obstacle(), coarsening.is_smoothed());
  };
  const Index nnz = level.A.csr.nnz;
  EXPECT_EQ(run(9 * nnz, 9 * nnz), std::pair(Coarsening::Obstacle::none, true));
  EXPECT_EQ(run(9 * nnz, nnz), std::pair(Coarsening::Obstacle::none, false));
  EXPECT_EQ(run(3 * 400, 9 * nnz), std::pair(Coarsening::Obstacle::none, false));
  EXPECT_EQ(run(399, 9 * nnz).first, Coarsening::Obstacle::too_large);
}

TYPED_TEST(AmgSteps, TheDenseInverseSolvesSingularSystemsToo) {
  for (const bool has_walls : {true, false}) {
    const Sparse given = Grid{5, this->complex, has_walls, 0, has_walls ? 2.0 : 0, 3}.matrix();
    const auto level = this->scaled_level(given, Dense(25, 1));
    const Dense A = dense_of(this->on_host(level.A));
    const Dense inverse =
        dense_of(this->on_host(Impl::dense_inverse(this->exec, this->arrays, level.A, 1e-9, !has_walls)));
    EXPECT_TRUE(near(A * inverse * A, A, 1e-12));
    EXPECT_LT(largest_entry(inverse), 100);
  }
}

TYPED_TEST(AmgSteps, TheSpectralRadiusIsEstimatedFromBelow) {
  const Grid grid = this->grid(30);
  const auto A = Impl::operator_of<Exec, typename TestFixture::W>("test", csr_of<TypeParam>(grid.matrix()));
  for (const bool is_hermitian : {true, false}) {
    const double share = Impl::estimate_spectral_radius(this->exec, A, is_hermitian) / grid.eigenvalues().back();
    EXPECT_LE(share, 1);
    EXPECT_GT(share, is_hermitian ? 0.96 : 0.9);
  }
}

TEST(AmgSmoother, IsChebyshevsOfTheFourthKindOrJacobis) {
  for (int degree = 1; degree <= Impl::most_smoother_degree; ++degree) {
    for (const double angle : {0.3, 1.1, 2.9}) {
      const double value = 1.5 * (1 - std::cos(angle));
      const auto damping = [&](bool has_real_spectrum) {
        const auto p = Impl::Smoother::of(degree, 3, has_real_spectrum);
        double rest = 1;
        for (int k = 0; k < degree; ++k) rest -= p.coefficients[k] * std::pow(value, k + 1);
        return rest;
      };
      EXPECT_NEAR(damping(true), std::sin((degree + 0.5) * angle) / std::sin(angle / 2) / (2 * degree + 1), 1e-13);
      EXPECT_NEAR(damping(false), std::pow(1 - 4 * value / 9, degree), 1e-13);
    }
  }
}

}  // namespace
}  // namespace Testing
