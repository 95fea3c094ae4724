// What a Solver chooses, what it takes, and how it follows new values.
#include <KokkosSparse_CrsMatrix.hpp>

#include "Solving.hpp"
#include "Subject.hpp"
#include "ToolsEvents.hpp"

namespace Testing {
namespace {

using Lamina::Cause;
using Lamina::Method;
using Lamina::Preconditioner;

template <class Scalar>
struct Choosing : SolverFixture<Scalar> {
  void expect_choice(const Sparse& A, Method method, Preconditioner preconditioner, const std::string& words) {
    const auto solver = this->solver_for(A);
    const Dense b = this->vectors(A.rows);
    const Solution found = solved(solver, b);
    EXPECT_TRUE(solves(A, b, found, this->tolerance));
    EXPECT_EQ(to_string(found.report.method), to_string(method));
    EXPECT_EQ(to_string(found.report.preconditioner), to_string(preconditioner));
    EXPECT_TRUE(mentions(solver.describe(), words));
  }
};
TYPED_TEST_SUITE(Choosing, SolverScalars, );

TYPED_TEST(Choosing, TheMatrixDecidesTheMethod) {
  Grid grid = this->grid(8);
  this->expect_choice(grid.matrix(), Method::cg, Preconditioner::jacobi, "is Hermitian");
  this->expect_choice(times(-1, grid.matrix()), Method::cg, Preconditioner::jacobi, "one sign");
  this->expect_choice(saddle_point(grid.matrix(), 5), Method::minres, Preconditioner::jacobi, "5 zeros replaced");
  grid.wind = 0.25;
  this->expect_choice(grid.matrix(), Method::bicgstab, Preconditioner::jacobi, "not Hermitian");
}

TYPED_TEST(Choosing, AHugeRowDoesNotHideAnAsymmetry) {
  Grid grid = this->grid(8);
  grid.wind = 1;
  Sparse A = grid.matrix();
  A.values[0] = 0x1p80;
  this->expect_choice(A, Method::bicgstab, Preconditioner::jacobi, "not Hermitian");
}

TYPED_TEST(Choosing, AnIndefiniteMatrixPassesFromCgToMinres) {
  Grid grid = this->grid(8);
  grid.shift = -1.5;
  this->expect_choice(grid.matrix(), Method::minres, Preconditioner::jacobi, "cg with jacobi found the matrix or");
}

TYPED_TEST(Choosing, ABreakdownPassesToGmres) {
  // r^H A r is zero for any real r.
  Dense A(6, 6);
  for (Index i = 0; i < 6; ++i) A(i, 5 - i) = i < 3 ? 1 : -1;
  const Dense b(6, 1, 1);
  const auto solver = this->solver_for(sparse_from(A));
  const Solution found = solved(solver, b);
  EXPECT_TRUE(solves(sparse_from(A), b, found, this->tolerance));
  EXPECT_EQ(found.report.method, Method::gmres);
  EXPECT_TRUE(mentions(solver.describe(), "bicgstab with jacobi ended in"));
}

TYPED_TEST(Choosing, NewValuesMayBeAnything) {
  Grid grid = this->grid(24);
  const auto csr = csr_of<TypeParam>(grid.matrix());
  const Dense b = this->vectors(csr.rows());
  const Lamina::Solver<TypeParam> solver(this->exec, csr, reporting());
  const auto update_and_solve = [&](const Sparse& A) {
    csr.update_values(this->exec, view_of<TypeParam>(A.values));
    solver.update_values(this->exec, csr);
    return solved(solver, b);
  };
  grid.contrast = 3;
  EXPECT_TRUE(solves(grid.matrix(), b, update_and_solve(grid.matrix()), this->tolerance));
  EXPECT_EQ(update_and_solve(times(NAN, grid.matrix())).report.cause, Cause::not_finite);
  grid.wind = 2;
  const Solution found = update_and_solve(grid.matrix());
  EXPECT_TRUE(solves(grid.matrix(), b, found, this->tolerance));
  EXPECT_EQ(found.report.method, Method::bicgstab);
  for (const Preconditioner preconditioner : all_preconditioners) {
    const auto updated = this->solver_for(this->grid(24).matrix(), reporting(Method::gmres, preconditioner));
    updated.update_values(this->exec, csr);
    const Solution fresh = solved(this->solver_for(grid.matrix(), reporting(Method::gmres, preconditioner)), b);
    EXPECT_NEAR(solved(updated, b).report.iterations, fresh.report.iterations, 1) << to_string(preconditioner);
  }
}

struct Solvers : SolverFixture<double> {
  Sparse A = Grid{12, false, true, 0, 0, 3}.matrix();
  Lamina::CsrMatrix<double> csr = csr_of(A);
  Dense b = vectors(A.rows);

  Lamina::Operator<double> as_function(const std::function<void()>& on_each_call = [] {}) const {
    return {A.rows, A.rows, [matrix = csr, on_each_call](const Exec& instance, auto x, auto y) {
              on_each_call();
              Lamina::spmv(instance, 1, matrix, x, 0, y);
            }};
  }
};

TEST_F(Solvers, TakeEveryKindOfMatrix) {
  const int iterations = solved(solver_for(A), b).report.iterations;
  const auto check = [&](const auto& matrix) {
    const Solution found = solved(Lamina::Solver<double>(exec, matrix), b);
    EXPECT_TRUE(solves(A, b, found));
    EXPECT_NEAR(found.report.iterations, iterations, 2);
  };
  const auto check_with_ilu = [&](const auto& matrix) {
    check(matrix);
    EXPECT_TRUE(
        solves(A, b, solved(Lamina::Solver<double>(exec, matrix, reporting(Method::cg, Preconditioner::ilu)), b)));
  };
  Sparse unsorted = A;
  std::swap(unsorted.columns[0], unsorted.columns[1]);
  std::swap(unsorted.values[0], unsorted.values[1]);
  check_with_ilu(Lamina::to_crs(csr_of(unsorted)));
  check_with_ilu(Lamina::optimize(exec, csr));
  check_with_ilu(Lamina::CooMatrix<double>(A.rows, A.cols, view_of<int>(A.row_indices()), csr.entries(), csr.values()));
  check(csr_of<double, Exec, std::int64_t>(A));
  check(Lamina::Operator<double>(csr));
}

TEST_F(Solvers, AFunctionIsFirstCalledByASolve) {
  int calls = 0;
  const Lamina::Solver<double> solver(exec, as_function([&] { ++calls; }));
  EXPECT_EQ(calls, 0);
  const Solution found = solved(solver, b);
  EXPECT_TRUE(solves(A, b, found));
  EXPECT_EQ(found.report.method, Method::cg);
  EXPECT_EQ(found.report.preconditioner, Preconditioner::none);
  calls = 0;
  EXPECT_EQ(solved(solver, side_by_side(b, Dense(A.rows, 1))).report.iterations, found.report.iterations);
  EXPECT_EQ(calls, found.report.iterations + 2);  // and one for the true residual of each column
}

TEST_F(Solvers, TakeAPreconditionerOfTheCallers) {
  const Solution own = solved(Lamina::Solver<double>(exec, as_function(), Lamina::ilu(exec, csr)), b);
  EXPECT_TRUE(solves(A, b, own));
  EXPECT_EQ(own.report.method, Method::cg);
  EXPECT_NEAR(own.report.iterations,
              solved(solver_for(A, reporting(Method::cg, Preconditioner::ilu)), b).report.iterations, 1);

  // A few steps of another solver are no linear map, which only flexible GMRES allows.
  Lamina::SolverOptions few = reporting();
  few.max_iterations = 6;
  const Lamina::Operator<double> varying(
      A.rows, A.rows,
      [inner = solver_for(A, few)](const Exec& instance, auto x, auto y) { Lamina::solve(instance, inner, x, y); });
  const Solution nested = solved(Lamina::Solver<double>(exec, csr, varying), b);
  EXPECT_TRUE(solves(A, b, nested));
  EXPECT_EQ(nested.report.method, Method::gmres);
  EXPECT_LT(nested.report.iterations, 25);
}

TEST_F(Solvers, AFirstGuessAndTheTwoTolerances) {
  Lamina::SolverOptions options = reporting();
  options.first_guess = true;
  options.tolerance = 1e-3;
  const auto solver = solver_for(A, options);
  const Dense zeros(A.rows, 1);
  const Solution rough = solved(solver, b, &zeros), again = solved(solver, b, &rough.x);
  EXPECT_TRUE(solves(A, b, rough, 1e-3));
  EXPECT_EQ(again.report.iterations, 0);
  EXPECT_TRUE(same(again.x, rough.x));
  EXPECT_TRUE(same(solved(solver, zeros, &rough.x).x, zeros));

  solver.set_tolerance(0, 1e-9 * length_of(b, nullptr));
  solver.set_tolerance(0);  // which keeps the absolute one
  const Solution continued = solved(solver, b, &rough.x), whole = solved(solver, b, &zeros);
  EXPECT_TRUE(solves(A, b, continued, 1e-9));
  EXPECT_LT(continued.report.iterations, whole.report.iterations);
}

TEST_F(Solvers, TheTrueResidualComesFromTheCallersMatrix) {
  const Lamina::Solver<double> solver(exec, csr, reporting());
  const Sparse negated = times(-1, A);
  csr.update_values(exec, view_of<double>(negated.values));
  const Solution found = solved(solver, b);
  EXPECT_FALSE(found.report.converged);
  EXPECT_NEAR(found.report.residual, relative_residual(negated, found.x, b), 1e-12);
}

TEST_F(Solvers, RebuildTakesAnotherPatternAndSize) {
  const auto solver = solver_for(A);
  solved(solver, b);
  const Sparse larger = saddle_point(A, 3);
  EXPECT_TRUE(throws([&] { solver.update_values(exec, csr_of(larger)); }, "147 x 147, but was 144 x 144"));
  EXPECT_TRUE(throws([&] { solver.update_values(exec, csr_of(shuffled(random, A))); }, "another format or pattern"));
  EXPECT_TRUE(solves(A, b, solved(solver, b)));
  solver.rebuild(exec, csr_of(larger));
  const Dense longer = vectors(larger.rows);
  EXPECT_TRUE(solves(larger, longer, solved(solver, longer)));
}

TEST_F(Solvers, AStencilGetsHalfStorageOrATable) {
  EXPECT_TRUE(mentions(solver_for(Grid{200}.matrix()).describe(), "table of repeated values"));
  Sparse varied = Grid{200, false, true, 0, 0, 20}.matrix();
  const std::vector<Index> rows = varied.row_indices();
  for (Index e = 0; e < varied.nnz(); ++e)
    varied.values[e] *= 1 + 1e-9 * static_cast<double>(rows[e] + varied.columns[e]);
  EXPECT_TRUE(mentions(solver_for(varied).describe(), "half storage"));
}

TEST_F(Solvers, AScatteredMatrixIsRenumberedOutOfSight) {
  Grid grid{default_space_is_host() ? 370 : 730, false, true, 8, 0, 2};
  Sparse S = shuffled(random, grid.matrix());
  // The map from the caller's values must pass through the sorting of a row, and then the renumbering.
  std::swap(S.columns[0], S.columns[1]);
  std::swap(S.values[0], S.values[1]);
  const Dense right = vectors(S.rows);
  const auto solver = solver_for(S);
  EXPECT_TRUE(mentions(solver.describe(), "renumbered"));
  const Solution found = solved(solver, right);
  EXPECT_TRUE(solves(S, right, found));
  EXPECT_LE(found.report.iterations, 18);

  const std::vector<Index> rows = S.row_indices();
  for (Index e = 0; e < S.nnz(); ++e) S.values[e] *= 1 + rows[e] % 5;
  solver.update_values(exec, csr_of(S));
  const Solution updated = solved(solver, right);
  EXPECT_TRUE(solves(S, right, updated));
  EXPECT_LE(updated.report.iterations, 12);
  EXPECT_FALSE(
      mentions(solver_for(S, reporting(Method::gmres, Preconditioner::block_jacobi)).describe(), "renumbered"));
}

TEST_F(Solvers, ASecondSolveAllocatesNothing) {
  const auto right = multivector_of<double>(vectors(A.rows, 3)), x = multivector_of<double>(vectors(A.rows, 3));
  for (const Method method : all_methods) {
    for (const Preconditioner preconditioner : all_preconditioners) {
      const auto solver = solver_for(A, reporting(method, preconditioner));
      const auto solve = [&] {
        Lamina::solve(exec, solver, right, x);
        Lamina::solve(exec, solver, right.column(0), x.column(0));
      };
      const std::size_t bytes = solver.bytes();
      solve();
      EXPECT_GE(solver.bytes(), bytes + 4 * 3 * A.rows * sizeof(double));
      expect_no_allocation(record(solve));
    }
  }
}

TEST_F(Solvers, AllKernelsAndAllocationsAreLabelled) {
  const auto right = view_of<double>(b.values), x = view_of<double>(b.values);
  expect_labelled(record([&] {
    for (const Method method : all_methods) {
      for (const Preconditioner preconditioner : all_preconditioners)
        Lamina::solve(exec, Lamina::Solver<double>(exec, csr, reporting(method, preconditioner)), right, x);
    }
    Lamina::eigs(exec, csr, 2);
    Lamina::eigs(exec, csr, 2, Lamina::End::smallest, {{}, {}, Lamina::ilu(exec, csr)});
  }));
}

TEST_F(Solvers, BadOptionsAreRefused) {
  const auto refuses = [&](auto member, auto value, const std::string& words) {
    Lamina::SolverOptions options;
    options.*member = value;
    return throws([&] { solver_for(A, options); }, words);
  };
  using Options = Lamina::SolverOptions;
  EXPECT_TRUE(refuses(&Options::tolerance, -1.0, "tolerance is -1"));
  EXPECT_TRUE(refuses(&Options::tolerance, NAN, "tolerance is nan"));
  EXPECT_TRUE(refuses(&Options::absolute_tolerance, INFINITY, "absolute_tolerance is inf"));
  EXPECT_TRUE(refuses(&Options::max_iterations, -1, "max_iterations is -1"));
  EXPECT_TRUE(refuses(&Options::restart, 0, "restart is 0"));
  EXPECT_TRUE(refuses(&Options::method, static_cast<Method>(9), "no Lamina::Method"));
  EXPECT_TRUE(refuses(&Options::preconditioner, static_cast<Preconditioner>(-1), "no Lamina::Preconditioner"));
  EXPECT_TRUE(refuses(&Options::block_size, 33, "block_size is 33"));
  EXPECT_TRUE(refuses(&Options::degree, 0, "degree is 0"));
  EXPECT_TRUE(refuses(&Options::fill_level, -1, "fill_level is -1"));
  EXPECT_TRUE(throws([&] { solver_for(A).set_tolerance(-1); }, "tolerance is -1"));
  EXPECT_TRUE(throws([&] { Lamina::Solver<double>(exec, csr, csr, reporting(Method::cg, Preconditioner::ilu)); },
                     "options ask for ilu"));
}

TEST_F(Solvers, BadShapesAreRefusedBeforeXIsWritten) {
  Sparse wide = A;
  ++wide.cols;
  EXPECT_TRUE(throws([&] { solver_for(wide); }, "must be square, but is 144 x 145"));
  EXPECT_TRUE(throws([&] { Lamina::Solver<double>(exec, csr, csr_of(Grid{3}.matrix())); }, "preconditioner is 9 x 9"));
  const Lamina::Solver<double> solver(exec, csr);
  const auto x = view_of<double>(b.values), shorter = view_of<double>(Numbers(5, 1));
  EXPECT_TRUE(throws([&] { Lamina::solve(exec, solver, shorter, x); }, "b is 5 x 1"));
  EXPECT_TRUE(throws([&] { Lamina::solve(exec, solver, x, shorter); }, "x is 5 x 1"));
  EXPECT_TRUE(throws([&] { Lamina::solve(exec, solver, x, x); }, "shares"));
  EXPECT_TRUE(
      throws([&] { Lamina::solve(exec, solver, x, Kokkos::View<double*>(csr.values().data(), A.rows)); }, "shares"));
  EXPECT_TRUE(throws([&] { Lamina::solve(exec, Lamina::Solver<double>(), x, shorter); }, "has no matrix"));
  EXPECT_TRUE(throws([&] { solver.set_null_space(exec, shorter); }, "V is 5 x 1"));
  EXPECT_TRUE(throws([&] { solver.set_null_space(exec, view_of<double>(Numbers(A.rows, NAN))); }, "Inf or NaN"));
  EXPECT_TRUE(same(vector_of(x), b.values));
}

TEST_F(Solvers, APreconditionerThatCannotBeBuiltIsRefused) {
  for (const Preconditioner preconditioner : {Preconditioner::jacobi, Preconditioner::chebyshev}) {
    const auto options = reporting(Method::gmres, preconditioner);
    EXPECT_TRUE(throws([&] { solver_for(saddle_point(A, 4), options); }, "row 144 (counting from 0) has a zero"));
    EXPECT_TRUE(throws([&] { solved(Lamina::Solver<double>(exec, as_function(), options), b); }, "needs the diagonal"));
  }
  EXPECT_TRUE(throws([&] { solver_for(saddle_point(A, 4), reporting(Method::gmres, Preconditioner::block_jacobi)); },
                     "rows 144 to 147"));
  EXPECT_TRUE(throws([&] { Lamina::ilu(exec, as_function()); }, "needs a sparse matrix"));

  // The solver is then of no use, until it gets better values.
  const auto solver = solver_for(A, reporting(Method::cg, Preconditioner::jacobi));
  EXPECT_TRUE(throws([&] { solver.update_values(exec, csr_of(times(0, A))); }, "row 0"));
  EXPECT_TRUE(throws([&] { solved(solver, b); }, "row 0"));
  solver.update_values(exec, csr);
  EXPECT_TRUE(solves(A, b, solved(solver, b)));
}

TEST_F(Solvers, ValuesThatAreNotFiniteAreNamed) {
  for (const double bad : {NAN, INFINITY}) {
    for (const Method method : all_methods) {
      Sparse spoilt = A;
      spoilt.values[A.row_map[7]] = bad;
      const Solution of_matrix = solved(solver_for(spoilt, reporting(method, Preconditioner::ilu)), b);
      EXPECT_EQ(of_matrix.report.cause, Cause::not_finite);
      EXPECT_TRUE(mentions(of_matrix.report.message, "row 7"));

      Dense two = side_by_side(b, b);
      two(3, 0) = bad;
      const Solution of_b = solved(solver_for(A, reporting(method)), two);
      EXPECT_EQ(of_b.report.cause, Cause::not_finite);
      EXPECT_TRUE(mentions(of_b.report.message, "in column 0, b is not finite"));
      EXPECT_LE(relative_residual(A, columns_of(of_b.x, 1, 2), b), 1e-8);

      Lamina::SolverOptions options = reporting(method);
      options.first_guess = true;
      EXPECT_TRUE(mentions(solved(solver_for(A, options), b).report.message, "first guess"));

      const Lamina::Operator<double> M(A.rows, A.rows, [bad, calls = 0](const Exec& instance, auto x, auto y) mutable {
        Lamina::axpby(instance, ++calls < 5 ? 1 : bad, x, 0, y);
      });
      const Solution of_function = solved(Lamina::Solver<double>(exec, csr, M, reporting(method)), b);
      EXPECT_EQ(of_function.report.cause, Cause::not_finite) << to_string(method);
      EXPECT_NEAR(of_function.report.residual, relative_residual(A, of_function.x, b), 1e-12);
    }
  }
}

TEST_F(Solvers, AnInconsistentSystemNeverConverges) {
  Grid neumann{6};
  neumann.has_walls = false;
  for (const Sparse& singular : {neumann.matrix(), times(0, neumann.matrix()), sparse_from(Dense(36, 36))}) {
    const Dense right = vectors(singular.rows) + Dense(singular.rows, 1, 1);
    for (const Method method : {Method::automatic, Method::cg, Method::minres, Method::gmres, Method::bicgstab}) {
      Lamina::SolverOptions options = reporting(method);
      options.max_iterations = 1000;
      const auto solver = solver_for(singular, options);
      const std::string before = solver.describe().substr(0, 30);
      const Solution found = solved(solver, right);
      EXPECT_FALSE(found.report.converged);
      EXPECT_TRUE(mentions(found.report.message, "singular"));
      EXPECT_TRUE(std::isfinite(largest_entry(found.x)));
      EXPECT_EQ(solver.describe().substr(0, 30), before);
    }
  }
}

TEST_F(Solvers, MinresStopsAtTheLeastResidualOfAnInconsistentSystem) {
  const Sparse neumann = Grid{12, false, false}.matrix();
  const Dense right = product(Lamina::Op::none, 1, neumann, b, 1, Dense(A.rows, 1, 1e-5));
  const Solution found = solved(solver_for(neumann, reporting(Method::minres, Preconditioner::none)), right);
  EXPECT_NEAR(found.report.residual, 12e-5 / length_of(right, nullptr), 1e-8);
  EXPECT_LT(found.report.iterations, 1000);
  EXPECT_TRUE(mentions(found.report.message, "set_null_space"));
}

TEST_F(Solvers, ARightHandSideInTheNullSpaceGivesZero) {
  for (const Index edge : {3, 7, 10}) {
    const auto solver = solver_for(Grid{edge, false, false}.matrix());
    solver.set_null_space(exec, view_of<double>(Numbers(edge * edge, 1)));
    const Solution found = solved(solver, Dense(edge * edge, 1, 0.3));
    EXPECT_TRUE(found.report.converged);
    EXPECT_EQ(largest_entry(found.x), 0);
  }
}

TEST_F(Solvers, AHugeRowDoesNotPassStagnationOffAsRounding) {
  // GMRES(1) gains nothing on a skew-symmetric matrix.
  Dense skew(3, 3);
  skew(0, 1) = 1, skew(1, 0) = -1, skew(2, 2) = 1e30;
  Lamina::SolverOptions options = reporting(Method::gmres);
  options.restart = 1;
  options.first_guess = true;
  const Dense guess = column_of({3, 3, 0});
  const Solution found = solved(solver_for(sparse_from(skew), options), column_of({1, 1, 0}), &guess);
  EXPECT_EQ(found.report.preconditioner, Preconditioner::ilu);
}

TEST_F(Solvers, AMethodThatDoesNotApplySaysSo) {
  const Sparse indefinite = Grid{12, false, true, -1.5}.matrix();
  EXPECT_EQ(solved(solver_for(indefinite, reporting(Method::cg)), b).report.cause, Cause::indefinite);
  const Lamina::Solver<double> minres(exec, csr, csr_of(times(-1, A)), reporting(Method::minres));
  EXPECT_EQ(solved(minres, b).report.cause, Cause::indefinite);
  EXPECT_TRUE(
      mentions(solved(solver_for(Grid{12, false, true, 0, 30}.matrix(), reporting(Method::cg)), b).report.message,
               "not Hermitian"));
  EXPECT_TRUE(throws([&] { solved(solver_for(A, {{}, 0, 3}), b); }, "reached the iteration limit at iteration 3"));
  EXPECT_THROW(solved(solver_for(A, {{}, 0, 0}), b), Lamina::NotConverged);
}

TEST_F(Solvers, ACallbackMayThrowButNotSolveWithTheSameSolver) {
  std::function<void()> meddle = [] {};
  Lamina::SolverOptions options;
  options.monitor = [&](int, double) { meddle(); };
  for (const auto& solver : {solver_for(A, options), Lamina::Solver<double>(exec, as_function([&] { meddle(); }))}) {
    for (const int fatal_call : {1, 9}) {
      meddle = [calls = 0, fatal_call]() mutable {
        if (++calls == fatal_call) throw std::domain_error("from the callback");
      };
      EXPECT_THROW(solved(solver, b), std::domain_error);
    }
    meddle = [&] { solved(solver, b); };
    EXPECT_TRUE(throws([&] { solved(solver, b); }, "in use"));
    meddle = [] {};
    EXPECT_TRUE(solves(A, b, solved(solver, b)));
  }
}

}  // namespace
}  // namespace Testing
