// The cost model of docs/mpi.md, against what reaches MPI.
#include "Traffic.hpp"

#include <set>

#include "Shares.hpp"
#include "ToolsEvents.hpp"

namespace Testing {
namespace {

using Sent = decltype(Traffic::sent);
using Bytes = std::vector<std::int64_t>;

// Slabs of a 7-point stencil, whose faces have edge^2 points.
struct CostModel : testing::Test {
  static constexpr Index edge = 5;
  Exec exec;
  Index n = 3 * edge * edge * world().size();
  Sparse A = stencil();
  Lamina::DistributedMatrix<double> D = distribute(A, Cuts::even(n));
  Lamina::MultiVector<double> V = Lamina::MultiVector<double>(exec, "V", D.rows(), 8).with_communicator(world());

  void SetUp() override { LAMINA_SKIP_UNLESS(mpi_traffic_is_seen()); }

  // The events of a second product, with each MPI_Isend and MPI_Wait among the kernels.
  template <class Matrix>
  Events events_of_product(const Matrix& matrix, Lamina::Op op) const {
    const auto multiply = [&] { Lamina::spmv(exec, op, 1, matrix, V.column(0), 0, V.column(1)); };
    multiply();
    return record([&] { traffic_of(multiply, [](const char* call) { events.kernels.emplace_back(call); }); });
  }

  const void* buffer_of(const Lamina::DistributedMatrix<double>& matrix) const {
    const void* buffer = traffic_of([&] { Lamina::spmv(exec, 1, matrix, V.column(0), 0, V.column(1)); }).last_buffer;
    EXPECT_NE(buffer, nullptr);
    return buffer;
  }

  Sparse stencil() const {
    Sparse pattern = banded(n, n, {-edge * edge, -edge, -1, 0, 1, edge, edge * edge});
    const std::vector<Index> rows = pattern.row_indices();
    for (Index e = 0; e < pattern.nnz(); ++e) pattern.values[e] = pattern.columns[e] == rows[e] ? 7 : -1;
    return pattern;
  }

  // The vectors of each exchange, and the bytes of each reduction.
  static void expect(const std::vector<Index>& exchanges, const Bytes& reductions, const std::function<void()>& call) {
    Sent sent;
    for (const int neighbour : {world().rank() - 1, world().rank() + 1}) {
      if (neighbour < 0 || neighbour == world().size()) continue;
      for (const Index vectors : exchanges) sent[neighbour].push_back(8 * vectors * edge * edge);
    }
    const Traffic traffic = traffic_of(call);
    EXPECT_EQ(traffic.sent, sent);
    // Each reduction has one more number, which shows whether the ranks are in step.
    Bytes with_check = reductions;
    for (auto& bytes : with_check) bytes += 8;
    EXPECT_EQ(traffic.reductions, world().size() == 1 ? Bytes{} : with_check);
    EXPECT_EQ(traffic.other_collectives + traffic.duplicates, 0);
  }
};

TEST_F(CostModel, HoldsForProducts) {
  double dot = 0;
  expect({1}, {}, [&] { Lamina::spmv(exec, 1, D, V.column(0), 0, V.column(1)); });
  expect({3}, {}, [&] { Lamina::spmv(exec, Lamina::Op::adjoint, 1, D, V.columns(0, 3), 0, V.columns(3, 6)); });
  expect({1}, {8}, [&] { Lamina::spmv_dot(exec, D, V.column(0), V.column(1), dot); });
  expect({1}, {24}, [&] { Lamina::residual(exec, D, V.column(0), V.column(1), V.column(1), dot); });
  expect({}, {}, [&] {
    Lamina::diagonal(exec, D, V.column(0));
    D.update_values(exec, view_of<double>(Cuts::even(n).own(A).values));
  });
}

TEST_F(CostModel, HoldsForAStepOfEachKrylovMethod) {
  Lamina::set_random(exec, V, 1);
  for (const auto preconditioner : {Lamina::Preconditioner::jacobi, Lamina::Preconditioner::ilu}) {
    for (const auto& [method, products, most_sums] :
         {std::tuple(Lamina::Method::cg, 1, 2), std::tuple(Lamina::Method::minres, 1, 2),
          std::tuple(Lamina::Method::gmres, 1, 2), std::tuple(Lamina::Method::bicgstab, 2, 2)}) {
      Traffic traffic[2];
      for (const int steps : {1, 2}) {
        const Lamina::Solver<double> solver(exec, D, {1e-14, 0, steps, 30, method, preconditioner, {}, false, false});
        Lamina::solve(exec, solver, V.column(0), V.column(1));
        traffic[steps - 1] = traffic_of([&] { Lamina::solve(exec, solver, V.column(0), V.column(1)); });
      }
      const std::size_t sums = traffic[1].reductions.size() - traffic[0].reductions.size();
      EXPECT_LE(sums, most_sums) << to_string(method);
      EXPECT_EQ(sums > 0, world().size() > 1);
      EXPECT_EQ(traffic[1].other_collectives, traffic[0].other_collectives);
      for (const auto& [rank, messages] : traffic[1].sent)
        EXPECT_EQ(messages.size() - traffic[0].sent[rank].size(), products);
    }
  }
}

TEST_F(CostModel, HoldsForMultiVectors) {
  constexpr Index k = 5, m = 2;
  const auto basis = V.columns(0, k), W = V.columns(k, k + m);
  const auto w = V.column(k + m);
  const Lamina::MultiVector<double> small(exec, "small", k, k), R(exec, "R", m, m);
  const auto C = small.columns(0, m);
  const auto h = small.column(0);
  Lamina::set_random(exec, V, 1);
  expect({}, {8 * k * m}, [&] { Lamina::dot(exec, basis, W, C); });
  expect({m}, {8 * k * m}, [&] { Lamina::dot(exec, basis.with_inner_product(D), W, C); });
  expect({}, {8 * k}, [&] { Lamina::column_dots(exec, basis, basis, h); });
  expect({}, {24 * k}, [&] { Lamina::column_norms(exec, basis, h); });
  expect({}, {24 * k}, [&] { Lamina::norm(exec, basis, Lamina::Norm::frobenius); });
  expect({}, {24 * k}, [&] { Lamina::normalize(exec, basis); });
  expect({}, {8 * k}, [&] { Lamina::norm(exec, basis, Lamina::Norm::one); });
  expect({}, {2 * sizeof(long double) - 8}, [&] { Lamina::norm(exec, basis, Lamina::Norm::infinity); });
  expect({}, {}, [&] {
    Lamina::dot_local(exec, basis, W, C);
    Lamina::norm_local(exec, basis, Lamina::Norm::frobenius);
  });
  expect({}, {8 * k * k, 8 * k * k}, [&] { Lamina::orthonormalize(exec, basis, small); });
  expect({}, {8 * (k + m) * m, 8 * (k + m) * m}, [&] { Lamina::orthonormalize(exec, basis, W, C, R); });

  constexpr Index pass = 8 * k + 24;
  Lamina::OrthogonalizeOptions options;
  const auto orthogonalize = [&] { Lamina::orthogonalize(exec, basis, w, h, options); };
  expect({}, {pass}, orthogonalize);
  Lamina::axpby(exec, 100, V.column(0), 1, w);
  expect({}, {pass, pass}, orthogonalize);
  // With a little of the basis in w, eta decides on the second pass.
  Lamina::axpby(exec, 1, V.column(0), 1, w);
  expect({}, {pass}, orthogonalize);
  Lamina::axpby(exec, 1, V.column(0), 1, w);
  options.eta = 0.9999;
  expect({}, {pass, pass}, orthogonalize);
  options = {Lamina::GramSchmidt::modified};
  expect({}, {24, 8, 8, 8, 8, 8, 24}, orthogonalize);
  options = {Lamina::GramSchmidt::classical, Lamina::Refinement::always};
  expect({1}, {pass, pass}, [&] {  // a step of Arnoldi
    Lamina::spmv(exec, 1, D, V.column(k - 1), 0, w);
    Lamina::orthogonalize_and_normalize(exec, basis, w, h, Kokkos::subview(R.view(), 0, 0), options);
  });
}

TEST_F(CostModel, AnyMatrixSendsEachElementThatIsNeededOnce) {
  Random random(1);
  const Sparse S = scattered(random, 200, 200, 0, 4);
  std::size_t messages = 0;
  // Drawn cuts may give all rows to one rank, and then nothing is sent.
  for (const Cuts& cuts : {Cuts::drawn(random, 200), Cuts::growing(200)}) {
    Sent sent, asked;
    for (int other = 0; other < world().size(); ++other) {
      const auto needs = [&](int user, int owner) {
        const std::set<Index> columns(S.columns.begin() + S.row_map[cuts.at[user]],
                                      S.columns.begin() + S.row_map[cuts.at[user + 1]]);
        return user == owner
                   ? 0
                   : std::distance(columns.lower_bound(cuts.at[owner]), columns.lower_bound(cuts.at[owner + 1]));
      };
      if (needs(other, world().rank()) > 0) sent[other] = {8 * needs(other, world().rank())};
      if (needs(world().rank(), other) > 0) asked[other] = {8, 8 * needs(world().rank(), other)};
    }
    const Traffic set_up = traffic_of([&] { D = distribute(S, cuts); });
    EXPECT_EQ(set_up.sent, asked);
    EXPECT_EQ(set_up.reductions.size() + set_up.other_collectives, world().size() == 1 ? 0 : 10);
    const Kokkos::View<double*> x("x", D.rows()), y("y", D.rows());
    EXPECT_EQ(traffic_of([&] { Lamina::spmv(exec, 1, D, x, 0, y); }).sent, sent);
    messages += sent.size();
  }
  EXPECT_EQ(messages > 0, world().size() > 1);
}

// On slabs, every level that lies on all ranks couples only neighbouring ones.
TEST_F(CostModel, HoldsForACycleOfMultigrid) {
  if (world().size() > 4) GTEST_SKIP() << "more ranks would gather in several groups";
  const Sparse grid = Grid{160}.matrix();
  const auto slabs = distribute(grid, Cuts::even(grid.rows));
  Lamina::BuiltPreconditioner<double> M;
  const Traffic set_up = traffic_of([&] { M = Lamina::amg(exec, slabs); });
  const Lamina::MultiVector<double> X(exec, "X", slabs.rows(), 2);
  const Traffic cycle = traffic_of([&] { Lamina::apply(exec, M, X.column(0), X.column(1)); });
  EXPECT_EQ(cycle.reductions, world().size() == 1 ? Bytes{} : Bytes{32});
  EXPECT_EQ(cycle.other_collectives, 0);
  EXPECT_EQ(cycle.sent.empty(), world().size() == 1);
  for (const auto& [rank, messages] : cycle.sent) {
    // Four products on the finest level each send one line of the grid, in float.
    if (std::abs(rank - world().rank()) != 1) continue;
    EXPECT_GE(std::count(messages.begin(), messages.end(), 4 * 160), 4);
  }
  // Only a rank that gathers a small level hears from distant ones.
  for (const Traffic& traffic : {set_up, cycle}) {
    for (const auto& [rank, messages] : traffic.sent)
      EXPECT_TRUE(std::abs(rank - world().rank()) == 1 || rank == 0 || world().rank() == 0) << rank;
  }
}

TEST_F(CostModel, AProductDoesNotAllocateAgain) {
  for (const Lamina::Op op : {Lamina::Op::none, Lamina::Op::adjoint}) expect_no_allocation(events_of_product(D, op));
}

TEST_F(CostModel, OneRankRunsTheKernelsOfThePlainMatrix) {
  if (world().size() > 1) GTEST_SKIP() << "this is about one rank";
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  const auto plain = Lamina::optimize(exec, csr_of(A));
  for (const Lamina::Op op : {Lamina::Op::none, Lamina::Op::adjoint}) {
    const Events seen = events_of_product(D, op);
    EXPECT_FALSE(seen.kernels.empty());
    EXPECT_EQ(seen.kernels, events_of_product(plain, op).kernels);
  }
}

TEST_F(CostModel, OneRankDoesNotWait) {
  if (world().size() > 1) GTEST_SKIP() << "this is about one rank";
  LAMINA_SKIP_UNLESS(tools_see_fences());
  for (const Lamina::Op op : {Lamina::Op::none, Lamina::Op::adjoint}) expect_no_fence(events_of_product(D, op));
}

TEST_F(CostModel, OwnColumnsAreMultipliedWhileMessagesAreUnderWay) {
  if (world().size() == 1) GTEST_SKIP() << "one rank does not call MPI";
  LAMINA_SKIP_UNLESS(tools_see_kernels());
  for (const Lamina::Op op : {Lamina::Op::none, Lamina::Op::adjoint}) {
    const Events seen = events_of_product(D, op);
    const auto wait = std::find(seen.kernels.begin(), seen.kernels.end(), "MPI_Wait");
    EXPECT_NE(wait, seen.kernels.end());
    EXPECT_NE(std::find(seen.kernels.begin(), wait, "MPI_Isend"), wait);
    EXPECT_TRUE(wait != seen.kernels.begin() && wait[-1].rfind("Lamina::spmv::", 0) == 0 &&
                wait[-1] != "Lamina::spmv::halo");
  }
}

TEST_F(CostModel, TheOptionDecidesWhichBufferMpiGets) {
  if (world().size() == 1) GTEST_SKIP() << "one rank does not call MPI";
  const auto staged = distribute(A, Cuts::even(n), {}, {{}, false});
  const auto says_staged = [](const auto& matrix) { return matrix.describe().find("pinned") != std::string::npos; };
  EXPECT_TRUE(says_staged(staged));
  EXPECT_NE(says_staged(D), mpi_says_it_takes_device_buffers());
  EXPECT_EQ(buffer_of(D) == buffer_of(staged), says_staged(D));
}

TEST_F(CostModel, ForcedDeviceBuffersReachMpi) {
  if (world().size() == 1) GTEST_SKIP() << "one rank does not call MPI";
  if (!may_force_device_buffers()) GTEST_SKIP() << "MPI does not say that it takes device memory";
  const void* staged = buffer_of(distribute(A, Cuts::even(n), {}, {{}, false}));
  const auto direct = distribute(A, Cuts::even(n), {}, {{}, true});
  EXPECT_NE(buffer_of(direct), staged);
  EXPECT_FALSE(mentions(direct.describe(), "pinned"));
}

TEST_F(CostModel, TheDuplicatesOfAnMpiCommAreMadeOnceAndFreed) {
  if (world().size() == 1) GTEST_SKIP() << "one rank does not call MPI";
  const Traffic traffic = traffic_of([&] { V.with_communicator(MPI_COMM_WORLD).columns(0, 1); });
  EXPECT_EQ(std::pair(traffic.duplicates, traffic.frees), std::pair(2, 2));
}

}  // namespace
}  // namespace Testing
