#include "VectorSubject.hpp"

namespace Testing {
namespace {

using Lamina::Norm;

Dense lengths_of(const Dense& V, const Sparse* B) {
  Dense lengths(V.cols, 1);
  for (Index j = 0; j < V.cols; ++j) lengths(j) = length_of(columns_of(V, j, j + 1), B);
  return lengths;
}

double largest_row_sum(const Dense& V) {
  Dense magnitudes = V;
  for (Number& value : magnitudes.values) value = std::abs(value);
  return largest_entry(magnitudes * Dense(V.cols, 1, 1));
}

Dense divided(const Dense& V, const Dense& lengths) {
  Dense result = V;
  for (Index place = 0; place < V.rows * V.cols; ++place) result.values[place] /= lengths(place / V.rows);
  return result;
}

LAMINA_VECTOR_SUITE(Norms);

TEST_P(Norms, AreRightAtAnyScale) {
  const std::vector<double> scales = subject.is_double()
                                         ? std::vector{1.0, 1e200, 1e-200, 0x1p480, 0x1p-480, 1e300, 1e-300}
                                         : std::vector{1.0, 0x1p100, 0x1p-100, 0x1p62, 0x1p-70};
  for (const auto& [n, k] : {std::pair<Index, Index>{0, 2}, {4, 0}, {1, 1}, {4500, 1}, {2100, 3}, {70, 37}}) {
    const Dense V = fractions(n, k);
    const Sparse matrix = inner_product_matrix(n, subject.complex);
    for (const Sparse* B : {static_cast<const Sparse*>(nullptr), &matrix}) {
      const Dense lengths = lengths_of(V, B);
      const double total = length_of(lengths, nullptr), one = largest_row_sum(adjoint(V)),
                   infinity = largest_row_sum(V);
      const double tolerance = 32 * subject.epsilon;
      for (const double scale : scales) {
        SCOPED_TRACE(testing::Message() << n << " x " << k << " at " << scale << (B == nullptr ? "" : " with B"));
        const Dense scaled = scale * V;
        EXPECT_TRUE(near(1 / scale * subject.column_norms(any_setting(B), scaled), lengths, tolerance * total));
        EXPECT_NEAR(subject.norm(any_setting(B), scaled, k == 1 ? Norm::two : Norm::frobenius, k == 3) / scale, total,
                    tolerance * total);
        EXPECT_NEAR(subject.norm(any_setting(B), scaled, Norm::one) / scale, one, tolerance * one);
        EXPECT_NEAR(subject.norm(any_setting(B), scaled, Norm::infinity) / scale, infinity, tolerance * infinity);
        EXPECT_TRUE(near(subject.normalize(any_setting(B), scaled), divided(V, lengths), tolerance));
      }
    }
  }
}

TEST_P(Norms, JoinEntriesOfAllSizes) {
  if (!subject.is_double()) GTEST_SKIP() << "float has no such range";
  Dense V(5000, 4);
  V(0, 0) = 3e200, V(4999, 0) = 4e200, V(7, 0) = 1, V(8, 0) = 1e-200;
  V(0, 1) = 3 * 0x1p-482, V(4999, 1) = 4 * 0x1p-482;  // on both sides of the limit for tiny squares
  V(0, 2) = 3 * 0x1p478, V(1, 2) = 4 * 0x1p478, V(4999, 2) = 12 * 0x1p478;
  V(0, 3) = 3 * 0x1p-1074, V(1, 3) = 4 * 0x1p-1074;
  const Dense lengths = subject.column_norms({}, V);
  EXPECT_DOUBLE_EQ(lengths(0).real(), 5e200);
  EXPECT_EQ(lengths(1).real(), 5 * 0x1p-482);
  EXPECT_EQ(lengths(2).real(), 13 * 0x1p478);
  EXPECT_EQ(lengths(3).real(), 5 * 0x1p-1074);
  EXPECT_NEAR(subject.normalize({}, V)(1, 3).real(), 0.8, 1e-15);
}

TEST_P(Norms, NormalizeTakesALengthThatOverflows) {
  EXPECT_TRUE(near(subject.normalize({}, Dense(16, 1, subject.is_double() ? 1e308 : 0x1p127)), Dense(16, 1, 0.25),
                   4 * subject.epsilon));
}

TEST_P(Norms, PassNanAndInfinityOn) {
  for (const Index row : {0, 2500, 4999}) {
    Dense V = fractions(5000, 3);
    V(row, 1) = INFINITY;
    for (const Norm kind : {Norm::one, Norm::frobenius, Norm::infinity})
      EXPECT_EQ(subject.norm(any_setting(), V, kind), INFINITY);
    V(4999 - row, 1) = subject.complex ? Number(INFINITY, NAN) : NAN;
    for (const Norm kind : {Norm::one, Norm::frobenius, Norm::infinity})
      EXPECT_TRUE(std::isnan(subject.norm(any_setting(), V, kind)));
    const Dense lengths = subject.column_norms(any_setting(), V);
    EXPECT_TRUE(std::isfinite(lengths(0).real()) && std::isnan(lengths(1).real()) && std::isfinite(lengths(2).real()));
  }
}

TEST_P(Norms, NormalizeKeepsZerosAndScalesPairsTogether) {
  const Sparse B = inner_product_matrix(300, subject.complex);
  const Dense V = side_by_side(fractions(300, 8), Dense(300, 1));
  Dense imag(9, 1);
  imag.values = {0, 2, -2, 1, -1, 0, 3, 0, 0};
  Dense lengths = lengths_of(V, &B);
  for (const Index j : {1, 3, 6}) lengths(j) = lengths(j + 1) = std::hypot(lengths(j).real(), lengths(j + 1).real());
  lengths(8) = 1;
  for (int repeat = 0; repeat < 3; ++repeat) {
    EXPECT_TRUE(near(subject.normalize(any_setting(&B), V, &imag), divided(V, lengths), 8 * subject.epsilon));
  }
  imag(8) = 1;
  EXPECT_TRUE(throws(
      [&] {
        subject.normalize({Placement::left, Placement::left, true}, V, &imag);
      },
      "imag(8) begins a complex pair"));
}

}  // namespace
}  // namespace Testing
