// What the block tridiagonal operations compute, on a matrix small enough to check by hand.
#include "WrittenOut.hpp"

namespace Specification {

// Three blocks of 1 x 1 and an arrow of one row. The determinant is 4, and the inverse is
//
//    1.00   0.50   0.50  -0.50
//    0.50   1.00   0.50   0.00
//    0.50   0.50   1.00  -0.50     <- the 0.50 in its first column lies outside the blocks
//   -0.50   0.00  -0.50   1.00
struct BtaSpecification : testing::Test {
  const Lamina::CsrMatrix<double> csr = sparse({{2, -1, 0, 1},  //
                                                {-1, 2, -1, -1},
                                                {0, -1, 2, 1},
                                                {1, -1, 1, 2}});
  const Lamina::BtaShape shape{/*block_size=*/1, /*num_blocks=*/3, /*arrow_size=*/1};
  const Lamina::BtaMatrix<double> Q{Exec(), csr, shape};
};

TEST_F(BtaSpecification, LogDeterminantIsThatOfTheMatrixAndNotOfItsFactor) {
  EXPECT_NEAR(Lamina::log_determinant(Exec(), Lamina::cholesky(Exec(), Q)), std::log(4.0), 1e-13);
  EXPECT_NEAR(Lamina::log_determinant(Exec(), csr, shape), std::log(4.0), 1e-13);
}

TEST_F(BtaSpecification, SolveAppliesTheInverse) {
  const auto x = vector({0, 0, 0, 0});

  Lamina::solve(Exec(), Lamina::cholesky(Exec(), Q), vector({4, -4, 8, 10}), x);
  EXPECT_PRED2(near, list(x), (List<>{1, 2, 3, 4}));
}

TEST_F(BtaSpecification, SelectedInverseHoldsTheInverseWithinTheBlocks) {
  const auto S = Lamina::selected_inverse(Exec(), Lamina::cholesky(Exec(), Q));
  const auto variances = vector({0, 0, 0, 0});

  Lamina::diagonal(Exec(), S, variances);
  EXPECT_PRED2(near, list(variances), (List<>{1, 1, 1, 1}));

  Lamina::gather_values(Exec(), S, csr, csr.values());
  EXPECT_PRED2(near, list(csr.values()),
               (List<>{1, 0.5, -0.5,    //
                       0.5, 1, 0.5, 0,  //
                       0.5, 1, -0.5,    //
                       -0.5, 0, -0.5, 1}));
}

TEST_F(BtaSpecification, SelectedInverseGivesTracesAndTheVariancesOfPredictors) {
  const auto S = Lamina::selected_inverse(Exec(), Lamina::cholesky(Exec(), Q));
  const auto variances = vector({0, 0});

  EXPECT_NEAR(Lamina::trace_product(Exec(), S, csr), 4, 1e-13);
  Lamina::predictor_variances(Exec(), S, sparse({{1, 1, 0, 0}, {0, 0, 2, 1}}), variances);
  EXPECT_PRED2(near, list(variances), (List<>{3, 3}));
}

TEST_F(BtaSpecification, AFailedFactorisationThrowsOrNamesItsBlockFromOne) {
  const auto diagonal = sparse({{1, 0, 0},  //
                                {0, -1, 0},
                                {0, 0, 1}});
  const Lamina::BtaMatrix<double> indefinite(Exec(), diagonal, {1, 3, 0});
  int info = 0;

  EXPECT_THROW(Lamina::cholesky(Exec(), indefinite), Lamina::NotPositiveDefinite);
  Lamina::cholesky_in_place(Exec(), indefinite, info);
  EXPECT_EQ(info, 2);
}

TEST_F(BtaSpecification, AnEntryOutsideTheBlocksThrows) {
  EXPECT_THROW(Lamina::BtaMatrix<double>(Exec(), csr, {1, 4, 0}), Lamina::Error);
}

}  // namespace Specification
