// What the sparse products compute, on matrices small enough to check by eye.
#include "WrittenOut.hpp"

namespace Specification {

TEST(SpmvSpecification, AddsAlphaAxToBetaY) {
  const auto A = sparse({{1, 0, 2},  //
                         {0, 3, 0}});
  const auto x = vector({1, 2, 3}), y = vector({1, 2}), z = vector({0, 0});

  Lamina::spmv(Exec(), 2, A, x, 100, y, z);
  EXPECT_EQ(list(z), (List<>{114, 212}));
  EXPECT_EQ(list(y), (List<>{1, 2}));

  Lamina::spmv(Exec(), 2, A, x, 100, y);
  EXPECT_EQ(list(y), (List<>{114, 212}));
}

TEST(SpmvSpecification, AdjointConjugatesAndTransposeDoesNot) {
  const auto A = sparse<Complex>({{Complex(1, 2), Complex(0, 3)}});
  const auto x = vector<Complex>({1.0}), y = vector<Complex>({0.0, 0.0});

  Lamina::spmv(Exec(), Lamina::Op::transpose, 1, A, x, 0, y);
  EXPECT_EQ(list(y), (List<Complex>{{1, 2}, {0, 3}}));

  Lamina::spmv(Exec(), Lamina::Op::adjoint, 1, A, x, 0, y);
  EXPECT_EQ(list(y), (List<Complex>{{1, -2}, {0, -3}}));
}

TEST(SpmvSpecification, MultipliesEachColumnOfAMultiVector) {
  const auto A = sparse({{1, 2},  //
                         {0, 3}});
  const auto X = dense({{1, 10},  //
                        {2, 20}});
  const Lamina::MultiVector<double> Y(Exec(), "Y", 2, 2);

  Lamina::spmv(Exec(), 1, A, X, 0, Y);
  EXPECT_EQ(rows(Y), (Rows<>{{5, 50}, {6, 60}}));
}

TEST(SpmvSpecification, NeitherAnAbsentEntryNorAZeroBetaLetsNanThrough) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const auto A = sparse({{2, 0},  //
                         {3, 0}});
  const auto y = vector({nan, nan});

  Lamina::spmv(Exec(), 1, A, vector({1, nan}), 0, y);
  EXPECT_EQ(list(y), (List<>{2, 3}));
}

TEST(SpmvSpecification, SpmvDotAlsoGivesXTimesAx) {
  const auto A = sparse({{2, 1},  //
                         {1, 3}});
  const auto y = vector({0, 0});
  double result = 0;

  Lamina::spmv_dot(Exec(), A, vector({1, 2}), y, result);
  EXPECT_EQ(list(y), (List<>{4, 7}));
  EXPECT_EQ(result, 1 * 4 + 2 * 7);
}

TEST(SpmvSpecification, ResidualGivesBMinusAxAndItsLength) {
  const auto A = sparse({{2, 1},  //
                         {1, 3}});
  const auto r = vector({0, 0});
  double norm = 0;

  Lamina::residual(Exec(), A, vector({1, 2}), vector({7, 3}), r, norm);
  EXPECT_EQ(list(r), (List<>{3, -4}));
  EXPECT_EQ(norm, 5);
}

TEST(SpmvSpecification, AnOperatorMultipliesByItsMatrix) {
  const Lamina::Operator<double> op = sparse({{1, 0, 2},  //
                                              {0, 3, 0}});
  const auto y = vector({0, 0});

  Lamina::apply(Exec(), op, vector({1, 2, 3}), y);
  EXPECT_EQ(list(y), (List<>{7, 6}));
}

TEST(SpmvSpecification, AVectorOfTheWrongLengthThrowsBeforeYIsWritten) {
  const auto y = vector({5});

  EXPECT_THROW(Lamina::spmv(Exec(), 1, sparse({{1, 2}}), vector({1, 1, 1}), 0, y), Lamina::Error);
  EXPECT_EQ(list(y), (List<>{5}));
}

}  // namespace Specification
