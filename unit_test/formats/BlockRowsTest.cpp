// The block compressed rows of Kokkos Kernels as a source.
#if __has_include(<KokkosSparse_BsrMatrix.hpp>)
#include <KokkosSparse_BsrMatrix.hpp>
#endif
#if __has_include(<KokkosSparse_BlockCrsMatrix.hpp>)
#include <KokkosSparse_BlockCrsMatrix.hpp>
#endif

#include "OnDevice.hpp"

namespace Testing {
namespace {

#if __has_include(<KokkosSparse_BsrMatrix.hpp>)
using Bsr = KokkosSparse::Experimental::BsrMatrix<double, int, Exec::device_type, void, int>;
#else
// Kokkos Kernels has a BsrMatrix from version 3.6 on. This has its members and its order of values.
struct Bsr : KokkosSparse::CrsMatrix<double, int, Exec, void, int> {
  Bsr(const std::string& label, int rows, int cols, int blocks, const values_type& all_values,
      const Kokkos::View<int*>& row_map, const index_type& columns, int size)
      : CrsMatrix(label, rows, cols, blocks, values_type("", blocks), row_map, columns), size_(size) {
    values = all_values;
  }
  int blockDim() const { return size_; }

 private:
  int size_;
};
#endif

// 3 x 3 blocks of 2 x 2. The first row of blocks is unsorted, and the second is empty.
template <class Blocks>
Blocks blocks_of(const std::vector<int>& values, const std::vector<int>& columns = {2, 0, 1}) {
  return {"blocks", 3, 3, 3, view_of<double>(values), view_of<int>(std::vector{0, 2, 2, 3}), view_of<int>(columns), 2};
}

const Sparse in_points{
    "", 6, 6, {0, 4, 8, 8, 8, 10, 12}, {0, 1, 4, 5, 0, 1, 4, 5, 2, 3, 2, 3}, {5, 6, 1, 2, 7, 0, 3, 4, 9, 10, 11, 12}};

TEST(BlockRows, GoIntoEveryConversionAndUpdateIt) {
  const Exec exec;
  const auto bsr = blocks_of<Bsr>({1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12});
  const auto twice = blocks_of<Bsr>({2, 4, 6, 8, 10, 12, 14, 0, 18, 20, 22, 24});
  Sparse doubled = in_points;
  for (Number& value : doubled.values) value *= 2;
  const auto check = [&](const auto& A) {
    EXPECT_TRUE(same(sparse_of(Lamina::to_csr(exec, A)), in_points));
    A.update_values(exec, twice);
    EXPECT_TRUE(same(sparse_of(Lamina::to_csr(exec, A)), doubled));
    A.update_values(exec, bsr.values);
    EXPECT_TRUE(same(sparse_of(Lamina::to_csr(exec, A)), in_points));
    EXPECT_TRUE(throws([&] { A.update_values(exec, csr_of(in_points)); }, "another format or pattern"));
  };
  check(Lamina::to_csr(exec, bsr));
  check(Lamina::CsrMatrix<double>(exec, bsr));
  check(Lamina::SellMatrix<double>(exec, bsr));
  check(Lamina::DiaMatrix<double>(exec, bsr));
  check(Lamina::optimize(exec, bsr));
}

TEST(BlockRows, MakeABlockTridiagonalMatrix) {
  const auto bsr = blocks_of<Bsr>({0, 0, 0, 0, 2, 1, 1, 2, 0, 0, 0, 0});
  const Lamina::BtaMatrix<double> Q(Exec(), bsr, {2, 2, 2});
  const Kokkos::View<double*> d("d", 6);
  Lamina::diagonal(Exec(), Q, d);
  EXPECT_TRUE(same(vector_of(d), {2, 2, 0, 0, 0, 0}));
}

TEST(BlockRows, AreChecked) {
  EXPECT_TRUE(throws([] { Lamina::optimize(Exec(), blocks_of<Bsr>(std::vector(12, 1), {2, 0, 3})); }, "is column 3"));
  auto bsr = blocks_of<Bsr>(std::vector(12, 1));
  bsr.values = view_of<double>(Numbers(13));
  EXPECT_TRUE(throws([&] { Lamina::optimize(Exec(), bsr); }, "there are 3 blocks of 2 x 2 but 13 values"));
}

#if __has_include(<KokkosSparse_BlockCrsMatrix.hpp>)
TEST(BlockRows, OfTheOlderKindKeepWholeRowsTogether) {
  using BlockCrs = KokkosSparse::Experimental::BlockCrsMatrix<double, int, Exec, void, int>;
  const auto blocks = blocks_of<BlockCrs>({1, 2, 5, 6, 3, 4, 7, 0, 9, 10, 11, 12});
  EXPECT_TRUE(same(sparse_of(Lamina::to_csr(Exec(), blocks)), in_points));
}
#endif

}  // namespace
}  // namespace Testing
