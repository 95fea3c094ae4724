// Each preconditioner as a dense matrix, against its definition.
#include "Patterns.hpp"
#include "Solving.hpp"
#include "Subject.hpp"

namespace Testing {

template <class Scalar>
struct Preconditioners : SolverFixture<Scalar> {
  Dense applied(const Lamina::Operator<Scalar>& M, const Dense& x) const {
    const auto y = multivector_of<Scalar>(Dense(x.rows, x.cols, NAN));
    Lamina::apply(this->exec, M, multivector_of<Scalar>(x), y);
    return dense_of(y);
  }

  testing::AssertionResult inverts(const Lamina::Operator<Scalar>& M, const Dense& approximation) const {
    return near(applied(M, approximation), identity(approximation.rows), 500 * this->epsilon);
  }

  // Unsorted, with repeats, and with a diagonal that makes pivoting needless.
  Sparse dominant(Index n, Index longest_row) {
    Sparse A = scattered(this->random, n, n, 0, longest_row);
    A.values = random_numbers(this->random, A.nnz(), this->complex);
    return sparse_from(dense_of(A) + 64.0 * identity(n));
  }
};
TYPED_TEST_SUITE(Preconditioners, SolverScalars, );

TYPED_TEST(Preconditioners, JacobiAndBlockJacobiInvertTheirBlocks) {
  const Sparse A = this->dominant(70, 12);
  for (const int size : {1, 2, 3, 32}) {
    Dense blocks = dense_of(A);
    for (Index i = 0; i < A.rows * A.rows; ++i) {
      if (i / A.rows / size != i % A.rows / size) blocks.values[i] = 0;
    }
    EXPECT_TRUE(this->inverts(Lamina::block_jacobi(this->exec, csr_of<TypeParam>(A), size), blocks)) << size;
    if (size > 1) continue;
    EXPECT_TRUE(this->inverts(Lamina::jacobi(this->exec, csr_of<TypeParam>(A)), blocks));
  }
}

TYPED_TEST(Preconditioners, BlockJacobiFindsTheNodesAndExchangesRows) {
  Dense A(15, 15);
  for (Index i = 0; i < 15; ++i) {
    for (Index j = i - i % 3; j < i - i % 3 + 3; ++j) A(i, j) = j % 3 == (i + 1) % 3 ? 8 : 1;
  }
  Sparse stored = sparse_from(A);
  stored.values[0] = A(0, 0) = 0;
  const auto M = Lamina::block_jacobi(this->exec, csr_of<TypeParam>(stored));
  EXPECT_TRUE(mentions(M.describe(), "blocks of 3 rows"));
  EXPECT_TRUE(this->inverts(M, A));
}

TYPED_TEST(Preconditioners, IluInvertsTheProductOfItsFactors) {
  for (const Sparse& A : {this->dominant(60, 4), this->dominant(30, 20), this->grid(6).matrix()}) {
    for (const int level : {0, 1, 2, 100}) {
      const Dense product = incomplete_product(A, level);
      for (const Path path : {Path::tuned, default_space_is_host() ? Path::gpu_schedule : Path::portable}) {
        take_path(path);
        EXPECT_TRUE(this->inverts(Lamina::ilu(this->exec, csr_of<TypeParam>(A), level), product)) << level;
      }
    }
    EXPECT_TRUE(near(incomplete_product(A, 100), dense_of(A), 1e-12));
  }
}

TYPED_TEST(Preconditioners, IluGivesTheSameBitsByLevels) {
  // In a random order, the first levels are wide and the last are narrow.
  const auto A = csr_of<TypeParam>(shuffled(this->random, this->grid(70).matrix()));
  const Dense x = this->vectors(A.rows(), 2), expected = this->applied(Lamina::ilu(this->exec, A, 1), x);
  take_path(default_space_is_host() ? Path::gpu_schedule : Path::portable);
  EXPECT_TRUE(same(this->applied(Lamina::ilu(this->exec, A, 1), x), expected));
}

TYPED_TEST(Preconditioners, IluReplacesZeroPivots) {
  Dense A(3, 3);
  A(0, 1) = A(1, 0) = 2;
  const auto M = Lamina::ilu(this->exec, csr_of<TypeParam>(sparse_from(A)));
  EXPECT_TRUE(mentions(M.describe(), "2 zero pivots"));
  EXPECT_TRUE(std::isfinite(largest_entry(this->applied(M, identity(3)))));
}

TYPED_TEST(Preconditioners, ChebyshevIsHermitianAndDampsTheUpperSpectrum) {
  Grid grid = this->grid(6);
  grid.contrast = 3;
  const Sparse A = grid.matrix();
  grid.shift = 256;
  const Sparse dominant = grid.matrix();
  double last_error = 1;
  for (const int degree : {1, 2, 3, 4}) {
    const auto M = Lamina::chebyshev(this->exec, csr_of<TypeParam>(A), degree);
    const Dense inverse = this->applied(M, identity(A.rows));
    EXPECT_TRUE(near(inverse, adjoint(inverse), 100 * this->epsilon));
    const Dense x = this->vectors(A.rows);
    EXPECT_GT(inner(x, nullptr, inverse * x)(0).real(), 0);
    // With a narrow spectrum, each degree gains a digit or nearly.
    M.update_values(this->exec, csr_of<TypeParam>(dominant));
    const double error = largest_entry(this->applied(M, dense_of(dominant)) - identity(A.rows));
    EXPECT_LT(error, last_error / 5) << degree;
    last_error = error;
  }
}

TYPED_TEST(Preconditioners, AnOperatorSeesNewValues) {
  const Sparse A = this->dominant(20, 3);
  const auto csr = csr_of<TypeParam>(A);
  const Dense x = this->vectors(20);
  for (const auto& M : {Lamina::jacobi(this->exec, csr), Lamina::block_jacobi(this->exec, csr),
                        Lamina::chebyshev(this->exec, csr), Lamina::ilu(this->exec, csr)}) {
    const Lamina::Operator<TypeParam> op = M;
    const Dense before = this->applied(op, x);
    M.update_values(this->exec, csr_of<TypeParam>(times(4, A)));
    EXPECT_TRUE(near(this->applied(op, x), 0.25 * before, this->epsilon)) << M.describe();
    EXPECT_GT(M.bytes(), 0U);
    EXPECT_TRUE(throws([&] { M.update_values(this->exec, csr_of<TypeParam>(times(NAN, A))); }, "not finite"));
    EXPECT_TRUE(throws([&] { M.update_values(this->exec, csr_of<TypeParam>(this->dominant(20, 3))); }, "pattern"));
  }
}

}  // namespace Testing
