// What the dense utilities do, on matrices small enough to check by eye.
#include <Lamina_Dense.hpp>

#include "WrittenOut.hpp"

namespace Specification {

TEST(DenseSpecification, TransposeSwapsRowsAndColumns) {
  const auto A = dense({{1, 2, 3},  //
                        {4, 5, 6}});
  const Lamina::MultiVector<double> B(Exec(), "B", 3, 2);

  Lamina::transpose(Exec(), A, B);
  EXPECT_EQ(rows(B), (Rows<>{{1, 4}, {2, 5}, {3, 6}}));
}

TEST(DenseSpecification, MakeHermitianTakesTheMeanOfTheTriangles) {
  const auto A = dense({{1, 2},  //
                        {4, 5}});

  Lamina::make_hermitian(Exec(), A);
  EXPECT_EQ(rows(A), (Rows<>{{1, 3}, {3, 5}}));
}

TEST(DenseSpecification, MakeSkewHermitianKeepsTheUpperTriangle) {
  const auto A = dense({{1, 2},  //
                        {4, 5}});

  Lamina::make_skew_hermitian(Exec(), A);
  EXPECT_EQ(rows(A), (Rows<>{{0, 2}, {-2, 0}}));
}

TEST(DenseSpecification, GatherCountsItsIndicesFromTheOffset) {
  const auto source = vector({10, 20, 30}), destination = vector({0, 0, 0});
  Lamina::GatherOptions from_one;
  from_one.offset = 1;

  Lamina::gather(Exec(), source, vector<int>({3, 1, 3}), destination, from_one);
  EXPECT_EQ(list(destination), (List<>{30, 10, 30}));
  EXPECT_THROW(Lamina::gather(Exec(), source, vector<int>({0, 1, 2}), destination, from_one), Lamina::Error);
}

TEST(DenseSpecification, ExtractBlockCopiesARectangleWithItsZeros) {
  const auto A = sparse({{1, 2, 0},  //
                         {3, 4, 5},
                         {0, 0, 6}});
  const auto block = dense({{-1, -1}, {-1, -1}});

  Lamina::extract_block(Exec(), A, 1, 1, block);
  EXPECT_EQ(rows(block), (Rows<>{{4, 5}, {0, 6}}));
}

}  // namespace Specification
