// What the constructors accept, choose and refuse.
#include <numeric>

#include "OnDevice.hpp"
#include "Patterns.hpp"

namespace Testing {
namespace {

using Indices = std::vector<Index>;
using Lamina::SellKernel;
using Sell = Lamina::SellMatrix<double>;

Lamina::CooMatrix<double> coo_of(const Indices& rows, const Indices& columns, const Numbers& values) {
  return {2, 3, view_of<int>(rows), view_of<int>(columns), view_of<double>(values)};
}

TEST(Csr, InvalidStructureIsRefused) {
  const auto refuses = [](Index rows, const Indices& row_map, const Indices& columns, const std::string& words) {
    return throws([&] { csr_of({"", rows, 3, row_map, columns, Numbers(2)}); }, words);
  };
  EXPECT_TRUE(refuses(2, {0, 1, 2}, {0, 3},
                      "Lamina::CsrMatrix: entries(1) in row 1 is column 3, but the matrix has 3 columns"));
  EXPECT_TRUE(refuses(2, {0, 1, 2}, {-1, 0}, "entries(0) in row 0 is column -1"));
  EXPECT_TRUE(refuses(3, {0, 2, 1, 2}, {0, 1}, "row_map falls from 2 to 1 at row 1"));
  EXPECT_TRUE(refuses(2, {1, 1, 2}, {0, 1}, "row_map(0) is 1"));
  EXPECT_TRUE(refuses(2, {0, 9, 2}, {0, 1}, "row_map(1) is 9"));
  EXPECT_TRUE(refuses(2, {0, 1, 1}, {0, 1}, "row_map(2) is 1"));
  EXPECT_TRUE(refuses(3, {0, 1, 2}, {0, 1}, "row_map has 3 elements, but 3 rows need 4"));
  EXPECT_TRUE(refuses(2, {0, 1, 1}, {0}, "1 column indices but 2 values"));
  EXPECT_TRUE(refuses(-1, {}, {0, 1}, "the size -1 x 3"));
  EXPECT_TRUE(refuses(Index{1} << 31, {}, {0, 1}, "too large for 32-bit ordinals"));
  const auto csr = csr_of(banded(2, 2, {0}));
  const Kokkos::View<double**, Kokkos::LayoutRight> table("table", 2, 2);
  EXPECT_TRUE(throws(
      [&] { Lamina::CsrMatrix<double>(2, 2, csr.row_map(), csr.entries(), Kokkos::subview(table, Kokkos::ALL, 0)); },
      "values has stride 2"));
}

TEST(Csr, AConversionChecksACrsMatrix) {
  const auto crs = Lamina::to_crs(csr_of(banded(2, 2, {0})));
  Kokkos::deep_copy(crs.graph.entries, 5);
  EXPECT_TRUE(throws([&] { Sell(Exec(), crs); }, "Lamina::SellMatrix: entries(0) in row 0 is column 5"));
  EXPECT_TRUE(throws([&] { Lamina::transpose(Exec(), crs); }, "Lamina::transpose: entries(0)"));
}

TEST(Csr, WrapsAndUpdatesTheCallersValues) {
  const auto csr = csr_of(banded(3, 3, {0}));
  const Lamina::CsrMatrix<double> wrapped(3, 3, csr.row_map(), csr.entries(), csr.values());
  wrapped.update_values(Exec(), view_of<double>(Numbers{4, 5, 6}));
  wrapped.update_values(Exec(), wrapped.values());
  EXPECT_TRUE(throws([&] { wrapped.update_values(Exec(), view_of<double>(Numbers(2))); },
                     "values has 2 elements, but the matrix was made from 3"));
  EXPECT_TRUE(same(vector_of(csr.values()), {4, 5, 6}));
  EXPECT_EQ(csr.bytes(), 4U * 8 + 3 * 12);
}

TEST(Csr, ResultsFitTheCallersTypes) {
  using Named = Lamina::CsrMatrix<double, Kokkos::Device<Exec, Exec::memory_space>, int, int>;
  const Sparse plain = banded(2, 3, {1});
  Named A = csr_of<double, Exec, int, int>(plain);
  A = Lamina::transpose(Exec(), A);
  const Lamina::CsrMatrix<const double> constant = Lamina::to_csr(Exec(), A);
  EXPECT_TRUE(same(sparse_of(constant), transposed(plain, Lamina::Op::transpose)));
}

// Around the distance at which the map from the triplets needs more than 16 bits.
TEST(Coo, TripletsMayLieFarFromTheirPlace) {
  for (const Index last : {32767, 32768}) {
    Indices columns(last + 1);
    std::iota(columns.rbegin(), columns.rend(), 0);
    const Lamina::CsrMatrix<double> A(
        Exec(), Lamina::CooMatrix<double>(1, last + 1, view_of<int>(Indices(last + 1)), view_of<int>(columns),
                                          view_of<double>(columns)));
    EXPECT_TRUE(vector_of<Index>(A.values()) == Indices(columns.rbegin(), columns.rend()));
  }
}

TEST(Coo, NegativeIndicesAreSkippedOnlyOnRequest) {
  const Exec exec;
  const auto coo = coo_of({1, -1, 0, 1, 0}, {2, 0, 1, 2, -7}, {1, 2, 4, 8, 16});
  EXPECT_TRUE(
      throws([&] { Lamina::CsrMatrix<double>(exec, coo); }, "triplet 1 at (-1, 0) lies outside the 2 x 3 matrix"));
  EXPECT_TRUE(throws([&] { Lamina::to_csr(exec, coo); }, "negative indices"));
  const Lamina::CsrMatrix<double> A(exec, coo, {true});
  EXPECT_TRUE(same(sparse_of(A), {"", 2, 3, {0, 1, 2}, {1, 2}, {4, 9}}));
  A.update_values(exec, view_of<double>(Numbers{10, NAN, 30, 40, NAN}));
  EXPECT_TRUE(same(vector_of(A.values()), {30, 50}));
  EXPECT_EQ(Lamina::CsrMatrix<double>(exec, coo_of({-1}, {0}, {1}), {true}).nnz(), 0);
}

TEST(Coo, InvalidTripletsAreRefused) {
  EXPECT_TRUE(throws([] { coo_of({0, 2}, {0, 0}, {1, 1}); }, "Lamina::CooMatrix: triplet 1 at (2, 0)"));
  EXPECT_TRUE(throws([] { coo_of({0}, {0, 0}, {1, 1}); }, "1 row indices, 2 column indices and 2 values"));
  const Lamina::CsrMatrix<double> A(Exec(), coo_of({1, 0}, {0, 0}, {1, 2}));
  EXPECT_TRUE(throws([&] { A.update_values(Exec(), A.values()); }, "shares elements with values"));
}

TEST(Sell, BadOptionsAreRefused) {
  const auto csr = csr_of(banded(3, 3, {0}));
  const auto refuses = [&](const Lamina::SellOptions& options, const std::string& words) {
    return throws([&] { Sell(Exec(), csr, options); }, words);
  };
  EXPECT_TRUE(refuses({3}, "SellOptions::slice_height is 3"));
  EXPECT_TRUE(refuses({128}, "slice_height is 128"));
  EXPECT_TRUE(refuses({0, -1}, "sorting_window is -1"));
  EXPECT_TRUE(refuses({0, 0, static_cast<SellKernel>(17)}, "kernel is 17"));
  EXPECT_TRUE(refuses({0, 0, {}, 1}, "threads_per_row is 1"));
  EXPECT_TRUE(refuses({0, 0, {}, 0, 64}, "warps_per_slice is 64"));
  EXPECT_TRUE(refuses({0, 0, {}, 0, 0, 100}, "chunk_size is 100"));
  EXPECT_TRUE(refuses({0, 0, {}, 0, 0, 0, 33}, "chunks_per_block is 33"));
}

TEST(Sell, ATuningValueAsksForItsKernel) {
  EXPECT_EQ(Sell(Exec(), csr_of(banded(3, 3, {0})), {0, 0, {}, 8}).kernel(), SellKernel::threads_per_row);
}

TEST(Sell, ChoosesFromThePattern) {
  Random random(2);
  const Sell even(Exec(), csr_of(banded(140000, 140000, {-1, 0, 1})));
  EXPECT_EQ(even.slice_height(), Lamina::Impl::hardware_warp_width<Exec>);
  EXPECT_EQ(even.sorting_window(), 1);
  EXPECT_EQ(even.kernel(), SellKernel::thread_per_row);
  EXPECT_GT(Sell(Exec(), csr_of(scattered(random, 2000, 2000, 1, 30))).sorting_window(), 1);
  EXPECT_EQ(Sell(Exec(), csr_of(scattered(random, 320, 2000, 30, 30))).kernel(), SellKernel::threads_per_row);
  EXPECT_EQ(Sell(Exec(), csr_of(with_lengths(random, 4000, Indices(8, 3000)))).kernel(), SellKernel::block_per_slice);
  Indices skewed(3000, 2);
  std::fill_n(skewed.begin(), 32, 2500);
  EXPECT_EQ(Sell(Exec(), csr_of(with_lengths(random, 3000, skewed))).kernel(), SellKernel::chunks);
}

TEST(Dia, RefusesOnlyFillPastItsLimit) {
  Sparse corners = banded(100, 100, {-99, 0, 99});
  const auto csr = csr_of(corners);
  EXPECT_EQ(Lamina::DiaMatrix<double>(Exec(), csr, {3}).num_diagonals(), 3);
  EXPECT_TRUE(
      throws([&] { Lamina::DiaMatrix<double>(Exec(), csr, {2.9}); }, "3 diagonals of 100 rows for 102 entries"));
  EXPECT_TRUE(throws([&] { Lamina::DiaMatrix<double>(Exec(), csr, {NAN}); }, "must be at least 1"));
}

TEST(Ordinals, ColumnsPast32BitsSurviveConversions) {
  const Exec exec;
  const Index far = Index{1} << 32;
  const Sparse plain{"", 2, far + 9, {0, 2, 3}, {1, far + 8, far}, {1, 2, 3}};
  const auto csr = csr_of<double, Exec, Index>(plain);
  const auto A = Lamina::optimize(exec, csr);
  EXPECT_EQ(A.kernel(), "portable");
  EXPECT_TRUE(same(sparse_of(Lamina::to_csr(exec, A)), plain));
  // A stride of zero stands in for an x that long.
  const auto five = view_of<double>(Numbers{5});
  const Kokkos::View<const double*, Kokkos::LayoutStride> x(five.data(), Kokkos::LayoutStride(far + 9, 0));
  const Kokkos::View<double*> y("y", 2);
  Lamina::spmv(exec, 1, Lamina::SellMatrix<double, Exec, Index>(exec, csr), x, 0, y);
  EXPECT_TRUE(same(vector_of(y), {15, 15}));
  Lamina::Options packed;
  packed.format = Lamina::Format::packed;
  EXPECT_TRUE(throws([&] { Lamina::optimize(exec, csr, packed); }, "Format::packed cannot index"));
}

}  // namespace
}  // namespace Testing
