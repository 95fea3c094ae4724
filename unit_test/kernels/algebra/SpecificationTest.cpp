// What the sparse algebra computes, on matrices small enough to check by hand.
#include "WrittenOut.hpp"

namespace Specification {

struct AlgebraSpecification : testing::Test {
  const Lamina::CsrMatrix<double> A = sparse({{2, -1, 0},  //
                                              {-1, 2, -1},
                                              {0, -1, 2}});
  const Lamina::CsrMatrix<double> P = sparse({{1, 0},  //
                                              {1, 0},
                                              {0, 3}});

  static Rows<> written_out(const Lamina::CsrMatrix<double>& csr) {
    const auto row_map = list(csr.row_map());
    const auto columns = list(csr.entries());
    const auto values = list(csr.values());
    Rows<> result(csr.rows(), List<>(csr.cols()));
    for (int i = 0; i < csr.rows(); ++i) {
      for (auto e = row_map[i]; e < row_map[i + 1]; ++e) result[i][columns[e]] = values[e];
    }
    return result;
  }
};

TEST_F(AlgebraSpecification, ProductsAreRefilledWithNewValues) {
  const auto C = Lamina::spgemm(Exec(), A, P), G = Lamina::galerkin(Exec(), P, A);
  EXPECT_EQ(written_out(C), (Rows<>{{1, 0}, {1, -3}, {-1, 6}}));
  EXPECT_EQ(written_out(G), (Rows<>{{2, -3}, {-3, 18}}));

  P.update_values(Exec(), vector({1, 2, 1}));
  Lamina::spgemm(Exec(), A, P, C);
  EXPECT_EQ(written_out(C), (Rows<>{{0, 0}, {3, -1}, {-2, 2}}));
  EXPECT_EQ(C.nnz(), 5);  // the entry that cancelled is still stored
}

TEST_F(AlgebraSpecification, SumsAndBlocks) {
  const auto D = Lamina::diagonal_matrix(Exec(), vector({1, 2, 3})), row = sparse({{1, 10}});
  EXPECT_EQ(written_out(Lamina::spadd(Exec(), 1, A, 10, D)), (Rows<>{{12, -1, 0}, {-1, 22, -1}, {0, -1, 32}}));
  EXPECT_EQ(written_out(Lamina::kron(Exec(), row, P)), (Rows<>{{1, 0, 10, 0}, {1, 0, 10, 0}, {0, 3, 0, 30}}));
  EXPECT_EQ(written_out(Lamina::block_diagonal(Exec(), row, row)), (Rows<>{{1, 10, 0, 0}, {0, 0, 1, 10}}));
}

TEST_F(AlgebraSpecification, SubmatrixTakesRowsAndColumnsInAnyOrder) {
  EXPECT_EQ(written_out(Lamina::submatrix(Exec(), A, vector<int>({2, 0}), vector<int>({1, 0, 1}))),
            (Rows<>{{-1, 0, -1}, {-1, 2, -1}}));
}

TEST_F(AlgebraSpecification, ScalingWorksInPlace) {
  Lamina::scale_rows(Exec(), vector({1, 2, 3}), P);
  Lamina::scale_columns(Exec(), P, vector({10, -1}));
  EXPECT_EQ(written_out(P), (Rows<>{{10, 0}, {20, 0}, {0, -9}}));
}

TEST_F(AlgebraSpecification, FixedUnknownsMoveToTheRightHandSide) {
  const auto fixed = Lamina::fix_unknowns(Exec(), A, vector<int>({0}));
  EXPECT_EQ(written_out(A), (Rows<>{{2, 0, 0}, {0, 2, -1}, {0, -1, 2}}));

  const auto b = vector({7, 7, 7});
  fixed.apply(Exec(), vector({5, NAN, NAN}), b);
  EXPECT_EQ(list(b), (List<>{10, 12, 7}));
}

TEST_F(AlgebraSpecification, LocalityOrderWalksAlongAPath) {
  const auto path = sparse({{0, 0, 1, 1},  // the path 2, 0, 3, 1
                            {0, 0, 0, 1},
                            {1, 0, 0, 0},
                            {1, 1, 0, 0}});
  EXPECT_EQ(list(Lamina::locality_order(Exec(), path)), (List<int>{1, 3, 0, 2}));
}

}  // namespace Specification
