// What goes into every format comes out again.
#include "EveryVariant.hpp"

namespace Testing {
namespace {

using Lamina::Op;

template <class T>
class Conversion : public EveryVariant<T> {
 protected:
  std::vector<Sparse> few_patterns() {
    return {banded(3, 0, {}), banded(40, 50, {-3, 0, 9}), scattered(this->random, 70, 33, 0, 12),
            with_lengths(this->random, 700, {1, 600, 0, 35})};
  }
};
// The vectors' type plays no part here.
using MatrixTypes = testing::Types<Float, Double, ComplexFloat64, ComplexDouble>;
TYPED_TEST_SUITE(Conversion, MatrixTypes);

TYPED_TEST(Conversion, KeepsEveryStoredPosition) {
  for (const Sparse& pattern : awkward_patterns()) {
    std::optional<Sparse> expected;
    this->for_each(pattern, [&](const Variant& variant, const Subject& subject, const Sparse& A) {
      if (!expected) expected = canonical(A);
      EXPECT_EQ(subject.rows_cols_nnz(),
                (std::vector<Index>{A.rows, A.cols, variant.merges_repeats() ? expected->nnz() : A.nnz()}));
      EXPECT_TRUE(same(subject.to_csr(), *expected));
      EXPECT_TRUE(same(subject.diagonal(), diagonal_of(A)));
    });
  }
}

TYPED_TEST(Conversion, OfAllZerosIsFilledLater) {
  for (Sparse A : this->few_patterns()) {
    for (const Variant& variant : variants()) {
      SCOPED_TRACE(A.name + " as " + variant.name);
      const Numbers zeros = A.values = Numbers(A.nnz());
      const auto subject = make_subject<TypeParam>(variant, A);
      for (const int way : {0, 1, 2, 3}) {
        A.values = this->values(A);
        subject->update_values(A.values, way / 2 == 1, way % 2 == 1);
        this->expect_product(*subject, A, {});
      }
      subject->zero_values();
      A.values = zeros;
      ASSERT_TRUE(same(subject->to_csr(), canonical(A)));
    }
  }
}

TYPED_TEST(Conversion, BetweenSpacesSharesNothingAndStaysUpdatable) {
  for (const Sparse& pattern : this->few_patterns()) {
    this->for_each(pattern, [&](const Variant&, const Subject& subject, Sparse A) {
      const auto copy = subject.copied_through_host();
      subject.zero_values();
      this->expect_product(*copy, A, {});
      A.values = this->values(A);
      copy->update_values(A.values, false, false);
      EXPECT_TRUE(same(copy->to_csr(), canonical(A)));
    });
  }
}

TYPED_TEST(Conversion, ToTheTransposeTakesTheOriginalsValues) {
  for (const Sparse& pattern : this->few_patterns()) {
    this->for_each(pattern, [&](const Variant& variant, const Subject& subject, Sparse A) {
      EXPECT_TRUE(same(subject.transposed(Op::transpose)->to_csr(), transposed(A, Op::transpose)));
      const auto adjoint = subject.transposed(Op::adjoint);
      EXPECT_TRUE(same(adjoint->transposed(Op::adjoint)->to_csr(), canonical(A)));
      // That of an assembled matrix takes its values(), not its triplets.
      if (variant.kind == Kind::assembled) return;
      A.values = this->values(A);
      adjoint->update_values(A.values, false, false);
      this->expect_product(*adjoint, transposed(A, Op::adjoint), {});
    });
  }
}

}  // namespace
}  // namespace Testing
