// Every format, kernel and scalar type against the plain reference.
#include "EveryVariant.hpp"
#include "PlainDense.hpp"
#include "core/impl/Lamina_InstructionSet.hpp"

namespace Testing {
namespace {

using Lamina::Op;
using Lamina::Impl::instruction_set;
using Lamina::Impl::InstructionSet;

template <class T>
class Product : public EveryVariant<T> {
 protected:
  // Short, shared and split rows.
  Sparse uneven() { return with_lengths(this->random, 700, {3, 650, 0, 40, 9, 9, 1, 130, 2, 2, 17}); }

  // A power of two as the scale keeps the residual exact.
  void expect_residual(const Subject& subject, const Sparse& A, const ResidualCall& call, double scale = 1) {
    const Dense x = this->vectors(A.cols, 1), b = this->vectors(A.rows, 1);
    const Dense expected = product(Op::none, -1, A, x, 1, b);
    double square = 0;
    for (const Number& element : expected.values) square += std::norm(element);
    const auto [r, norm] = subject.residual(call, scale * x, scale * b);
    EXPECT_TRUE(same(r.values, (scale * expected).values));
    EXPECT_NEAR(norm / scale, std::sqrt(square), std::numeric_limits<typename T::Real>::epsilon() * std::sqrt(square));
  }
};
TYPED_TEST_SUITE(Product, AllTypes);

TYPED_TEST(Product, IsRightOnAwkwardShapes) {
  for (const Sparse& pattern : awkward_patterns()) {
    this->for_each(pattern, [&](const Variant&, const Subject& subject, const Sparse& A) {
      this->expect_product(subject, A, {Op::none, this->alpha, this->beta});
      this->expect_product(subject, A, {Op::none, 1, this->beta, A.rows % 2 == 0 ? Placement::left : Placement::right},
                           4);
      this->expect_product(subject, A, {Op::none, this->alpha, 0});
      this->expect_product(subject, A, {Op::adjoint, this->alpha, this->beta});
      this->expect_residual(subject, A, {Placement::left, A.rows % 2 == 0, A.cols % 3 == 0});
      if (A.rows != A.cols) return;
      const Dense x = this->vectors(A.rows, 1);
      const auto [y, dot] = subject.multiply_dot(x, A.rows % 2 == 0);
      EXPECT_TRUE(same(y.values, product(Op::none, 1, A, x, 0, x).values));
      Number expected = 0;
      for (Index i = 0; i < A.rows; ++i) expected += std::conj(x(i)) * y(i);
      EXPECT_EQ(dot, expected);
    });
  }
}

TYPED_TEST(Product, TakesEveryFormOfTheCall) {
  this->for_each(this->uneven(), [&](const Variant&, const Subject& subject, const Sparse& A) {
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      this->expect_product(subject, A, {op, this->alpha, this->beta, Placement::left, Scalars::in_views, true});
      this->expect_product(subject, A, {op, 2, -1, Placement::right, Scalars::in_real_views, op != Op::adjoint}, 12);
    }
  });
}

TYPED_TEST(Product, TakesStridedAndMisalignedViews) {
  this->for_each(this->uneven(), [&](const Variant&, const Subject& subject, const Sparse& A) {
    for (const auto placement :
         {Placement::padded_left, Placement::padded_right, Placement::strided, Placement::misaligned}) {
      for (const Index count : {1, 8})
        this->expect_product(subject, A, {Op::none, this->alpha, this->beta, placement}, count);
    }
    this->expect_product(subject, A, {Op::transpose, this->alpha, this->beta, Placement::misaligned}, 2);
  });
}

TYPED_TEST(Product, GivesAResidualAndItsNormAtAnyScale) {
  constexpr int exponent = std::numeric_limits<typename TypeParam::Real>::max_exponent * 3 / 4;
  for (const Sparse& pattern : {this->uneven(), banded(2100, 2090, {-40, -1, 0, 1, 7})}) {
    this->for_each(pattern, [&](const Variant&, const Subject& subject, const Sparse& A) {
      this->expect_residual(subject, A, {Placement::strided, true, false});
      this->expect_residual(subject, A, {Placement::left, false, true}, std::ldexp(1, exponent));
      this->expect_residual(subject, A, {Placement::misaligned, true, true}, std::ldexp(1, -exponent));
      Dense b = this->vectors(A.rows, 1);
      b(1) = NAN;
      EXPECT_TRUE(std::isnan(subject.residual({}, this->vectors(A.cols, 1), b).second));
    });
  }
}

TYPED_TEST(Product, TakesAnyNumberOfVectors) {
  this->for_each(with_lengths(this->random, 140, {3, 135, 0, 40, 9}),
                 [&](const Variant&, const Subject& subject, const Sparse& A) {
                   for (const Index count : {0, 2, 9, 36, 68}) {
                     for (const auto placement : {Placement::left, Placement::right}) {
                       this->expect_product(subject, A, {Op::none, this->alpha, this->beta, placement}, count);
                     }
                   }
                 });
}

TYPED_TEST(Product, ReadsNothingThatIsMultipliedByZero) {
  for (const Sparse& pattern : {this->uneven(), banded(9, 9, {})}) {
    this->for_each(pattern, [&](const Variant&, const Subject& subject, const Sparse& A) {
      for (const bool poisoned : {false, true}) {
        if (poisoned) subject.update_values(Numbers(A.nnz(), NAN), false, false);
        for (const auto& [op, count] : {std::pair(Op::none, 1), std::pair(Op::none, 4), std::pair(Op::transpose, 1)}) {
          const Call call{op, poisoned ? 0 : 2, poisoned ? 3 : 0, Placement::right,
                          count == 1 ? Scalars::in_views : Scalars::on_host};
          Dense x = this->vectors(op == Op::none ? A.cols : A.rows, count);
          Dense y = this->vectors(op == Op::none ? A.rows : A.cols, count);
          for (Number& unread : (poisoned ? x : y).values) unread = NAN;
          EXPECT_TRUE(same(subject.multiply(call, x, y).values, product(op, call.alpha, A, x, call.beta, y).values));
        }
      }
    });
  }
}

// Real numbers must agree in Inf, -Inf and NaN too. Which part of a complex number is Inf and which is NaN depends on
// how it was multiplied, so there it is enough that neither number is finite.
testing::AssertionResult same_even_if_not_finite(const Numbers& got, const Numbers& expected, bool complex) {
  const auto is_finite = [](Number z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); };
  if (got.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double own = got[i].real(), other = expected[i].real();
    const bool agrees = complex ? got[i] == expected[i] || (!is_finite(got[i]) && !is_finite(expected[i]))
                                : own == other || (std::isnan(own) && std::isnan(other));
    if (!agrees) return testing::AssertionFailure() << "number " << i << " is " << got[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

// Padding points at the first column, a row's last one, or the column that its diagonal crosses.
TYPED_TEST(Product, InfAndNanInXPassOnlyThroughEntriesThatAreNotZero) {
  Sparse pattern = banded(0, 80, {});
  for (Index row = 0; row < 70; ++row)
    pattern.add_row(row % 3 == 0 ? std::vector<Index>{} : std::vector<Index>{row, row + 2, row + 2 + row % 5});
  this->for_each(pattern, [&](const Variant& variant, const Subject& subject, const Sparse& drawn) {
    // Each entry is a stored zero in one turn, and in no other.
    for (const Index turn : {0, 1, 2}) {
      Sparse A = drawn;
      for (Index e = 0; e < A.nnz(); ++e) A.values[e] = e % 3 == turn ? 0 : A.values[e] == 0.0 ? 1 : A.values[e];
      subject.update_values(A.values, false, false);
      // Against Inf, it matters whether repeats are added before they are multiplied.
      if (variant.merges_repeats()) A = canonical(A);
      for (const auto& [op, count] :
           {std::pair(Op::none, 1), std::pair(Op::none, 4), std::pair(Op::none, 5), std::pair(Op::transpose, 1)}) {
        Dense x = this->vectors(op == Op::none ? A.cols : A.rows, count);
        for (const Index i : {0, 21, 40}) x(i, count - 1) = INFINITY;
        x(43, count - 1) = -INFINITY;
        x(50) = x(x.rows - 1) = NAN;
        const Dense y(op == Op::none ? A.rows : A.cols, count);
        const Dense expected = product(op, 1, A, x, 0, y);
        ASSERT_FALSE(std::isfinite(largest_entry(expected)));
        const Dense got = subject.multiply({op, 1, 0, count == 5 ? Placement::right : Placement::left}, x, y);
        EXPECT_TRUE(same_even_if_not_finite(got.values, expected.values, TypeParam::complex_vectors))
            << "turn " << turn << ", " << count << " vectors, op " << static_cast<int>(op);
      }
    }
  });
}

TYPED_TEST(Product, IsRightOnRandomPatterns) {
  for (int seed = 0; seed < 3; ++seed) {
    const Index rows = uniform(this->random, 1, 600);
    const Index cols = uniform(this->random, 1, 300);
    this->for_each(scattered(this->random, rows, cols, 0, 2 << seed),
                   [&](const Variant&, const Subject& subject, const Sparse& A) {
                     this->expect_product(subject, A, {Op::none, this->alpha, this->beta});
                   });
  }
}

// Forced shares make a CPU take the matrix for one that comes from memory, in blocks of rows and passes of diagonals.
TYPED_TEST(Product, TakesDiagonalsInPassesOverBlocksOfRows) {
  Sparse A = banded(9000, 8900, {-8000, -4100, -900, -33, -9, -4, -2, -1, 0, 1, 2, 5, 31, 64, 700, 4097, 8800});
  A.values = this->values(A);
  for (const Path path : {Path::tuned, Path::avx2}) {
    const auto subject = make_subject<TypeParam>({"dia", Kind::dia, {}, {}, path, 2}, A);
    this->expect_product(*subject, A, {Op::none, this->alpha, this->beta});
    this->expect_product(*subject, A, {Op::none, 1, 0}, 2);
  }
}

// A layout that a GPU chose must suit a CPU's kernels too.
TYPED_TEST(Product, HasATunedKernelOnTheHostForEveryInstructionSet) {
  for (const Sparse& pattern : {this->uneven(), banded(200, 190, {-40, -1, 0, 1, 7})}) {
    this->for_each(pattern, [&](const Variant& variant, const Subject& subject, const Sparse& A) {
      // Only tables of rows have one, and these values do not repeat in rows.
      if (variant.options.compress_values) return;
      const Dense x = this->vectors(A.cols, 2);
      const bool keeps_ordinal = variant.kind == Kind::assembled || !variant.merges_repeats();
      const bool has_kernel = variant.kind != Kind::coo && !variant.has_only_portable_kernel(true) &&
                              !(keeps_ordinal && sizeof(typename TypeParam::Ordinal) == 8);
      for (const Path path : {Path::tuned, Path::avx2, Path::baseline}) {
        take_path(path);
        const auto y = subject.multiply_on_host(x);
        ASSERT_EQ(y.has_value(), has_kernel && instruction_set() != InstructionSet::baseline);
        if (y) {
          EXPECT_TRUE(same(y->values, product(Op::none, 1, A, x, 0, *y).values));
        }
      }
    });
  }
}

TYPED_TEST(Product, GivesTheSameBitsEveryTime) {
  Sparse A = scattered(this->random, 400, 400, 0, 8);
  A.add_row(with_lengths(this->random, 400, {390}).columns);
  A.cols = A.rows;
  Dense x(A.cols, 1);
  std::normal_distribution<double> normal;
  for (Number& value : A.values) value = normal(this->random);
  for (Number& value : x.values) value = normal(this->random);
  const Dense Ax = product(Op::none, 1, A, x, 0, x);
  for (const Variant& variant : variants()) {
    if (variant.kind == Kind::coo || variant.options.measure) continue;
    const auto first = make_subject<TypeParam>(variant, A)->multiply_dot(x, true);
    const auto second = make_subject<TypeParam>(variant, A)->multiply_dot(x, false);
    EXPECT_TRUE(same(second.first.values, first.first.values)) << variant.name;
    EXPECT_EQ(second.second, first.second) << variant.name;
    const bool is_rounded = sizeof(typename TypeParam::Real) == 4 || variant.options.float_storage;
    EXPECT_TRUE(near(first.first, Ax, is_rounded ? 1e-3 : 1e-11)) << variant.name;
    Number expected = 0;
    for (Index i = 0; i < A.rows; ++i) expected += x(i) * first.first(i);
    EXPECT_LT(std::abs(first.second - expected), sizeof(typename TypeParam::Real) == 4 ? 1e-3 : 1e-11) << variant.name;
  }
}

// A path for an instruction set that the processor lacks takes narrower kernels, and its tests still pass.
TEST(ForcedPaths, ReachTheAvx2Kernels) {
  take_path(Path::tuned);
  if (instruction_set() < InstructionSet::avx2) GTEST_SKIP() << "this processor cannot test the AVX2 kernels";
  take_path(Path::avx2);
  EXPECT_EQ(instruction_set(), InstructionSet::avx2);
  take_path(Path::baseline);
  EXPECT_EQ(instruction_set(), InstructionSet::baseline);
}

TEST(ForcedPaths, ReachTheAvx512Kernels) {
  bool is_supported = false;
#ifdef LAMINA_HAS_AVX
  is_supported = __builtin_cpu_supports("avx512f");
#endif
  if (!is_supported) GTEST_SKIP() << "this processor cannot test the AVX-512 kernels";
  take_path(Path::tuned);
  EXPECT_EQ(instruction_set(), InstructionSet::avx512);
}

#ifdef __aarch64__
TEST(ForcedPaths, ReachTheNeonKernels) {
  take_path(Path::tuned);
  EXPECT_EQ(instruction_set(), InstructionSet::neon);
}
#endif

using ManyVectors = EveryVariant<Double>;

TEST_F(ManyVectors, AMillionGoInOneCall) {
  Sparse A = banded(2, 2, {0, 1});
  A.values = {1, -2, 3};
  const Dense x = vectors(2, 1000000);
  for (const Op op : {Op::none, Op::transpose}) {
    const Dense expected = product(op, 1, A, x, 0, x);
    for (const Kind kind : {Kind::csr, Kind::sell, Kind::dia, Kind::optimized}) {
      Variant variant{"", kind};
      variant.options.format = Lamina::Format::packed;
      const Call call{op, 1, 0, kind == Kind::sell ? Placement::right : Placement::left};
      EXPECT_TRUE(same(make_subject<Double>(variant, A)->multiply(call, x, x).values, expected.values));
    }
  }
}

}  // namespace
}  // namespace Testing
