// What optimize chooses, and how many bytes that takes.
#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "Subject.hpp"

namespace Testing {
namespace {

using Lamina::Format;

Lamina::Matrix<double> optimized(const Sparse& A, const Lamina::Options& options = {}) {
  return Lamina::optimize(Exec(), csr_of(A), options);
}

double index_bytes_per_entry(const Sparse& plain) {
  // Portable, or a CPU would expand the indices of so small a matrix.
  const auto A = optimized(plain, {Format::packed, false, {}, false, true});
  const double bytes = static_cast<double>(A.bytes_read()) / static_cast<double>(A.nnz()) - 8;
  EXPECT_GT(bytes, 0) << "a count that is too low would meet every upper bound";
  return bytes;
}

TEST(Choice, TakesDiagonalsForAStencilAndSaysWhy) {
  const Sparse plain = banded(20000, 20000, {-100, -1, 0, 1, 100});
  const auto A = optimized(plain);
  EXPECT_EQ(A.format(), Format::dia);
  EXPECT_NE(A.describe().find("why: 5 diagonals cost 8.0"), std::string::npos) << A.describe();
  EXPECT_GE(A.bytes(), 8 * plain.values.size());
  EXPECT_LT(A.bytes(), csr_of(plain).bytes());
}

TEST(Choice, ACpuTakesDiagonalsForAPeriodicStencil) {
  if (!Lamina::Impl::on_host<Exec>) GTEST_SKIP() << "a GPU reads the padding of the corners' diagonals";
  EXPECT_EQ(optimized(banded(5000, 5000, {-4999, -1, 0, 1, 4999})).format(), Format::dia);
}

TEST(Choice, PacksAnIrregularMatrixTheSameWayEveryTime) {
  Random random(1);
  const Sparse plain = canonical(scattered(random, 20000, 5000, 0, 40));
  const auto A = optimized(plain);
  EXPECT_EQ(A.format(), Format::packed);
  EXPECT_EQ(A.describe(), optimized(plain).describe());
  EXPECT_GE(A.bytes(), 8 * plain.values.size());
  EXPECT_LT(A.bytes(), 1.25 * static_cast<double>(csr_of(plain).bytes()));
}

TEST(Choice, CudaLeavesASmallIrregularMatrixInCsr) {
  Random random(1);
  const Sparse plain = scattered(random, 500, 500, 0, 40);
  EXPECT_EQ(optimized(plain).format(), default_space_is_cuda() ? Format::csr : Format::packed);
  EXPECT_EQ(optimized(plain, {Format::automatic, false, {}, true}).format(), Format::packed);
}

TEST(Choice, AGpuCopiesOnlyALargeMatrixWhoseScatteredColumnsAreReadOften) {
  using namespace Lamina::Impl;
  const auto is_copied = [](Index nnz, Index cols, Index index_bytes, bool on_gpu = true) {
    PackedLayout layout;
    static_cast<Shape&>(layout) = {1000000, cols, nnz};
    layout.steps = nnz / lanes_per_slice;
    layout.index_units = nnz * index_bytes / PackedSlice::index_unit;
    return sorted_copy_for({layout, 100, 8, 200000, on_gpu, false, false, 8, 100, 200 << 10}, layout).teams > 0;
  };
  EXPECT_TRUE(is_copied(20000000, 1000000, 4));
  EXPECT_FALSE(is_copied(20000000, 1000000, 4, false));
  EXPECT_FALSE(is_copied(20000000, 1000000, 3));
  EXPECT_FALSE(is_copied(20000000, 30000000, 4));
  EXPECT_FALSE(is_copied(1000000, 100000, 4));
}

TEST(Choice, AStencilWithUnsortedRowsStaysSmallerThanCsr) {
  const Sparse plain = banded(20000, 20000, {0, -1, 1, -30, 30, -900, 900});
  EXPECT_LT(optimized(plain).bytes(), csr_of(plain).bytes());
}

TEST(Choice, AClaimOfSymmetryThatIsNotUsedDoesNotBindLater) {
  const auto A = optimized(banded(2, 2, {-1, 1}), {Format::packed, false, Lamina::Symmetry::symmetric});
  A.update_values(Exec(), view_of<double>(Numbers{1, 2}));
  EXPECT_TRUE(same(vector_of(Lamina::to_csr(Exec(), Lamina::transpose(Exec(), A)).values()), {2, 1}));
}

TEST(Choice, FollowsAForcedFormatAlsoWhenMeasuring) {
  for (const Format format : {Format::csr, Format::sell, Format::dia, Format::packed}) {
    for (const bool measure : {false, true})
      EXPECT_EQ(optimized(banded(99, 99, {0, 3}), {format, measure}).format(), format);
  }
  EXPECT_NE(optimized(banded(99, 99, {0, 3}), {Format::automatic, true}).describe().find("the fastest of dia"),
            std::string::npos);
}

TEST(Choice, BadOptionsAreRefused) {
  const Sparse plain = banded(9, 9, {0});
  EXPECT_TRUE(throws([&] { optimized(plain, {static_cast<Format>(9)}); }, "Options::format is 9"));
  EXPECT_TRUE(throws(
      [&] {
        optimized(plain, {Format::dia, false, Lamina::Symmetry::skew_symmetric});
      },
      "Options::symmetry"));
  EXPECT_TRUE(throws([&] { optimized(plain, {Format::csr, false, {}, true}); }, "float_storage needs"));
}

TEST(Choice, ACpuGivesUpCompressionOnlyInItsCache) {
  using namespace Lamina::Impl;
  const auto expands = [](Index nnz, Index threads) {
    return packed_tunings({{nnz / 10, nnz / 10, nnz}, 10, 8, threads, false, false, true}).front().expansion ==
           Expansion::all;
  };
  EXPECT_TRUE(expands(100000, 2));
  EXPECT_FALSE(expands(1000000, 2));
  EXPECT_TRUE(expands(1000000, 16));
}

TEST(Choice, ACpuSortsEvenRowsInShortWindowsAndExpandsWhatDidNotCompress) {
  using namespace Lamina::Impl;
  const auto tuning = [](Index longest_row) {
    return packed_tunings({{1000000, 1000000, 10000000}, longest_row, 8, 2, false, false, true}).front();
  };
  EXPECT_EQ(tuning(15).window, 256);
  EXPECT_EQ(tuning(16).window, 1024);
  EXPECT_EQ(tuning(16).expansion, Expansion::uncompressed);
}

TEST(Choice, ColumnsTooFarApartToExpandTakeNoMoreMemory) {
  const auto added_bytes = [](Index stretch) {
    Random random(1);
    Sparse plain{"three stretches", 0, 3 * stretch, {0}, {}, {}};
    for (int row = 0; row < 320; ++row)
      plain.add_row({uniform(random, 0, 99), stretch + uniform(random, 0, 99), 2 * stretch + uniform(random, 0, 99)});
    return static_cast<Index>(optimized(plain, {Format::packed}).bytes()) -
           static_cast<Index>(optimized(plain, {Format::packed, false, {}, false, true}).bytes());
  };
  if (!Lamina::Impl::on_host<Exec> || Lamina::Impl::Simd::product_kernel() == nullptr)
    GTEST_SKIP() << "nothing expands";
  EXPECT_GE(added_bytes(30000), 2 * 3 * 320);
  EXPECT_EQ(added_bytes(40000), 0);
}

TEST(Compression, AStrayEntrySpoilsOnlyItsSlice) {
  Sparse plain = banded(4096, 200000, {0, 7, 900, 70000});
  const double on_diagonals = index_bytes_per_entry(plain);
  EXPECT_LT(on_diagonals, 0.4);
  plain.columns[4003] = 199999;
  EXPECT_LT(index_bytes_per_entry(plain), on_diagonals + 0.01);
}

TEST(Compression, FindsShortDistancesSharedPatternsAndRuns) {
  Random random(2);
  Sparse near = banded(0, 1 << 20, {});
  Sparse shared = near;
  Sparse runs = near;
  for (Index row = 0; row < 2048; ++row) {
    const std::vector<Index> columns = with_lengths(random, 60000, {64}).columns;
    near.add_row(columns);
    for (int unknown = 0; unknown < 4; ++unknown) shared.add_row(columns);
  }
  for (Index row = 0; row < 8; ++row) {
    std::vector<Index> in_runs;
    for (const Index start : with_lengths(random, 60000, {500}).columns) {
      for (Index k = 0; k < 16; ++k) in_runs.push_back(16 * start + k);
    }
    runs.add_row(in_runs);
  }
  // A GPU gives so few rows short lanes, whose first columns and headers weigh more.
  const double overhead = Lamina::Impl::on_host<Exec> ? 0.2 : 1.2;
  EXPECT_LT(index_bytes_per_entry(near), 2 + overhead);
  EXPECT_LT(index_bytes_per_entry(shared), 0.5 + overhead);
  EXPECT_LT(index_bytes_per_entry(runs), 0.3 + overhead);
}

TEST(Wavefronts, GetSlicesOf64Rows) {
  const Sparse plain = banded(1000, 1000, {-1, 0, 1});
  EXPECT_EQ(Lamina::SellMatrix<double>(Exec(), csr_of(plain)).slice_height(), Lamina::Impl::hardware_warp_width<Exec>);
  take_path(Path::wide_warps);
  EXPECT_EQ(Lamina::SellMatrix<double>(Exec(), csr_of(plain)).slice_height(), 64);
}

TEST(Wavefronts, TakeTwoPackedSlicesWithIndicesOfOneWidth) {
  // The columns differ from row to row, and only those of one row are too far apart for 16 bits.
  Random random(3);
  Sparse plain = with_lengths(random, 1000, std::vector<Index>(640, 4));
  plain.cols = 200000;
  const auto bytes_for_one_far_column = [&](Path path) {
    take_path(path);
    Sparse far = plain;
    far.columns[3] = 199999;
    return optimized(far, {Format::packed}).bytes_read() - optimized(plain, {Format::packed}).bytes_read();
  };
  const std::size_t of_one_slice = 32 * 4 * 2;
  if (Lamina::Impl::hardware_warp_width<Exec> == 32) {
    EXPECT_EQ(bytes_for_one_far_column(Path::gpu_schedule), of_one_slice);
  }
  EXPECT_EQ(bytes_for_one_far_column(Path::wide_warps), 2 * of_one_slice);
}

TEST(OptIn, HalfAndFloatStorageHalveTheValues) {
  Sparse plain = banded(3200, 3200, {-9, -1, 1, 9});
  plain.values.assign(plain.nnz(), 0.1);
  const double whole = static_cast<double>(optimized(plain).bytes_read());
  EXPECT_GE(whole, 8.0 * plain.nnz());
  EXPECT_NEAR(optimized(plain, {Format::automatic, false, Lamina::Symmetry::symmetric}).bytes_read(), whole / 2, 20);
  const auto rounded = optimized(plain, {Format::automatic, false, {}, true});
  EXPECT_NEAR(rounded.bytes_read(), whole / 2, 20);
  // The values are rounded; x and the sums are not.
  const Kokkos::View<double*> y("y", 3200);
  Lamina::spmv(Exec(), 1, rounded, view_of<double>(Numbers(3200, 1.0 / 3)), 0, y);
  EXPECT_NEAR(vector_of<double>(y)[100], 4 * static_cast<double>(0.1F) / 3, 1e-16);
}

}  // namespace
}  // namespace Testing
