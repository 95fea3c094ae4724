// Each multivector operation beside SLEPc's BV, on the same data.
#include <slepcbv.h>

#include <cstring>

#include "VectorSubject.hpp"

namespace Testing {
namespace {

constexpr bool complex = !std::is_same_v<PetscScalar, PetscReal>;
constexpr int n = 700, k = 9, m = 4;
constexpr double tolerance = 1e-11;

void ok(PetscErrorCode code) {
  if (code != 0) throw std::runtime_error("SLEPc failed with code " + std::to_string(code));
}

std::vector<PetscScalar> to_petsc(const Numbers& numbers) {
  std::vector<PetscScalar> scalars(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i)
    std::memcpy(static_cast<void*>(&scalars[i]), &numbers[i], sizeof(PetscScalar));
  return scalars;
}

PetscScalar to_petsc(Number number) { return to_petsc(Numbers{number})[0]; }

Dense from_petsc(const PetscScalar* data, Index rows, Index cols) {
  Dense dense(rows, cols);
  std::copy_n(data, rows * cols, dense.values.begin());
  return dense;
}

struct SmallMat {
  Dense shape;
  std::vector<PetscScalar> values = to_petsc(shape.values);
  Mat mat = nullptr;

  explicit SmallMat(Dense dense) : shape(std::move(dense)) {
    ok(MatCreateSeqDense(PETSC_COMM_SELF, shape.rows, shape.cols, values.data(), &mat));
  }
  ~SmallMat() { MatDestroy(&mat); }

  Dense read() const { return from_petsc(values.data(), shape.rows, shape.cols); }
};

struct Basis {
  BV bv = nullptr;
  Index rows;
  Index cols;

  explicit Basis(const Dense& dense, Mat B = nullptr) : rows(dense.rows), cols(dense.cols) {
    ok(BVCreate(PETSC_COMM_SELF, &bv));
    ok(BVSetSizes(bv, rows, rows, cols));
    ok(BVSetType(bv, BVSVEC));
    PetscScalar* data = nullptr;
    ok(BVGetArray(bv, &data));
    const auto values = to_petsc(dense.values);
    std::copy(values.begin(), values.end(), data);
    ok(BVRestoreArray(bv, &data));
    ok(BVSetMatrix(bv, B, PETSC_FALSE));
  }
  ~Basis() { BVDestroy(&bv); }

  Dense read() const {
    const PetscScalar* data = nullptr;
    ok(BVGetArrayRead(bv, &data));
    Dense dense = from_petsc(data, rows, cols);
    ok(BVRestoreArrayRead(bv, &data));
    return dense;
  }

  void with_column(int j, const std::function<PetscErrorCode(Vec)>& use) const {
    Vec column = nullptr;
    ok(BVGetColumn(bv, j, &column));
    ok(use(column));
    ok(BVRestoreColumn(bv, j, &column));
  }
};

class Initialize : public testing::Environment {
  void SetUp() override { ok(SlepcInitializeNoArguments()); }
  void TearDown() override { ok(SlepcFinalize()); }
};
const auto* const environment = testing::AddGlobalTestEnvironment(new Initialize);

// The parameter says whether there is an inner-product matrix.
class Slepc : public testing::TestWithParam<bool> {
 protected:
  Slepc() {
    if (!GetParam()) return;
    s.B = &matrix;
    ok(MatCreateSeqAIJ(PETSC_COMM_SELF, n, n, 3, nullptr, &B));
    const std::vector<Index> rows = matrix.row_indices();
    for (Index e = 0; e < matrix.nnz(); ++e)
      ok(MatSetValue(B, rows[e], matrix.columns[e], to_petsc(matrix.values[e]), INSERT_VALUES));
    ok(MatAssemblyBegin(B, MAT_FINAL_ASSEMBLY));
    ok(MatAssemblyEnd(B, MAT_FINAL_ASSEMBLY));
  }
  ~Slepc() override { MatDestroy(&B); }

  Dense any(Index rows, Index cols) { return random_fractions(random, rows, cols, complex); }

  const VectorSubject& lamina = subject_in_double(complex);
  Random random{4};
  const Sparse matrix = inner_product_matrix(n, complex);
  Mat B = nullptr;
  Setting s{Placement::padded_left};
  const Dense V = any(n, k), W = any(n, m), Q = any(k, m);
  const Number alpha = any(1, 1)(0), beta = any(1, 1)(0);
};

INSTANTIATE_TEST_SUITE_P(WithB, Slepc, testing::Bool());

TEST_P(Slepc, Mult) {
  const Basis v(V, B), w(W, B), u(W, B), first(columns_of(V, 0, m), B);
  ok(BVMult(w.bv, to_petsc(alpha), to_petsc(beta), v.bv, SmallMat(Q).mat));
  EXPECT_TRUE(near(lamina.mult(s, alpha, V, Q, beta, W), w.read(), tolerance));
  ok(BVMult(first.bv, to_petsc(alpha), to_petsc(beta), u.bv, nullptr));
  EXPECT_TRUE(near(lamina.axpby(s, alpha, W, beta, columns_of(V, 0, m)), first.read(), tolerance));
  u.with_column(0,
                [&](Vec y) { return BVMultVec(v.bv, to_petsc(alpha), to_petsc(beta), y, to_petsc(Q.values).data()); });
  EXPECT_TRUE(near(lamina.mult(s, alpha, V, columns_of(Q, 0, 1), beta, columns_of(W, 0, 1)), columns_of(u.read(), 0, 1),
                   tolerance));
}

TEST_P(Slepc, MultInPlace) {
  const Dense square = any(k, k);
  const Basis v(V, B), u(V, B);
  ok(BVMultInPlace(v.bv, SmallMat(square).mat, 0, m));
  EXPECT_TRUE(near(lamina.mult_in_place(s, Lamina::Op::none, V, columns_of(square, 0, m)), v.read(), tolerance));
  ok(BVSetActiveColumns(u.bv, 2, k));
  ok(BVMultInPlaceHermitianTranspose(u.bv, SmallMat(square).mat, 2, 2 + m));
  EXPECT_TRUE(near(lamina.mult_in_place(s, Lamina::Op::adjoint, columns_of(V, 2, k), block_of(square, 2, 2, m, k - 2)),
                   columns_of(u.read(), 2, k), tolerance));
}

TEST_P(Slepc, Dot) {
  const Basis v(V, B), w(W, B);
  const SmallMat H(Dense(k, m));
  ok(BVDot(w.bv, v.bv, H.mat));
  EXPECT_TRUE(near(lamina.dot(s, V, W), H.read(), tolerance));
  PetscScalar h[k];
  w.with_column(1, [&](Vec y) { return BVDotVec(v.bv, y, h); });
  EXPECT_TRUE(near(lamina.dot(s, V, columns_of(W, 1, 2)), from_petsc(h, k, 1), tolerance));
  w.with_column(2, [&](Vec y) { return BVDotVecBegin(v.bv, y, h) + BVDotVecEnd(v.bv, y, h); });
  EXPECT_TRUE(near(lamina.dot(s, V, columns_of(W, 2, 3), true), from_petsc(h, k, 1), tolerance));
  const Dense dots = lamina.column_dots(s, columns_of(V, 0, m), W);
  for (int j = 0; j < m; ++j) EXPECT_LT(std::abs(dots(j) - H.read()(j, j)), tolerance);
}

TEST_P(Slepc, Norms) {
  const Basis v(V, B), plain(V);  // SLEPc has no norm of a block with a matrix
  PetscReal norm = 0;
  for (const auto& [theirs, ours] : {std::pair(NORM_1, Lamina::Norm::one),
                                     {NORM_INFINITY, Lamina::Norm::infinity},
                                     {NORM_FROBENIUS, Lamina::Norm::frobenius}}) {
    ok(BVNorm(plain.bv, theirs, &norm));
    EXPECT_NEAR(lamina.norm(theirs == NORM_FROBENIUS ? Setting{} : s, V, ours), norm, tolerance);
  }
  const Dense lengths = lamina.column_norms(s, V);
  for (int j = 0; j < k; ++j) {
    ok(BVNormColumn(v.bv, j, NORM_2, &norm));
    EXPECT_NEAR(lengths(j).real(), norm, tolerance);
    EXPECT_NEAR(lamina.norm(s, columns_of(V, j, j + 1), Lamina::Norm::two, j % 2 == 0), norm, tolerance);
  }
}

TEST_P(Slepc, Normalize) {
  const Basis v(V, B);
  ok(BVNormalize(v.bv, nullptr));
  EXPECT_TRUE(near(lamina.normalize(s, V), v.read(), tolerance));
}

TEST_P(Slepc, NormalizePairs) {
  if (complex || GetParam()) GTEST_SKIP() << "SLEPc pairs only real vectors, and only with no matrix";
  const Basis pairs(V, B);
  Dense imag(k, 1);
  imag.values = {0, 1, -1, 2, -2, 0, 0, 3, -3};
  ok(BVNormalize(pairs.bv, to_petsc(imag.values).data()));
  EXPECT_TRUE(near(lamina.normalize(s, V, &imag), pairs.read(), tolerance));
}

TEST_P(Slepc, ScaleAndCopy) {
  const Basis v(V, B), copy(Dense(n, k), B);
  ok(BVScale(v.bv, to_petsc(alpha)));
  EXPECT_TRUE(near(lamina.scale(s, Dense(1, 1, alpha), V), v.read(), tolerance));
  const Dense factors = any(k, 1), before = v.read();
  for (int j = 0; j < k; ++j) ok(BVScaleColumn(v.bv, j, to_petsc(factors(j))));
  EXPECT_TRUE(near(lamina.scale(s, factors, before), v.read(), tolerance));
  ok(BVCopy(v.bv, copy.bv));
  EXPECT_TRUE(same(lamina.copy(s, v.read()), copy.read()));
}

TEST_P(Slepc, MatMult) {
  if (B == nullptr) GTEST_SKIP() << "there is no matrix to multiply by";
  const Basis v(V, B), image(Dense(n, k), B);
  ok(BVMatMult(v.bv, B, image.bv));
  EXPECT_TRUE(near(lamina.spmv(s, matrix, V), image.read(), tolerance));
}

TEST_P(Slepc, OrthogonalizeColumn) {
  using Lamina::Refinement;
  const Dense basis = random_orthonormal(random, n, k, complex, s.B);
  for (const auto& [theirs, ours] : {std::pair(BV_ORTHOG_REFINE_IFNEEDED, Refinement::if_needed),
                                     {BV_ORTHOG_REFINE_ALWAYS, Refinement::always},
                                     {BV_ORTHOG_REFINE_NEVER, Refinement::never}}) {
    for (const bool modified : {false, true}) {
      for (const Dense& w : {any(n, 1), basis * any(k, 1) + 1e-3 * any(n, 1), Dense(n, 1)}) {
        const Basis v(side_by_side(basis, w), B);
        PetscScalar h[k + 1];
        PetscReal length = 0;
        PetscBool dependent = PETSC_FALSE;
        ok(BVSetOrthogonalization(v.bv, modified ? BV_ORTHOG_MGS : BV_ORTHOG_CGS, theirs, PETSC_DEFAULT,
                                  BV_ORTHOG_BLOCK_GS));
        ok(BVOrthogonalizeColumn(v.bv, k, h, &length, &dependent));
        const auto got = lamina.orthogonalize(s, basis, w, false, {Lamina::GramSchmidt(modified), ours});
        EXPECT_TRUE(near(got.w, columns_of(v.read(), k, k + 1), tolerance));
        EXPECT_TRUE(near(got.h, from_petsc(h, k, 1), tolerance));
        EXPECT_NEAR(got.length, length, tolerance);
        EXPECT_EQ(got.dependent, dependent == PETSC_TRUE);
        if (dependent == PETSC_TRUE) continue;
        ok(BVScaleColumn(v.bv, k, 1 / length));
        EXPECT_TRUE(near(lamina.orthogonalize(s, basis, w, true, {Lamina::GramSchmidt(modified), ours}).w,
                         columns_of(v.read(), k, k + 1), tolerance));
      }
    }
  }
}

TEST_P(Slepc, OrthogonalizeBlock) {
  for (const BVOrthogBlockType method : {BV_ORTHOG_BLOCK_GS, BV_ORTHOG_BLOCK_CHOL}) {
    const Basis v(side_by_side(V, W), B);
    const SmallMat R(Dense(k + m, k + m));
    ok(BVSetOrthogonalization(v.bv, BV_ORTHOG_CGS, BV_ORTHOG_REFINE_IFNEEDED, PETSC_DEFAULT, method));
    ok(BVSetActiveColumns(v.bv, 0, k));
    ok(BVOrthogonalize(v.bv, R.mat));
    const Orthonormalized first = lamina.orthonormalize(s, nullptr, V);
    EXPECT_TRUE(near(first.R, block_of(R.read(), 0, 0, k, k), tolerance));
    ok(BVSetActiveColumns(v.bv, k, k + m));
    ok(BVOrthogonalize(v.bv, R.mat));
    const Orthonormalized second = lamina.orthonormalize(s, &first.W, W);
    EXPECT_EQ(std::pair(first.rank, second.rank), std::pair(k, m));
    EXPECT_TRUE(near(side_by_side(first.W, second.W), v.read(), tolerance));
    EXPECT_TRUE(near(second.C, block_of(R.read(), 0, k, k, m), tolerance));
    EXPECT_TRUE(near(second.R, block_of(R.read(), k, k, m, m), tolerance));
  }
}

}  // namespace
}  // namespace Testing
