// The compressed and half layouts.
#include "EveryVariant.hpp"

namespace Testing {
namespace {

using Lamina::Op;
using Lamina::Symmetry;

using Packed = EveryVariant<Double>;

TEST_F(Packed, MixesEveryEncodingInOneMatrix) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Sparse A = mixed_encodings(random, 30);
    A.values = values(A);
    Variant variant{"packed", Kind::optimized};
    const auto width = static_cast<int>(uniform(random, 1, 40));
    variant.tuning = {Index{32} << uniform(random, 0, 11), width, static_cast<int>(uniform(random, 1, 50)),
                      static_cast<Lamina::Impl::Expansion>(seed % 3)};
    variant.tuning->least_saving_of_pages = seed % 5 < 2 ? 0 : -1;
    variant.tuning->orders_windows = seed % 5 % 2 == 1;
    variant.path = seed % 4 == 2 ? Path::gpu_schedule : seed % 4 == 3 ? Path::avx2 : Path::tuned;
    variant.shares = seed % 7;
    variant.options.portable = seed % 4 == 0;
    const auto subject = make_subject<Double>(variant, A);
    ASSERT_TRUE(same(subject->to_csr(), A));
    expect_product(*subject, A, {Op::none, alpha, beta});
    expect_product(*subject, A, {Op::none, alpha, beta, seed % 5 < 3 ? Placement::left : Placement::right}, 2);
  }
}

template <class T>
using Scattered = EveryVariant<T>;
TYPED_TEST_SUITE(Scattered, AllTypes);

// No slice compresses, for which CUDA has a kernel of its own.
TYPED_TEST(Scattered, ColumnsMultiplyInBothSizesOfBlock) {
  Sparse A = scattered(this->random, 3200, 200000, 7, 7);
  A.values = this->values(A);
  for (const Index window : {1024, 4096}) {
    Variant variant{"packed", Kind::optimized};
    variant.tuning = {window, 32, 32};
    variant.options.float_storage = window == 4096;
    this->expect_product(*make_subject<TypeParam>(variant, A), A, {Op::none, this->alpha, 0});
  }
}

TYPED_TEST(Scattered, ColumnsMultiplyInASortedCopy) {
  Sparse A = scattered(this->random, 2500, 70000, 0, 30);
  for (const Index length : {0, 9000, 700}) A.add_row(with_lengths(this->random, A.cols, {length}).columns);
  // The columns of this row all ask for one round.
  A.add_row(with_lengths(this->random, 300, {290}).columns);
  A.values = this->values(A);
  using Tuning = Lamina::Impl::SortedCopyTuning;
  for (const Tuning& copy : {Tuning{1, 32768, 2400}, Tuning{2, 2000, 10}, Tuning{7, 32, 100}}) {
    for (const Path path : {Path::tuned, Path::gpu_schedule}) {
      Variant variant{"packed", Kind::optimized};
      variant.tuning = Lamina::Impl::PackedTuning{};
      variant.tuning->sorted_copy = copy;
      variant.path = path;
      variant.options.float_storage = copy.teams == 2;
      const auto subject = make_subject<TypeParam>(variant, A);
      ASSERT_NE(subject->describe().find("sorted by column"), std::string::npos);
      this->expect_every_product(*subject, A);
    }
  }
}

template <class T>
using Clustered = EveryVariant<T>;
TYPED_TEST_SUITE(Clustered, AllTypes);

// Neighbouring rows read the same few clusters of x, which lie far apart.
Sparse in_clusters(Random& random, Index rows, Index cols) {
  Sparse A = banded(0, cols, {});
  while (A.rows < rows) {
    const std::vector<Index> clusters = with_lengths(random, cols - 300, {uniform(random, 2, 40)}).columns;
    const Index longest = uniform(random, 0, 9) == 0 ? 200 : 12;
    for (Index left = uniform(random, 1, 60); left > 0; --left) {
      std::vector<Index> row(uniform(random, 0, longest));
      for (Index& column : row)
        column = clusters[uniform(random, 0, static_cast<Index>(clusters.size()) - 1)] + uniform(random, 0, 299);
      A.add_row(row);
    }
  }
  return A;
}

TYPED_TEST(Clustered, ColumnsMultiplyThroughPages) {
  Sparse A = in_clusters(this->random, 700, 140000);
  A.values = this->values(A);
  for (const Path path : {Path::tuned, Path::portable, Path::wide_warps}) {
    Variant variant{"packed", Kind::optimized};
    variant.tuning = {path == Path::portable ? 32 : 256, 11, 3, Lamina::Impl::Expansion::all, 0, true};
    variant.path = path;
    variant.shares = 3;
    const auto subject = make_subject<TypeParam>(variant, A);
    ASSERT_NE(subject->describe().find("with pages"), std::string::npos);
    this->expect_every_product(*subject, A);
  }
}

TEST_F(Packed, TakesPagesUpToTheirNumberAndReach) {
  constexpr Index reach = Index{1} << 24;
  // One slice, whose 32 rows have 20 entries each. They take turns among the pages, and the last page is far away.
  const auto is_paged = [&](Index pages, Index last_column) {
    Sparse A = banded(0, 2 * reach, {});
    for (Index row = 0; row < 32; ++row) {
      std::vector<Index> columns{last_column};
      for (Index k = 0; k < 19; ++k) columns.push_back((19 * row + k) % (pages - 1) * 256 + row * k % 200);
      A.add_row(columns);
    }
    Variant variant{"packed", Kind::optimized};
    variant.tuning = {32, 32, 32, Lamina::Impl::Expansion::none, 0};
    const auto subject = make_subject<Double>(variant, A);
    EXPECT_TRUE(same(subject->to_csr(), canonical(A)));
    return subject->describe().find("with pages") != std::string::npos;
  };
  EXPECT_TRUE(is_paged(256, reach - 1));
  EXPECT_FALSE(is_paged(257, reach - 1));
  EXPECT_FALSE(is_paged(256, reach));
}

template <class T>
class HalfStorage : public EveryVariant<T> {
 protected:
  Sparse mirrored(Sparse A, Symmetry symmetry) {
    A.values = this->values(A);
    const Sparse mirror = transposed(A, symmetry == Symmetry::hermitian ? Op::adjoint : Op::transpose);
    for (Index e = 0; e < A.nnz(); ++e) A.values[e] += mirror.values[e];
    return A;
  }

  static Variant variant(Symmetry symmetry, int way) {
    Variant half{"half dia", Kind::optimized};
    half.options.format = Lamina::Format::dia;
    half.options.symmetry = symmetry;
    half.options.portable = way == 1;
    half.path = way == 1 ? Path::gpu_schedule : way == 2 ? Path::avx2 : Path::tuned;
    half.options.float_storage = way == 2;
    half.shares = way;
    return half;
  }
};
TYPED_TEST_SUITE(HalfStorage, AllTypes);

TYPED_TEST(HalfStorage, BehavesLikeTheWholeMatrix) {
  std::vector<Index> many;
  for (Index offset = -70; offset <= 70; offset += 2) many.push_back(offset);
  for (const Sparse& pattern :
       {banded(0, 0, {}), banded(5, 5, {0}), banded(300, 300, {-260, -1, 1, 260}), banded(97, 97, many)}) {
    for (const Symmetry symmetry : {Symmetry::symmetric, Symmetry::hermitian}) {
      for (const int way : {0, 1, 2}) {
        const auto subject = make_subject<TypeParam>(this->variant(symmetry, way), this->mirrored(pattern, symmetry));
        const Sparse A = this->mirrored(pattern, symmetry);
        subject->update_values(A.values, way == 1, false);
        EXPECT_TRUE(same(subject->to_csr(), A));
        EXPECT_TRUE(same(subject->transposed(Op::transpose)->to_csr(), transposed(A, Op::transpose)));
        this->expect_product(*subject, A, {Op::none, this->alpha, this->beta});
        this->expect_product(*subject, A, {Op::transpose, this->alpha, this->beta});
        this->expect_product(*subject, A, {Op::none, 1, 0, Placement::left}, 5);
        this->expect_product(*subject, A, {Op::none, 1, 0, Placement::right}, 8);
      }
    }
  }
}

TYPED_TEST(HalfStorage, ChecksTheClaim) {
  const Variant half = this->variant(Symmetry::hermitian, 0);
  const Sparse A = this->mirrored(banded(50, 50, {-2, 0, 2}), Symmetry::hermitian);
  Sparse wrong = A;
  wrong.values[A.row_map[7]] += 1;
  EXPECT_TRUE(throws([&] { make_subject<TypeParam>(half, wrong); }, "not hermitian: entry (7, 5)"));
  EXPECT_TRUE(throws([&] { make_subject<TypeParam>(half, banded(5, 5, {0, 1})); }, "entry (0, 1)"));
  EXPECT_TRUE(throws([&] { make_subject<TypeParam>(half, banded(5, 6, {0})); }, "must be square"));
  const auto subject = make_subject<TypeParam>(half, A);
  EXPECT_TRUE(throws([&] { subject->update_values(wrong.values, false, false); },
                     "update_values: the matrix is not hermitian: entry (7, 5)"));
  if (TypeParam::complex_matrix) {
    wrong = A;
    wrong.values[0].imag(1);
    EXPECT_TRUE(throws([&] { subject->update_values(wrong.values, false, false); }, "entry (0, 0)"));
  }
  EXPECT_TRUE(same(subject->to_csr(), A));
}

}  // namespace
}  // namespace Testing
