// What the multivector operations compute, on vectors small enough to check by eye. Each vector is a column.
#include "WrittenOut.hpp"

namespace Specification {

TEST(MultiVectorSpecification, DotUsesTheInnerProductOfItsFirstOperand) {
  const auto V = dense({{1, 0},  //
                        {2, 1}});
  const auto B = sparse({{10, 0},  //
                         {0, 100}});
  const auto w = vector({3, 4}), h = vector({0, 0});

  Lamina::dot(Exec(), V, w, h);
  EXPECT_EQ(list(h), (List<>{11, 4}));

  Lamina::dot(Exec(), V.with_inner_product(B), w, h);
  EXPECT_EQ(list(h), (List<>{830, 400}));
}

TEST(MultiVectorSpecification, NormsAreThoseOfAMatrix) {
  const auto V = dense({{3, 0},  //
                        {-4, 12}});

  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), V.columns(0, 1), Lamina::Norm::two), 5);
  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), V, Lamina::Norm::frobenius), 13);
  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), V, Lamina::Norm::one), 12);
  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), V, Lamina::Norm::infinity), 16);
}

TEST(MultiVectorSpecification, MultAddsACombinationOfColumns) {
  const auto V = dense({{1, 2},  //
                        {3, 4}});
  const auto w = vector({1, 2});

  Lamina::mult(Exec(), 1, V, vector({10, 1}), 100, w);
  EXPECT_EQ(list(w), (List<>{112, 234}));
}

TEST(MultiVectorSpecification, MultInPlaceOverwritesOnlyTheFirstColumns) {
  const auto V = dense({{1, 2},  //
                        {3, 4}});

  Lamina::mult_in_place(Exec(), V, dense({{10}, {1}}).view());
  EXPECT_EQ(rows(V), (Rows<>{{12, 2}, {34, 4}}));
}

TEST(MultiVectorSpecification, OrthogonalizeSplitsAVectorIntoCoefficientsAndARemainder) {
  const auto V = dense({{1, 0},  //
                        {0, 1},
                        {0, 0}});
  const auto w = vector({2, 3, 4}), h = vector({0, 0});

  const auto remainder = Lamina::orthogonalize(Exec(), V, w, h);
  EXPECT_EQ(list(h), (List<>{2, 3}));
  EXPECT_EQ(list(w), (List<>{0, 0, 4}));
  EXPECT_DOUBLE_EQ(remainder.length, 4);
  EXPECT_FALSE(remainder.dependent);

  EXPECT_TRUE(Lamina::orthogonalize(Exec(), V, vector({2, 3, 0}), h).dependent);
}

TEST(MultiVectorSpecification, OrthonormalizeIsAQrFactorisationThatFindsTheRank) {
  const auto W = dense({{3, 6, 3},  //
                        {4, 8, 4},
                        {0, 0, 2}});
  const Lamina::MultiVector<double> R(Exec(), "R", 3, 3);

  EXPECT_EQ(Lamina::orthonormalize(Exec(), W, R.view()), 2);
  EXPECT_PRED2(rows_near, rows(W), (Rows<>{{0.6, 0, 0}, {0.8, 0, 0}, {0, 1, 0}}));
  EXPECT_PRED2(rows_near, rows(R), (Rows<>{{5, 10, 5}, {0, 0, 2}, {0, 0, 0}}));
}

}  // namespace Specification
