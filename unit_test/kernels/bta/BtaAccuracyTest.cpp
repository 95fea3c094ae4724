// Variances and condition numbers of ill-conditioned precision matrices.
#include "BtaSubject.hpp"
#include "kernels/bta/impl/Lamina_BtaLayout.hpp"

namespace Testing {
namespace {

// Q = D^T D + shift I, where D takes differences of this order. Its condition number is about 4^order / shift.
struct RandomWalk {
  int order;
  Lamina::BtaShape shape;
  double shift;

  Index rows() const { return shape.block_size * shape.num_blocks + shape.arrow_size; }
  double condition() const { return std::pow(4, order) / shift; }

  double entry(Index i, Index j) const {
    const auto weight = [&](Index k) {
      double binomial = k >= 0 && k <= order ? 1 : 0;
      for (int factor = 1; factor <= k; ++factor) binomial *= -(order + 1.0 - factor) / factor;
      return std::round(binomial);
    };
    double sum = 0;
    for (Index row = std::max<Index>(0, i - order); row <= std::min(i, rows() - order - 1); ++row)
      sum += weight(i - row) * weight(j - row);
    return sum + (i == j ? shift : 0);
  }

  // The complex one is scaled by powers of i, which changes no variance.
  Sparse matrix(bool complex) const {
    const Number phases[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    Sparse Q{"", rows(), rows(), {0}, {}, {}};
    for (Index i = 0; i < rows(); ++i) {
      for (Index j = std::max<Index>(0, i - order); j <= i; ++j) {
        Q.columns.push_back(j);
        Q.values.push_back(entry(i, j) * phases[complex ? (i - j) % 4 : 0]);
      }
      Q.row_map.push_back(Q.nnz());
    }
    return Q;
  }

  // By a band factorisation and Takahashi's recursion, column by column and in long double.
  std::vector<long double> variances() const {
    std::vector<std::vector<long double>> L(rows(), std::vector<long double>(order + 1)), S = L;
    const auto at = [](auto& band, Index i, Index j) -> long double& { return band[std::min(i, j)][std::abs(i - j)]; };
    const auto end = [&](Index j) { return std::min(rows(), j + order + 1); };
    for (Index j = 0; j < rows(); ++j) {
      for (Index i = j; i < end(j); ++i) {
        long double sum = entry(i, j);
        for (Index k = std::max<Index>(0, i - order); k < j; ++k) sum -= at(L, i, k) * at(L, j, k);
        at(L, i, j) = i == j ? std::sqrt(sum) : sum / at(L, j, j);
      }
    }
    std::vector<long double> diagonal(rows());
    for (Index j = rows() - 1; j >= 0; --j) {
      for (Index i = end(j) - 1; i >= j; --i) {
        long double sum = i == j ? 1 / at(L, j, j) : 0;
        for (Index k = j + 1; k < end(j); ++k) sum -= at(S, i, k) * at(L, k, j);
        at(S, i, j) = sum / at(L, j, j);
      }
      diagonal[j] = at(S, j, j);
    }
    return diagonal;
  }
};

class BtaAccuracy : public OnVectors {};
INSTANTIATE_TEST_SUITE_P(Blocks, BtaAccuracy,
                         testing::Combine(testing::ValuesIn(vector_subjects()),
                                          testing::Values(Path::tuned, Path::portable)),
                         name_of_case);

TEST(BtaAccuracyReference, HasTheKnownVariance) {
  EXPECT_NEAR((RandomWalk{4, {100, 10, 0}, 2.56e-12}.variances()[120]), 4.858e9, 1e6);
}

// The bound is within 30 times the error of LAPACK's dpotri on the first three.
TEST_P(BtaAccuracy, VariancesLoseNoMoreDigitsThanTheConditionNumberTakes) {
  const std::vector<RandomWalk> in_double{{4, {40, 10, 0}, 2.56e-10}, {4, {100, 10, 0}, 2.56e-12},
                                          {3, {250, 4, 0}, 6.4e-13},  {6, {33, 9, 7}, 4e-9},
                                          {5, {300, 2, 40}, 1e-10},   {2, {3, 200, 1}, 1e-11}};
  const std::vector<RandomWalk> in_float{{4, {40, 10, 0}, 0x1p-8}, {2, {70, 5, 3}, 0x1p-13}};
  int turn = 0;
  for (const RandomWalk& walk : subject.is_double() ? in_double : in_float) {
    SCOPED_TRACE(Lamina::Impl::describe(walk.shape));
    const auto bta = make_bta(subject, walk.matrix(subject.complex), walk.shape);
    bta->factor(Room::existing);
    EXPECT_NEAR(std::log(bta->reciprocal_condition() * walk.condition()), 0, std::log(3));
    bta->invert(++turn % 2 == 0 ? Room::fresh : Room::in_place);
    const std::vector<long double> expected = walk.variances();
    Dense ratios = column_of(bta->diagonal());
    for (Index i = 0; i < walk.rows(); ++i) ratios(i) /= static_cast<double>(expected[i]);
    EXPECT_TRUE(near(ratios, Dense(walk.rows(), 1, 1), subject.epsilon * walk.condition() / 2));
  }
}

double one_norm(const Dense& A) {
  double largest = 0;
  for (Index j = 0; j < A.cols; ++j) {
    double sum = 0;
    for (Index i = 0; i < A.rows; ++i) sum += std::abs(A(i, j));
    largest = std::max(largest, sum);
  }
  return largest;
}

TEST_P(BtaAccuracy, TheConditionEstimateIsCloseToTheTrueOneAndNeverAboveIt) {
  for (const Lamina::BtaShape& shape :
       {Lamina::BtaShape{1, 1, 0}, {0, 2, 5}, {6, 1, 2}, {4, 2, 0}, {5, 7, 3}, {35, 3, 1}}) {
    const Sparse Q = random_bta(random, shape, subject.complex, 0.5);
    const double condition = one_norm(dense_of(Q)) * one_norm(inverse_and_log_determinant(dense_of(Q)).first);
    const auto bta = make_bta(subject, Q, shape);
    bta->factor(Room::in_place);
    EXPECT_GE(bta->reciprocal_condition() * condition, 0.9999) << Lamina::Impl::describe(shape);
    EXPECT_LE(bta->reciprocal_condition() * condition, 3) << Lamina::Impl::describe(shape);
  }
}

TEST_P(BtaAccuracy, TheConditionEstimateExposesASingularMatrixThatWasFactored) {
  // Rounding leaves a tiny last pivot of either sign. Some of these scales make it positive.
  int factored = 0;
  for (int scale = 1; scale <= 16; ++scale) {
    Sparse Q = RandomWalk{1, {10, 5, 0}, 0}.matrix(subject.complex);
    for (Number& value : Q.values) value *= scale;
    const auto bta = make_bta(subject, Q, {10, 5, 0});
    const bool has_failed = bta->factor_with_info(false) != 0;
    factored += has_failed ? 0 : 1;
    EXPECT_LE(bta->reciprocal_condition(), has_failed ? 0 : subject.epsilon) << scale;
  }
  EXPECT_GT(factored, 0);
}

}  // namespace
}  // namespace Testing
