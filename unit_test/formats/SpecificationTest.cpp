// What the formats and their conversions do, on matrices small enough to check by eye.
#include "WrittenOut.hpp"

namespace Specification {

TEST(FormatsSpecification, AssemblySortsRowsAndSumsRepeats) {
  const Lamina::CooMatrix<double> coo(2, 3, vector<int>({1, 0, 0, 1}), vector<int>({1, 2, 0, 1}),
                                      vector({10, 2, 1, 20}));
  const Lamina::CsrMatrix<double> csr(Exec(), coo);

  EXPECT_EQ(list(csr.row_map()), (List<std::int64_t>{0, 2, 3}));
  EXPECT_EQ(list(csr.entries()), (List<int>{0, 2, 1}));
  EXPECT_EQ(list(csr.values()), (List<>{1, 2, 30}));
}

TEST(FormatsSpecification, NewValuesComeInTheOrderOfTheTriplets) {
  const Lamina::CooMatrix<double> coo(2, 2, vector<int>({1, 0, 1}), vector<int>({1, 0, 1}), vector({1, 1, 1}));
  const Lamina::CsrMatrix<double> csr(Exec(), coo);

  csr.update_values(Exec(), vector({10, 5, 20}));
  EXPECT_EQ(list(csr.values()), (List<>{5, 30}));
}

TEST(FormatsSpecification, SellAndDiaConvertBackWithoutTheirPadding) {
  const auto csr = sparse({{1, 2, 0},  //
                           {0, 3, 0},
                           {0, 0, 4}});
  const Lamina::SellMatrix<double> sell(Exec(), csr);
  const Lamina::DiaMatrix<double> dia(Exec(), csr);

  EXPECT_EQ(dia.num_diagonals(), 2);
  for (const auto& back : {Lamina::to_csr(Exec(), sell), Lamina::to_csr(Exec(), dia)}) {
    EXPECT_EQ(list(back.row_map()), (List<std::int64_t>{0, 2, 3, 4}));
    EXPECT_EQ(list(back.entries()), (List<int>{0, 1, 1, 2}));
    EXPECT_EQ(list(back.values()), (List<>{1, 2, 3, 4}));
  }
}

TEST(FormatsSpecification, TransposeSwapsRowsAndColumns) {
  const auto A = sparse({{1, 0, 2},  //
                         {3, 4, 0}});
  const auto T = Lamina::transpose(Exec(), A);

  EXPECT_EQ(list(T.row_map()), (List<std::int64_t>{0, 2, 3, 4}));
  EXPECT_EQ(list(T.entries()), (List<int>{0, 1, 1, 0}));
  EXPECT_EQ(list(T.values()), (List<>{1, 3, 4, 2}));
}

TEST(FormatsSpecification, DiagonalIsZeroWhereNothingIsStored) {
  const auto A = sparse({{7, 1, 0},  //
                         {2, 0, 3}});
  const auto d = vector({-1, -1});

  Lamina::diagonal(Exec(), A, d);
  EXPECT_EQ(list(d), (List<>{7, 0}));
}

TEST(FormatsSpecification, AColumnOutsideTheMatrixThrows) {
  EXPECT_THROW(Lamina::CsrMatrix<double>(1, 2, vector<std::int64_t>({0, 1}), vector<int>({2}), vector({1})),
               Lamina::Error);
}

}  // namespace Specification
