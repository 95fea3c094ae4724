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
