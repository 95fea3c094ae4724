// Dot products, combinations and elementwise updates, on small integers, so that results are exact.
#include "VectorSubject.hpp"

namespace Testing {
namespace {

using Lamina::Op;

struct Shape {
  Index n, k, m;
};

// Around every width at which a kernel or a tile changes, and long enough for several parts and blocks.
const std::vector<Shape> shapes{{0, 0, 0},    {0, 3, 2},     {5, 0, 2},     {5, 3, 0},     {9, 0, 1},     {1, 1, 1},
                                {1, 5, 5},    {9001, 1, 1},  {20011, 2, 1}, {4500, 3, 1},  {2500, 8, 1},  {2049, 9, 1},
                                {700, 33, 1}, {515, 65, 1},  {300, 128, 1}, {150, 263, 1}, {3000, 1, 3},  {9001, 2, 2},
                                {2100, 4, 4}, {1030, 5, 3},  {777, 8, 8},   {600, 13, 9},  {515, 16, 16}, {300, 17, 17},
                                {290, 24, 5}, {263, 31, 30}, {130, 32, 32}, {131, 33, 33}, {140, 6, 70},  {70, 70, 6},
                                {40, 3, 140}};

LAMINA_VECTOR_SUITE(Products);

TEST_P(Products, DotIsExact) {
  for (const auto [n, k, m] : shapes) {
    const Dense V = integers(n, k), W = integers(n, m);
    const Dense expected = adjoint(V) * W;
    EXPECT_TRUE(same(subject.dot({}, V, W), expected));
    EXPECT_TRUE(same(subject.dot(any_setting(), V, W), expected));
    const Sparse B = inner_product_matrix(n, subject.complex);
    EXPECT_TRUE(same(subject.dot(any_setting(&B), V, W, k % 2 == 1), inner(V, &B, W)));
  }
}

TEST_P(Products, ColumnDotsAreExact) {
  for (const auto [n, k, m] : shapes) {
    const Dense V = integers(n, k), W = integers(n, k);
    const Sparse matrix = inner_product_matrix(n, subject.complex);
    const Sparse* B = m % 2 == 1 ? &matrix : nullptr;
    Dense expected(k, 1);
    for (Index j = 0; j < k; ++j) expected(j) = inner(columns_of(V, j, j + 1), B, columns_of(W, j, j + 1))(0);
    EXPECT_TRUE(same(subject.column_dots(any_setting(B), V, W), expected));
  }
}

TEST_P(Products, MultIsExact) {
  for (const auto [n, k, m] : shapes) {
    const Dense V = integers(n, k), Q = integers(k, m), W = integers(n, m), scalars = integers(2, 1);
    const Dense VQ = V * Q;
    EXPECT_TRUE(same(subject.mult({}, 2, V, Q, -3, W), 2 * VQ - 3 * W));
    EXPECT_TRUE(same(subject.mult(any_setting(), scalars(0), V, Q, scalars(1), W), scalars(0) * VQ + scalars(1) * W));
  }
}

TEST_P(Products, AZeroCoefficientHidesItsOperand) {
  for (const auto [n, k, m] : {Shape{300, 5, 1}, {300, 7, 6}, {90, 40, 35}}) {
    const Dense V = integers(n, k), Q = integers(k, m), W = integers(n, m);
    for (const Scalars scalars : {Scalars::on_host, Scalars::in_views}) {
      const Setting s{Placement::left, Placement::left, false, scalars};
      EXPECT_TRUE(same(subject.mult(s, 1, V, Q, 0, {n, m, NAN}), V * Q));
      EXPECT_TRUE(same(subject.mult(s, 0, {n, k, NAN}, {k, m, INFINITY}, 2, W), 2 * W));
      EXPECT_TRUE(same(subject.mult(s, 0, {n, k, NAN}, Q, 0, {n, m, NAN}), Dense(n, m)));
      EXPECT_TRUE(same(subject.axpby(s, 2, W, 0, {n, m, NAN}), 2 * W));
      EXPECT_TRUE(same(subject.axpby(s, 0, {n, m, NAN}, 2, W), 2 * W));
      EXPECT_TRUE(same(subject.scale(s, Dense(1, 1), {n, m, NAN}), Dense(n, m)));
    }
  }
}

TEST_P(Products, AnInfinityStaysInItsRowAndColumn) {
  for (const auto [n, k, m] : {Shape{301, 5, 1}, {301, 7, 6}, {301, 19, 3}}) {
    Dense V = integers(n, k);
    Dense Q = integers(k, m), W = integers(n, m);
    // The infinity meets no zero, so it must reach all of its row of V Q, and all of its row of V^H W.
    for (Index j = 0; j < m; ++j) Q(k - 1, j) = W(n - 1, j) = 2;
    const Dense VQ = V * Q, H = adjoint(V) * W;
    V(n - 1, k - 1) = INFINITY;
    const Dense combined = subject.mult({}, 1, V, Q, 0, W), dots = subject.dot({}, V, W);
    EXPECT_TRUE(same(block_of(combined, 0, 0, n - 1, m), block_of(VQ, 0, 0, n - 1, m)));
    EXPECT_TRUE(same(block_of(dots, 0, 0, k - 1, m), block_of(H, 0, 0, k - 1, m)));
    for (Index j = 0; j < m; ++j) {
      for (const Number reached : {combined(n - 1, j), dots(k - 1, j)})
        EXPECT_TRUE(subject.complex ? !std::isfinite(reached.real()) : reached.real() == INFINITY) << reached;
    }
  }
}

TEST_P(Products, MultInPlaceChangesTheFirstColumns) {
  for (const auto [n, k, m] : shapes) {
    if (m > k) continue;
    const Dense V = integers(n, k), Q = integers(k, m);
    const Dense expected = side_by_side(V * Q, columns_of(V, m, k));
    EXPECT_TRUE(same(subject.mult_in_place({}, Op::adjoint, V, adjoint(Q)), expected));
    for (const Op op : {Op::none, Op::transpose})
      EXPECT_TRUE(same(subject.mult_in_place(any_setting(), op, V, applied(op, Q)), expected));
  }
}

TEST_P(Products, ElementwiseUpdatesAreExact) {
  for (const auto [n, k, m] : {Shape{0, 2, 0}, {3, 0, 0}, {9001, 1, 0}, {3, 700, 0}, {129, 7, 0}, {3000, 4, 0}}) {
    const Dense V = integers(n, k), W = integers(n, k), scalars = integers(2, 1);
    const Dense alphas = integers(k, 1), betas = random_dense(random, k, 1, false);
    Dense scaled = V, sum = V;
    for (Index place = 0; place < n * k; ++place) {
      scaled.values[place] *= alphas(place / n);
      sum.values[place] = scaled.values[place] + betas(place / n) * W.values[place];
    }
    for (int repeat = 0; repeat < 3; ++repeat) {
      EXPECT_TRUE(same(subject.axpby(any_setting(), scalars(0), V, scalars(1), W), scalars(0) * V + scalars(1) * W));
      EXPECT_TRUE(same(subject.axpby(any_setting(), alphas, V, betas, W), sum));
      EXPECT_TRUE(same(subject.scale(any_setting(), alphas, V), scaled));
      EXPECT_TRUE(same(subject.copy(any_setting(), V), V));
    }
  }
}

TEST_P(Products, RandomNumbersDependOnSeedAndPlaceAlone) {
  const Dense V = subject.random({}, 4000, 3, 7);
  EXPECT_TRUE(same(subject.random(any_setting(), 100, 2, 7), block_of(V, 0, 0, 100, 2)));
  // From SplitMix64, computed apart from the library.
  EXPECT_NEAR(V(0, 0).real(), 0.21878904913635, subject.epsilon);
  EXPECT_NEAR(V(3999, 2).real(), -0.7654902888710853, subject.epsilon);
  const Dense all = side_by_side(side_by_side(V, subject.random({}, 4000, 3, 8)), Dense(4000, 1, 1 / std::sqrt(3.0)));
  Dense covariance = identity(7);
  for (Index j = 0; j < 6 && subject.complex; ++j) covariance(j, j) = 2;
  EXPECT_TRUE(near(3.0 / 4000 * inner(all, nullptr, all), covariance, 0.12));
}

}  // namespace
}  // namespace Testing
