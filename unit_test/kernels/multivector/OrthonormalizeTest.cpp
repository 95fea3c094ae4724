#include "VectorSubject.hpp"

namespace Testing {
namespace {

LAMINA_VECTOR_SUITE(Orthonormalize);

// Checks everything that orthonormalize promises, and returns the rank.
int checked_rank(const VectorSubject& subject, const Setting& setting, const Dense& V, const Dense& W) {
  const auto [Q, C, R, rank] = subject.orthonormalize(setting, V.cols == 0 ? nullptr : &V, W);
  const double tolerance = 100 * subject.epsilon;  // in double, 2.2e-14
  const Dense independent = columns_of(Q, 0, rank);
  EXPECT_TRUE(near(inner(independent, setting.B, independent), identity(rank), tolerance));
  EXPECT_LT(largest_entry(inner(V, setting.B, independent)), tolerance);
  EXPECT_TRUE(same(columns_of(Q, rank, W.cols), Dense(W.rows, W.cols - rank)));
  const Dense error = V * C + Q * R - W;
  for (Index j = 0; j < W.cols; ++j) {
    const double size = std::sqrt(W.rows) * largest_entry(columns_of(W, j, j + 1));
    EXPECT_LE(largest_entry(columns_of(error, j, j + 1)), tolerance * size) << "in column " << j;
    const Index above = std::min<Index>(j + 1, rank);
    EXPECT_EQ(largest_entry(block_of(R, above, j, W.cols - above, 1)), 0) << "in column " << j;
    EXPECT_TRUE(rank < W.cols || (R(j, j).real() > 0 && R(j, j).imag() == 0));
  }
  return rank;
}

TEST_P(Orthonormalize, TakesBlocksOfAnyShape) {
  struct Shape {
    Index n, k, m;
  };
  for (const auto [n, k, m] : {Shape{0, 0, 2},
                               {4, 2, 0},
                               {1, 0, 1},
                               {3, 0, 5},
                               {6, 4, 4},
                               {12, 0, 12},
                               {5000, 0, 3},
                               {2100, 5, 1},
                               {700, 9, 8},
                               {200, 20, 35}}) {
    const Sparse matrix = inner_product_matrix(n, subject.complex);
    for (const Sparse* B : {static_cast<const Sparse*>(nullptr), &matrix}) {
      SCOPED_TRACE(testing::Message() << n << " x " << m << " against " << k << (B == nullptr ? "" : " with B"));
      const Setting setting = B == nullptr ? Setting{} : any_setting(B);
      EXPECT_EQ(checked_rank(subject, setting, random_orthonormal(random, n, k, subject.complex, B), fractions(n, m)),
                std::min(m, n - k));
    }
  }
}

TEST_P(Orthonormalize, TakesAnyCondition) {
  constexpr Index n = 300, m = 10;
  const Sparse matrix = inner_product_matrix(n, subject.complex);
  for (int digits = 1; digits <= (subject.is_double() ? 17 : 8); ++digits) {
    const Sparse* B = uniform(random, 0, 1) == 1 ? &matrix : nullptr;
    const double condition = std::pow(10.0, digits);
    SCOPED_TRACE(testing::Message() << "condition " << condition << (B == nullptr ? "" : " with B"));
    Dense singular_values(m, m);
    for (Index j = 0; j < m; ++j) singular_values(j, j) = std::pow(condition, -static_cast<double>(j) / (m - 1));
    const Dense all = random_orthonormal(random, n, m + 4, subject.complex, B);
    const Dense V = columns_of(all, m, m + 4);
    const Dense W = columns_of(all, 0, m) * (singular_values * random_orthonormal(random, m, m, subject.complex));
    const int least_rank = condition * subject.epsilon < 1e-3 ? m : m / 2;
    EXPECT_GE(checked_rank(subject, any_setting(B), Dense(n, 0), W), least_rank);
    EXPECT_GE(checked_rank(subject, any_setting(B), V, W + V * fractions(4, m)), least_rank);
    // Well-conditioned by itself, but nearly within the span of V.
    const Dense close = V * fractions(4, 3) + 1 / condition * columns_of(all, 0, 3);
    EXPECT_GE(checked_rank(subject, any_setting(B), V, close), least_rank == m ? 3 : 0);
  }
}

TEST_P(Orthonormalize, ReportsZeroAndRepeatedColumns) {
  const Sparse matrix = inner_product_matrix(1000, subject.complex);
  for (const Sparse* B : {static_cast<const Sparse*>(nullptr), &matrix}) {
    const Dense V = random_orthonormal(random, 1000, 3, subject.complex, B), none(1000, 0), zero(1000, 1);
    const Dense A = integers(1000, 2), C = integers(1000, 3);
    Dense W = zero;
    for (const Dense& part : {A, columns_of(A, 1, 2), zero, C, A * Dense(2, 1, 3), columns_of(V, 2, 3)})
      W = side_by_side(W, part);
    EXPECT_EQ(checked_rank(subject, any_setting(B), none, W), 6);
    EXPECT_EQ(checked_rank(subject, any_setting(B), V, W), 5);
    EXPECT_EQ(checked_rank(subject, any_setting(B), V, Dense(1000, 4)), 0);
    EXPECT_EQ(checked_rank(subject, any_setting(B), none, Dense(1000, 4, 1)), 1);
  }
}

TEST_P(Orthonormalize, FindsTheRankAgainstAnInexactBasis) {
  const Dense V = random_orthonormal(random, 400, 4, subject.complex);
  for (const double error : {3e3, 1e4, 3e4}) {
    const Dense inexact = (1 - error * subject.epsilon) * V;
    EXPECT_EQ(subject.orthonormalize({}, &inexact, V * fractions(4, 2)).rank, 0);
  }
}

TEST_P(Orthonormalize, TakesATolerance) {
  const Dense all = random_orthonormal(random, 400, 5, subject.complex), V = columns_of(all, 0, 4);
  const Dense W = columns_of(V, 0, 1) + 0.02 * columns_of(all, 4, 5);
  Setting setting;
  for (const double tolerance : {0.01, 0.03}) {
    setting.block_options.tolerance = tolerance;
    EXPECT_EQ(subject.orthonormalize(setting, &V, W).rank, tolerance < 0.02 ? 1 : 0);
  }
}

TEST_P(Orthonormalize, TakesColumnsOfAnyScale) {
  const Dense V = random_orthonormal(random, 500, 2, subject.complex);
  for (const int exponent : subject.is_double() ? std::vector{100, 500, 520, 660} : std::vector{20, 55, 70, 100}) {
    Dense scales = identity(3);
    for (const int sign : {-1, 1}) {
      scales(1, 1) = std::ldexp(1.0, sign * exponent);
      EXPECT_EQ(checked_rank(subject, any_setting(), V, fractions(500, 3) * scales), 3);
    }
  }
}

TEST_P(Orthonormalize, RefusesWhatHasNoLength) {
  const Dense V = random_orthonormal(random, 50, 2, subject.complex), W = fractions(50, 3);
  Dense spoilt = W;
  spoilt(3, 1) = NAN;
  EXPECT_TRUE(throws([&] { subject.orthonormalize({}, &V, spoilt); }, "the norm of W is"));
  EXPECT_TRUE(throws([&] { subject.orthonormalize({}, &spoilt, W); }, "the norm of V is"));
  Sparse B = inner_product_matrix(50, false);
  B.values[0] = -4;
  const Setting indefinite{Placement::left, Placement::left, false, Scalars::on_host, &B};
  EXPECT_TRUE(
      throws([&] { subject.orthonormalize(indefinite, nullptr, side_by_side(W, columns_of(identity(50), 0, 1))); },
             "not positive definite"));
}

}  // namespace
}  // namespace Testing
