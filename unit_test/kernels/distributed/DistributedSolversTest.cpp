// The solvers over ranks, against the plain reference's residual and against one rank.
#include "Shares.hpp"

namespace Testing {
namespace {

template <class Scalar>
struct SolvingOnRanks : SolverFixture<Scalar> {};
TYPED_TEST_SUITE(SolvingOnRanks, RankScalars, );

TYPED_TEST(SolvingOnRanks, EveryMethodWithEveryPreconditioner) {
  Index turn = 0;
  for (const Lamina::Method method : all_methods) {
    const Sparse A = Grid{9, this->complex, true, 0, needs_symmetry(method) ? 0 : 1.5, 2}.matrix();
    for (const Lamina::Preconditioner preconditioner : all_preconditioners) {
      SCOPED_TRACE(to_string(method) + ", " + to_string(preconditioner));
      const PathInTurn path(++turn);
      const Cuts cuts = Cuts::drawn(this->random, A.rows);
      const Dense b = this->vectors(A.rows, 1 + turn % 3);
      const auto options = reporting(method, preconditioner);
      const Solution found = solved_on_ranks<TypeParam>({this->exec, distribute<TypeParam>(A, cuts), options}, cuts, b);
      EXPECT_TRUE(solves(A, b, found, this->tolerance));
      EXPECT_TRUE(same_on_all_ranks({found.report.residual, static_cast<double>(found.report.iterations)}));
      // These depend on the split. So does multigrid here, which inverts so small a matrix if one rank has it.
      if (preconditioner == Lamina::Preconditioner::ilu || preconditioner == Lamina::Preconditioner::block_jacobi ||
          preconditioner == Lamina::Preconditioner::amg)
        continue;
      const int alone = solved(this->solver_for(A, options), b).report.iterations;
      EXPECT_NEAR(found.report.iterations, alone, 2 + alone / 8.0);
    }
  }
}

TYPED_TEST(SolvingOnRanks, EigsByBothMethods) {
  Grid grid = this->grid(7);
  const Cuts cuts = Cuts::drawn(this->random, 49);
  const auto A = distribute<TypeParam>(grid.matrix(), cuts);
  const std::vector<double> spectrum = grid.eigenvalues();
  grid.shift = 4;
  for (const bool is_preconditioned : {false, true}) {
    Lamina::EigenOptions<TypeParam> options{{}, distribute<TypeParam>(grid.matrix(), cuts)};
    if (is_preconditioned) options.preconditioner = Lamina::ilu(this->exec, A);
    const auto result = Lamina::eigs(this->exec, A, 3, Lamina::End::smallest, options);
    for (int j = 0; j < 3; ++j) EXPECT_NEAR(result.values[j], spectrum[j] / (spectrum[j] + 4), 100 * this->epsilon);
    EXPECT_EQ(result.vectors.communicator().size(), world().size());
  }
}

struct SolversOnRanks : SolverFixture<double> {
  Sparse A = Grid{8}.matrix();
  Cuts cuts = Cuts::even(A.rows);
  Lamina::DistributedMatrix<double> D = distribute(A, cuts);
  Dense b = vectors(A.rows);
};

TEST_F(SolversOnRanks, AnAsymmetryBetweenRanksIsFound) {
  Sparse turned = A;
  turned.values[turned.row_map[cuts.at[1] - 1]] *= 0.5;
  turned.values[turned.row_map[cuts.at[1]] - 1] *= 1.5;
  const Lamina::Solver<double> solver(exec, D);
  EXPECT_EQ(solved_on_ranks(solver, cuts, b).report.method, Lamina::Method::cg);
  D.update_values(exec, view_of<double>(cuts.own(turned).values));
  solver.update_values(exec, D);
  const Solution found = solved_on_ranks(solver, cuts, b);
  EXPECT_TRUE(solves(turned, b, found));
  EXPECT_EQ(found.report.method, Lamina::Method::bicgstab);
}

TEST_F(SolversOnRanks, ANullSpaceSpansTheRanks) {
  const Sparse neumann = Grid{8, false, false}.matrix();
  const Dense ones(A.rows, 1, 1);
  const Lamina::Solver<double> solver(exec, distribute(neumann, cuts));
  solver.set_null_space(exec, multivector_of<double>(cuts.own(ones)));
  EXPECT_TRUE(solves(neumann, b - (1.0 / 64) * (ones * (adjoint(ones) * b)), solved_on_ranks(solver, cuts, b)));
}

TEST_F(SolversOnRanks, ArgumentsThatDifferBetweenRanksAreRefusedOnAll) {
  if (world().size() == 1) GTEST_SKIP() << "one rank cannot differ";
  using Lamina::End;
  const bool odd = is_last_rank();
  const Lamina::Solver<double> solver(exec, D);
  EXPECT_TRUE(throws([&] { solver.set_tolerance(odd ? -1 : 0.1); }, "tolerance is -1"));
  EXPECT_TRUE(throws([&] { solver.set_tolerance(odd ? std::nextafter(0.1, 1.0) : 0.1); }, "differ"));
  EXPECT_TRUE(throws([&] { solver.set_tolerance(0.1, odd ? 1 : 0); }, "differ"));
  EXPECT_TRUE(solves(A, b, solved_on_ranks(solver, cuts, b)));
  EXPECT_TRUE(throws([&] { Lamina::Solver<double>(exec, D, odd ? reporting() : Lamina::SolverOptions()); }, "differ"));

  EXPECT_TRUE(throws([&] { Lamina::eigs(exec, D, odd ? 1 : 2); }, "differ"));
  EXPECT_TRUE(throws([&] { Lamina::eigs(exec, D, 1, odd ? End::smallest : End::largest); }, "differ"));
  std::vector<Lamina::EigenOptions<double>> options(5);
  options[0].tolerance = 1e-3;
  options[1].max_iterations = 1;
  options[2].throw_on_failure = false;
  options[3].mass = D;
  options[4].preconditioner = D;
  for (auto& own : options) {
    if (!odd) own = {};
    EXPECT_TRUE(throws([&] { Lamina::eigs(exec, D, 1, End::smallest, own); }, "differ"));
  }
  EXPECT_TRUE(
      throws([&] { Lamina::transpose(exec, D, odd ? Lamina::Op::adjoint : Lamina::Op::transpose); }, "differs"));
}

TEST_F(SolversOnRanks, AFailureOnOneRankThrowsOnAll) {
  Sparse spoilt = A;
  spoilt.values.back() = 0;
  const auto jacobi = reporting(Lamina::Method::cg, Lamina::Preconditioner::jacobi);
  EXPECT_TRUE(throws([&] { Lamina::Solver<double>(exec, distribute(spoilt, cuts), jacobi); },
                     "row 63 (counting from 0) has a zero"));
  spoilt.values.back() = NAN;
  EXPECT_TRUE(
      mentions(solved_on_ranks<double>({exec, distribute(spoilt, cuts), jacobi}, cuts, b).report.message, "row 63"));

  int calls_left = -1;
  const auto meddle = [&] {
    if (is_last_rank() && calls_left-- == 0) throw Lamina::Error("from the callback");
  };
  Lamina::SolverOptions watched;
  if (is_last_rank()) watched.monitor = [&](int, double) { meddle(); };
  const Lamina::Operator<double> own_rows(D.rows(), D.rows(), [&](const Exec& instance, auto x, auto y) {
    meddle();
    Lamina::copy(instance, x, y);
  });
  for (const auto& solver : {Lamina::Solver<double>(exec, D, watched), Lamina::Solver<double>(exec, D, own_rows)}) {
    for (const int fatal_call : {0, 6}) {
      calls_left = fatal_call;
      EXPECT_TRUE(throws([&] { solved(solver, cuts.own(b)); }, "from the callback"));
    }
    EXPECT_TRUE(throws([&] { solved(solver, Dense(D.rows() + (is_last_rank() ? 1 : 0), 1)); }, "b is"));
    if (world().size() > 1) {
      EXPECT_TRUE(throws([&] { solved(solver, Dense(D.rows(), is_last_rank() ? 0 : 2)); }, "not on all ranks"));
    }
    EXPECT_TRUE(solves(A, b, solved_on_ranks(solver, cuts, b)));
  }
  for (const Lamina::EigenOptions<>& options :
       {Lamina::EigenOptions<>{{}, own_rows}, Lamina::EigenOptions<>{{}, {}, own_rows}}) {
    calls_left = 30;
    EXPECT_TRUE(throws([&] { Lamina::eigs(exec, D, 2, Lamina::End::smallest, options); }, "from the callback"));
  }
}

}  // namespace
}  // namespace Testing
