// Small systems and their solutions, written out.
#include "WrittenOut.hpp"

namespace Specification {

TEST(SolverSpecification, SolveFindsXAndReportsTheTrueResidual) {
  const Lamina::Solver<double> solver(Exec(), sparse({{2, -1, 0}, {-1, 2, -1}, {0, -1, 2}}));
  const auto x = vector({0, 0, 0});
  const Lamina::SolveReport report = Lamina::solve(Exec(), solver, vector({0, 0, 4}), x);
  EXPECT_PRED2(near, list(x), (List<>{1, 2, 3}));
  EXPECT_TRUE(report.converged);
  EXPECT_EQ(report.iterations, 3);
  EXPECT_EQ(report.method, Lamina::Method::cg);
  EXPECT_LT(report.residual, 1e-14);
}

TEST(SolverSpecification, EachColumnIsARightHandSide) {
  const Lamina::Solver solver(Exec(), sparse({{2, 1}, {0, 4}}));
  const auto X = dense({{9, 9, 9}, {9, 9, 9}});
  Lamina::solve(Exec(), solver, dense({{3, 2, 0}, {4, 0, 0}}), X);
  EXPECT_PRED2(rows_near, rows(X), (Rows<>{{1, 1, 0}, {1, 0, 0}}));
}

TEST(SolverSpecification, AFailureThrowsWithItsCause) {
  const Lamina::Solver<double> solver(Exec(), sparse({{1, 2}, {2, 1}}), {{}, 0, 100, 30, Lamina::Method::cg});
  try {
    Lamina::solve(Exec(), solver, vector({1, -1}), vector({0, 0}));
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Lamina::NotConverged& error) {
    EXPECT_EQ(error.report().cause, Lamina::Cause::indefinite);
  }
}

TEST(SolverSpecification, ANullSpaceIsTakenOutOfBAndX) {
  const Lamina::Solver<double> solver(Exec(), sparse({{1, -1}, {-1, 1}}));
  solver.set_null_space(Exec(), vector({1, 1}));
  const auto x = vector({0, 0});
  Lamina::solve(Exec(), solver, vector({4, 0}), x);
  EXPECT_PRED2(near, list(x), (List<>{1, -1}));
}

TEST(SolverSpecification, PreconditionersApproximateTheInverse) {
  const auto A = sparse({{4, 2, 0}, {2, 2, 1}, {0, 1, 2}});
  const auto b = vector({4, 4, 4}), y = vector({0, 0, 0});
  Lamina::apply(Exec(), Lamina::jacobi(Exec(), A), b, y);
  EXPECT_EQ(list(y), (List<>{1, 2, 2}));
  Lamina::apply(Exec(), Lamina::block_jacobi(Exec(), A, 2), b, y);
  EXPECT_EQ(list(y), (List<>{0, 2, 2}));
  Lamina::apply(Exec(), Lamina::ilu(Exec(), A), b, y);  // exact, since a tridiagonal matrix has no fill
  EXPECT_EQ(list(y), (List<>{1, 0, 2}));
}

TEST(SolverSpecification, RigidBodyModesAreTheTranslationsAndThenTheRotations) {
  const auto modes = Lamina::rigid_body_modes(Exec(), dense({{0, 5}, {2, 9}}));
  EXPECT_EQ(rows(modes), (Rows<>{{1, 0, 2}, {0, 1, -1}, {1, 0, -2}, {0, 1, 1}}));
}

TEST(SolverSpecification, EigsBeginsAtTheEndThatIsAskedFor) {
  const auto A = sparse({{2, 1, 0}, {1, 2, 0}, {0, 0, -5}});
  EXPECT_PRED2(near, Lamina::eigs(Exec(), A, 2, Lamina::End::smallest).values, (List<>{-5, 1}));
  EXPECT_PRED2(near, Lamina::eigs(Exec(), A, 2, Lamina::End::largest).values, (List<>{3, 1}));
  Lamina::EigenOptions options;
  options.mass = sparse({{2, 0, 0}, {0, 2, 0}, {0, 0, 5}});
  EXPECT_PRED2(near, Lamina::eigs(Exec(), A, 3, Lamina::End::smallest, options).values, (List<>{-1, 0.5, 1.5}));
}

}  // namespace Specification
