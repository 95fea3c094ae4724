// Every method with every preconditioner, for each scalar type and path, against the plain reference's residual.
#include "Solving.hpp"
#include "Subject.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {

template <class Scalar>
struct Krylov : SolverFixture<Scalar> {
  // The kind of matrix that a method is for.
  static Sparse matrix_for(Lamina::Method method, Index edge = 12) {
    Grid grid = Krylov::grid(edge);
    grid.contrast = 2;
    grid.wind = needs_symmetry(method) ? 0 : 1.5;
    return grid.matrix();
  }
};
TYPED_TEST_SUITE(Krylov, SolverScalars, );

TYPED_TEST(Krylov, EveryMethodConvergesWithEveryPreconditioner) {
  for (const Lamina::Method method : all_methods) {
    const Sparse A = this->matrix_for(method);
    const Dense b = this->vectors(A.rows);
    std::map<Lamina::Preconditioner, int> iterations;
    for (const Lamina::Preconditioner preconditioner : all_preconditioners) {
      for (const Path path : paths()) {
        SCOPED_TRACE(to_string(method) + ", " + to_string(preconditioner) + ", path " + std::to_string(int(path)));
        take_path(path);
        const Solution found = solved(this->solver_for(A, reporting(method, preconditioner)), b);
        EXPECT_TRUE(solves(A, b, found, this->tolerance));
        EXPECT_EQ(found.report.method, method);
        EXPECT_EQ(found.report.preconditioner, preconditioner);
        const int first = iterations.emplace(preconditioner, found.report.iterations).first->second;
        EXPECT_NEAR(found.report.iterations, first, 2 + first / 8.0);
      }
    }
    for (const auto strong : {Lamina::Preconditioner::chebyshev, Lamina::Preconditioner::ilu})
      EXPECT_LT(iterations[strong], 0.6 * iterations[Lamina::Preconditioner::jacobi]) << to_string(method);
  }
}

// A restart from the true residual would mend a wrong recurrence, and hide it.
TYPED_TEST(Krylov, TheEstimateOfEachStepIsTheTrueResidual) {
  for (const Lamina::Method method : all_methods) {
    const Sparse A = this->matrix_for(method);
    const Dense b = this->vectors(A.rows);
    for (const auto preconditioner : {Lamina::Preconditioner::jacobi, Lamina::Preconditioner::block_jacobi}) {
      for (const int limit : {1, 2, 7}) {
        SCOPED_TRACE(to_string(method) + ", " + to_string(preconditioner) + ", " + std::to_string(limit));
        Lamina::SolverOptions options = reporting(method, preconditioner);
        options.max_iterations = limit;
        options.restart = 4;
        const Solution unwatched = solved(this->solver_for(A, options), b);
        std::vector<double> estimates;
        options.monitor = [&](int iteration, double residual) {
          estimates.push_back(residual);
          EXPECT_EQ(iteration, estimates.size());
        };
        const Solution found = solved(this->solver_for(A, options), b);
        EXPECT_EQ(found.report.cause, Lamina::Cause::iteration_limit);
        EXPECT_EQ(found.report.iterations, limit);
        ASSERT_EQ(estimates.size(), limit);
        EXPECT_NEAR(estimates.back(), relative_residual(A, found.x, b), 1000 * this->epsilon);
        EXPECT_NEAR(estimates.back(), found.report.residual, 1000 * this->epsilon);
        EXPECT_TRUE(same(found.x, unwatched.x));
      }
    }
  }
}

TYPED_TEST(Krylov, StepsThatAreQueuedPastConvergenceChangeNothing) {
  take_path(default_space_is_host() ? Path::gpu_schedule : Path::tuned);
  for (const Lamina::Method method : all_methods) {
    const Sparse A = this->matrix_for(method, 20);
    const Dense b = this->vectors(A.rows, 2);
    for (const auto preconditioner : {Lamina::Preconditioner::jacobi, Lamina::Preconditioner::chebyshev}) {
      Lamina::SolverOptions options = reporting(method, preconditioner);
      const auto solver = this->solver_for(A, options);
      options.monitor = [](int, double) {};
      const Solution watched = solved(this->solver_for(A, options), b);
      EXPECT_TRUE(solves(A, b, watched, this->tolerance));
      for (int repeat = 0; repeat < 2; ++repeat) {
        const Solution ahead = solved(solver, b);
        EXPECT_EQ(ahead.report.iterations, watched.report.iterations) << to_string(method);
        EXPECT_TRUE(same(ahead.x, watched.x)) << to_string(method);
      }
    }
  }
}

TYPED_TEST(Krylov, SeveralRightHandSidesOfAnySizeAndLayout) {
  for (const Lamina::Method method : all_methods) {
    const Sparse A = this->matrix_for(method, 8);
    // One column is zero, one is tiny, one is huge, and the last are a second group.
    Dense b = this->vectors(A.rows, 11);
    const double extreme = this->is_single ? 0x1p90 : 0x1p900;
    for (Index i = 0; i < A.rows; ++i) {
      b(i, 1) = 0;
      b(i, 2) /= extreme;
      b(i, 9) *= extreme;
    }
    for (const auto preconditioner : {Lamina::Preconditioner::jacobi, Lamina::Preconditioner::ilu}) {
      for (const Path path : {Path::tuned, Path::portable}) {
        take_path(path);
        const auto solver = this->solver_for(A, reporting(method, preconditioner));
        const Kokkos::View<TypeParam**, Kokkos::LayoutRight> b_rows("b", A.rows, b.cols), x_rows("x", A.rows, b.cols);
        const auto x = multivector_of<TypeParam>(b);
        Lamina::copy(this->exec, x, b_rows);
        const Lamina::SolveReport report = Lamina::solve(this->exec, solver, b_rows, x_rows);
        Lamina::copy(this->exec, x_rows, x);
        EXPECT_TRUE(solves(A, b, {report, dense_of(x)}, this->tolerance)) << to_string(method);
        EXPECT_TRUE(same(columns_of(dense_of(x), 1, 2), Dense(A.rows, 1)));
        int most = 0;
        for (Index j = 0; j < b.cols; ++j)
          most = std::max(most, solved(solver, columns_of(b, j, j + 1)).report.iterations);
        EXPECT_NEAR(report.iterations, most, 2);
      }
    }
  }
}

TYPED_TEST(Krylov, VectorsThatSeveralThreadsAndBlocksShare) {
  Grid grid = this->grid(131);
  grid.shift = 4;
  for (const int contrast : {0, 1}) {
    grid.contrast = contrast;
    const Sparse A = grid.matrix();
    const Dense b = this->vectors(A.rows, 1 + contrast);
    for (const Lamina::Method method : all_methods) {
      for (const Path path : {Path::tuned, Path::portable}) {
        take_path(path);
        const Solution found = solved(this->solver_for(A, reporting(method)), b);
        EXPECT_TRUE(solves(A, b, found, this->tolerance)) << to_string(method);
        EXPECT_LE(found.report.iterations, 20) << to_string(method);
      }
    }
  }
}

TYPED_TEST(Krylov, TheSizeOfTheMatrixDoesNotMatter) {
  for (const Lamina::Method method : all_methods) {
    const Sparse A = this->matrix_for(method, 8);
    const Dense b = this->vectors(A.rows);
    for (const Lamina::Preconditioner preconditioner : all_preconditioners) {
      const int iterations = solved(this->solver_for(A, reporting(method, preconditioner)), b).report.iterations;
      for (const int sign : {-1, 1}) {
        SCOPED_TRACE(to_string(method) + ", " + to_string(preconditioner) + ", " + std::to_string(sign));
        const Sparse scaled = times(std::ldexp(1, sign * (this->is_single ? 64 : 664)), A);
        const Solution found = solved(this->solver_for(scaled, reporting(method, preconditioner)), b);
        EXPECT_TRUE(solves(scaled, b, found, this->tolerance));
        EXPECT_NEAR(found.report.iterations, iterations, 1);
      }
    }
  }
}

TYPED_TEST(Krylov, ASingularButConsistentSystemConverges) {
  Grid neumann;
  neumann.has_walls = false;
  const Sparse A = neumann.matrix();
  const Dense b =
      product(Lamina::Op::none, 1, A, random_dense(this->random, A.rows, 1, this->complex), 0, Dense(A.rows, 1));
  for (const Lamina::Method method : all_methods) {
    for (const Lamina::Preconditioner preconditioner : all_preconditioners) {
      EXPECT_TRUE(solves(A, b, solved(this->solver_for(A, reporting(method, preconditioner)), b), this->tolerance))
          << to_string(method) << ", " << to_string(preconditioner);
    }
  }
}

TYPED_TEST(Krylov, ANullSpaceMakesAnyRightHandSideConsistent) {
  Grid neumann;
  neumann.has_walls = false;
  neumann.contrast = 2;
  const Sparse A = neumann.matrix();
  const Dense ones(A.rows, 1, 1), b = this->vectors(A.rows, 2) + Dense(A.rows, 2, 0.5),
                                  guess = this->vectors(A.rows, 2);
  const Dense projected = b - (1.0 / static_cast<double>(A.rows)) * (ones * (adjoint(ones) * b));
  for (const Lamina::Method method : all_methods) {
    Lamina::SolverOptions options = reporting(method);
    options.first_guess = true;
    const auto solver = this->solver_for(A, options);
    solver.set_null_space(this->exec, multivector_of<TypeParam>(side_by_side(ones, -3.0 * ones)));
    EXPECT_TRUE(mentions(solver.describe(), "null space: 1 "));
    const Solution found = solved(solver, b, &guess);
    EXPECT_TRUE(solves(A, projected, found, this->tolerance)) << to_string(method);
    EXPECT_LE(largest_entry(adjoint(ones) * found.x), 1000 * this->epsilon);
  }
}

TYPED_TEST(Krylov, AnUnreachableToleranceEndsSoonInStagnation) {
  for (const Lamina::Method method :
       {Lamina::Method::automatic, Lamina::Method::minres, Lamina::Method::gmres, Lamina::Method::bicgstab}) {
    const Sparse A = this->matrix_for(Lamina::Method::cg);
    const Dense b = this->vectors(A.rows);
    Lamina::SolverOptions options = reporting(method);
    options.tolerance = method == Lamina::Method::automatic ? 0 : 1e-30;
    const Solution found = solved(this->solver_for(A, options), b);
    EXPECT_EQ(found.report.cause, Lamina::Cause::stagnation) << to_string(method);
    EXPECT_TRUE(mentions(found.report.message, "rounding errors"));
    EXPECT_EQ(found.report.preconditioner, Lamina::Preconditioner::jacobi);
    EXPECT_LT(found.report.iterations, 1000);
    EXPECT_LT(relative_residual(A, found.x, b), 100 * this->epsilon);
  }
}

TYPED_TEST(Krylov, SystemsThatEndInAStepOrNone) {
  for (const Lamina::Method method : all_methods) {
    for (const Lamina::Preconditioner preconditioner : all_preconditioners) {
      for (const Index n : {0, 1, 5}) {
        const Sparse A = sparse_from(4.0 * identity(n));
        const Dense b = this->vectors(n);
        Lamina::SolverOptions options = reporting(method, preconditioner);
        options.amg.float_storage = false;
        const Solution found = solved(this->solver_for(A, options), b);
        EXPECT_TRUE(solves(A, b, found, this->tolerance)) << to_string(method) << to_string(preconditioner) << n;
        EXPECT_EQ(found.report.iterations, n == 0 ? 0 : 1);
      }
    }
  }
}

}  // namespace Testing
