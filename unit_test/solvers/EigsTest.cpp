// Both eigensolvers on spectra that are known in closed form.
#include "Solving.hpp"
#include "Subject.hpp"

namespace Testing {

template <class Scalar>
struct Eigs : SolverFixture<Scalar> {
  using Options = Lamina::EigenOptions<Scalar>;

  // `spectrum` rises. A pair's residual bounds the error of its eigenvalue.
  void check(const Sparse& A, const Sparse* B, std::vector<double> spectrum, Index count, Lamina::End end,
             Options options = {}) const {
    SCOPED_TRACE(std::to_string(count) + (end == Lamina::End::smallest ? " smallest" : " largest"));
    if (B != nullptr) options.mass = csr_of<Scalar>(*B);
    if (end == Lamina::End::largest) std::reverse(spectrum.begin(), spectrum.end());
    const double size = std::max(std::abs(spectrum.front()), std::abs(spectrum.back()));
    const auto result = Lamina::eigs(this->exec, csr_of<Scalar>(A), count, end, options);
    EXPECT_TRUE(result.converged);
    ASSERT_EQ(result.values.size(), count);
    const Dense X = dense_of(result.vectors);
    EXPECT_TRUE(near(inner(X, B, X), identity(count), 500 * this->epsilon));
    for (Index j = 0; j < count; ++j) {
      EXPECT_LE(std::abs(result.values[j] - spectrum[j]), 300 * this->epsilon * size) << j;
      const Dense x = columns_of(X, j, j + 1), Bx = B == nullptr ? x : product(Lamina::Op::none, 1, *B, x, 0, x);
      const double scale = size == 0 ? 1 : size;
      const double residual =
          length_of(product(Lamina::Op::none, 1 / scale, A, x, -result.values[j] / scale, Bx), nullptr);
      EXPECT_LE(residual, 1.1 * this->tolerance * length_of(Bx, nullptr));
      EXPECT_NEAR(result.residuals[j] / scale, residual / length_of(x, nullptr), 50 * this->epsilon);
    }
  }

  void check_both_methods(const Sparse& A, const Sparse* B, const std::vector<double>& spectrum, Index count) const {
    for (const Lamina::End end : {Lamina::End::smallest, Lamina::End::largest}) {
      check(A, B, spectrum, count, end);
      SCOPED_TRACE("LOBPCG");
      check(A, B, spectrum, count, end, {{}, {}, csr_of<Scalar>(sparse_from(identity(A.rows)))});
    }
  }

  static Sparse diagonal_of(const std::vector<double>& values) {
    Dense D(static_cast<Index>(values.size()), static_cast<Index>(values.size()));
    for (Index i = 0; i < D.rows; ++i) D(i, i) = values[i];
    return sparse_from(D);
  }
};
TYPED_TEST_SUITE(Eigs, SolverScalars, );

TYPED_TEST(Eigs, AGridHasDoubleEigenvalues) {
  Grid grid = this->grid(10);
  for (const Path path : {Path::tuned, default_space_is_host() ? Path::gpu_schedule : Path::portable}) {
    take_path(path);
    this->check_both_methods(grid.matrix(), nullptr, grid.eigenvalues(), path == Path::tuned ? 6 : 3);
    grid.shift = -3;
  }
}

TYPED_TEST(Eigs, APreconditionerSavesIterations) {
  const Grid grid = this->grid(14);
  const auto A = csr_of<TypeParam>(grid.matrix());
  const auto iterations = [&](const Lamina::Operator<TypeParam>& M) {
    return Lamina::eigs(this->exec, A, 3, Lamina::End::smallest, {{}, {}, M}).iterations;
  };
  EXPECT_LT(2 * iterations(Lamina::ilu(this->exec, A, 2)), iterations(Lamina::jacobi(this->exec, A)));
}

TYPED_TEST(Eigs, AGeneralisedProblem) {
  // B = A + 4 I has the eigenvectors of A. Scaling both on both sides keeps the spectrum, and varies B's diagonal.
  Grid grid = this->grid(7);
  Sparse A = grid.matrix();
  std::vector<double> spectrum = grid.eigenvalues();
  for (double& value : spectrum) value /= value + 4;
  grid.shift = 4;
  Sparse B = grid.matrix();
  const std::vector<Index> rows = A.row_indices();
  for (Index e = 0; e < A.nnz(); ++e) {
    for (Sparse* matrix : {&A, &B}) matrix->values[e] *= (1 + rows[e] % 2) * (1 + A.columns[e] % 2);
  }
  this->check_both_methods(A, &B, spectrum, 3);
}

TYPED_TEST(Eigs, RepeatedAndZeroEigenvalues) {
  std::vector<double> spectrum(60);
  for (std::size_t i = 0; i < spectrum.size(); ++i) spectrum[i] = i < 4 ? 0 : i < 55 ? static_cast<double>(i) : 60;
  for (const Index count : {1, 6}) this->check_both_methods(this->diagonal_of(spectrum), nullptr, spectrum, count);
  for (const double value : {0.0, -3.0, this->is_single ? 0x1p60 : 0x1p600, this->is_single ? 0x1p-60 : 0x1p-600}) {
    const std::vector<double> constant(20, value);
    this->check_both_methods(this->diagonal_of(constant), nullptr, constant, 3);
  }
}

TYPED_TEST(Eigs, FromNoneToAllOfASmallMatrix) {
  for (const Index edge : {1, 3}) {
    const Grid grid = this->grid(edge);
    for (const Index count : {Index{0}, Index{1}, edge * edge - 1, edge * edge})
      this->check_both_methods(grid.matrix(), nullptr, grid.eigenvalues(), count);
  }
}

using EigsCalls = SolverFixture<double>;

// A few far eigenvalues converge at once, and short steps then soon lose their orthogonality to those.
TEST_F(EigsCalls, LanczosTakesShortStepsOnlyWhileTheyAreSafe) {
  for (const double outlier : {0.0, 30.0, 3000.0}) {
    Sparse A = Grid{30, false, true, 0, 0, 1}.matrix();
    A.values[0] += outlier;
    A.values.back() += 2 * outlier;
    const auto csr = csr_of(A);
    const auto expected = Lamina::eigs(exec, csr, 4, Lamina::End::smallest, {{}, {}, Lamina::ilu(exec, csr, 3)});
    const auto found = Lamina::eigs(exec, csr, 4, Lamina::End::smallest);
    for (int j = 0; j < 4; ++j) EXPECT_NEAR(found.values[j], expected.values[j], 1e-11) << outlier;
    EXPECT_TRUE(near(inner(dense_of(found.vectors), nullptr, dense_of(found.vectors)), identity(4), 1e-14));
  }
}

TEST_F(EigsCalls, AHugePenaltyGivesNoFalseConvergence) {
  Sparse A = Grid{8}.matrix();
  A.values[0] = 1e30;
  const auto csr = csr_of(A);
  Lamina::EigenOptions options;
  options.max_iterations = 200;
  options.throw_on_failure = false;
  const auto lanczos = Lamina::eigs(exec, csr, 1, Lamina::End::smallest, options);
  A.values[0] = 1e6;
  const double expected = Lamina::eigs(exec, csr_of(A), 1, Lamina::End::smallest, {1e-6}).values[0];
  EXPECT_TRUE(!lanczos.converged || std::abs(lanczos.values[0] - expected) < 1e-6);
}

TEST_F(EigsCalls, AFewSoftRowsAmongStiffOnesGiveNoFalseConvergence) {
  Dense A(105, 105);
  for (Index i = 0; i < 105; ++i) {
    A(i, i) = i < 5 ? 2 : 1.2e12;
    if (i > 0 && i != 5) A(i, i - 1) = A(i - 1, i) = i < 5 ? -1 : -1e11;
  }
  const auto csr = csr_of(sparse_from(A));
  for (const auto& M : {Lamina::Operator<double>(), Lamina::Operator<double>(Lamina::jacobi(exec, csr))}) {
    const auto found = Lamina::eigs(exec, csr, 1, Lamina::End::smallest, {{}, {}, M, 50, false});
    EXPECT_TRUE(!found.converged || std::abs(found.values[0] - (2 - std::sqrt(3))) < 1e-8) << found.values[0];
    EXPECT_EQ(found.message.empty(), found.converged);
  }
}

TEST_F(EigsCalls, LanczosTakesAMassMatrixOfVeryUnequalEntries) {
  Dense B = identity(100);
  for (Index i = 0; i < 100; i += 2) B(i, i) = 1e-6;
  for (const double asked : {1e-6, 1e-7, 1e-8, 1e-9})
    EXPECT_TRUE(Lamina::eigs(exec, csr_of(Grid{10}.matrix()), 6, Lamina::End::largest, {asked, csr_of(sparse_from(B))})
                    .converged);
}

TEST_F(EigsCalls, AnOperatorMaySolveASystem) {
  const Grid grid{12};
  const Lamina::Operator<double> inverse(144, 144,
                                         [solver = solver_for(grid.matrix())](const Exec& instance, auto x, auto y) {
                                           Lamina::solve(instance, solver, x, y);
                                         });
  EXPECT_NEAR(1 / Lamina::eigs(exec, inverse, 1, Lamina::End::largest, {1e-7}).values[0], grid.eigenvalues()[0], 1e-8);
}

TEST_F(EigsCalls, BadInputIsNamed) {
  const Sparse A = Grid{12}.matrix();
  const auto csr = csr_of(A);
  const auto end = Lamina::End::smallest;
  const auto refuses = [&](const Sparse& matrix, Index count, const Lamina::EigenOptions<>& options,
                           const char* words) {
    return throws([&] { Lamina::eigs(exec, csr_of(matrix), count, end, options); }, words);
  };
  Sparse wide = A;
  ++wide.cols;
  EXPECT_TRUE(refuses(wide, 1, {}, "must be square"));
  EXPECT_TRUE(refuses(A, 145, {}, "count is 145, but the matrix has 144"));
  EXPECT_TRUE(refuses(A, -1, {}, "count is -1"));
  EXPECT_TRUE(refuses(A, 1, {-1.0}, "tolerance is -1"));
  EXPECT_TRUE(refuses(A, 1, {{}, {}, {}, 0}, "max_iterations is 0"));
  EXPECT_TRUE(refuses(Grid{12, false, true, 0, 1}.matrix(), 1, {}, "the matrix is not Hermitian"));
  EXPECT_TRUE(refuses(times(NAN, A), 1, {}, "Inf or NaN"));
  EXPECT_TRUE(refuses(A, 1, {{}, csr_of(Grid{3}.matrix())}, "mass matrix is 9 x 9"));
  EXPECT_TRUE(refuses(A, 1, {{}, {}, csr_of(Grid{3}.matrix())}, "preconditioner is 9 x 9"));
  EXPECT_TRUE(refuses(A, 1, {{}, csr_of(times(-1, A))}, "not positive definite"));
  EXPECT_TRUE(refuses(A, 1, {{}, {}, csr_of(times(NAN, A))}, "preconditioner has given Inf or NaN"));
  EXPECT_TRUE(refuses(A, 1, {{}, {}, csr_of(times(0, A))}, "preconditioner is singular"));
  EXPECT_TRUE(refuses(A, 1, {{}, {}, csr_of(Grid{12, false, true, -4}.matrix()), 20}, "preconditioner is indefinite"));
  const auto indefinite = csr_of(Grid{12, false, true, -2}.matrix());
  EXPECT_TRUE(refuses(A, 1, {{}, indefinite}, "not positive definite"));
  EXPECT_TRUE(refuses(A, 1, {{}, indefinite, csr}, "not positive definite"));
  for (const Lamina::Operator<double>& M :
       {Lamina::Operator<double>(), Lamina::Operator<double>(Lamina::ilu(exec, csr))}) {
    EXPECT_TRUE(refuses(A, 4, {{}, {}, M, 1}, "reached the iteration limit at iteration 1"));
    const auto unreachable = Lamina::eigs(exec, csr, 2, end, {1e-20, {}, M, 100, false});
    EXPECT_FALSE(unreachable.converged);
    EXPECT_NEAR(unreachable.values[0], Grid{12}.eigenvalues()[0], 1e-13);
  }
}

}  // namespace Testing
