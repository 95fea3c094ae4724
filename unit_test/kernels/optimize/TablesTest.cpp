// Options::compress_values, in every encoding and on every path.
#include <cmath>

#include "EveryVariant.hpp"
#include "core/impl/Lamina_Hash.hpp"

namespace Testing {
namespace {

using Lamina::Format;
using Lamina::Op;

// Values for a pattern, and the words that describe() has for them in DIA and in the packed layout.
struct Filling {
  std::function<double(Index row, Index column)> value;
  std::string in_dia;
  std::string in_packed;
};

const std::string no_table = "no table";

// All are small integers, so that floats add them exactly.
std::vector<Filling> fillings() {
  const auto noise = [](Index row, Index column) { return Lamina::Impl::hash_of(row, column); };
  const auto stencil = [](Index row, Index column) { return row == column ? 6.0 : -1.0; };
  const auto random = [=](Index row, Index column) { return static_cast<double>(noise(row, column) % 9001); };
  return {{[](Index, Index) { return 3.0; }, "distinct rows)", "one constant"},
          {stencil, "distinct rows)", "common values and 0 odd"},
          {random, no_table, no_table},
          {[=](Index i, Index j) { return i % 500 == 7 ? random(i, j) : stencil(i, j); }, "distinct rows)",
           "common values"},
          {[=](Index i, Index j) { return i == j ? random(i, j) : -1.0; }, "and the main diagonal", "common values"},
          {[=](Index i, Index j) { return static_cast<double>(noise(i, j) % 101); }, "common values", "common values"},
          {[=](Index i, Index j) { return noise(i, j) % 5 < 2 ? 0.0 : 2.0; }, "one constant", "one constant"}};
}

Sparse filled(Sparse A, const Filling& filling, bool complex) {
  const std::vector<Index> rows = A.row_indices();
  for (Index e = 0; e < A.nnz(); ++e) A.values[e] = filling.value(rows[e], A.columns[e]) * Number(1, complex ? 1 : 0);
  return A;
}

Sparse thirteen_diagonals() { return banded(3001, 3001, {-900, -77, -64, -9, -3, -1, 0, 1, 3, 9, 64, 77, 900}); }

template <class T>
class Tables : public EveryVariant<T> {
 protected:
  static Variant variant(Format format, Path path) {
    Variant compressed{"compressed", Kind::optimized};
    compressed.options.format = format;
    compressed.options.compress_values = true;
    compressed.path = path;
    compressed.options.portable = path >= Path::portable;
    return compressed;
  }

  void expect_all(const Subject& subject, const Sparse& A) {
    ASSERT_TRUE(same(subject.to_csr(), A));
    EXPECT_TRUE(same(subject.diagonal(), diagonal_of(A)));
    this->expect_every_product(subject, A);
  }

  // One matrix takes each filling in turn, so its updates lead from one encoding to the next.
  void walk_through_fillings(const Variant& variant) {
    const bool is_dia = variant.options.format == Format::dia;
    const bool has_simd = default_space_is_host() && variant.path < Path::baseline && has_simd_kernels();
    const Sparse pattern = thirteen_diagonals();
    const auto subject = make_subject<T>(variant, filled(pattern, fillings().back(), T::complex_matrix));
    for (const Filling& filling : fillings()) {
      const Sparse A = filled(pattern, filling, T::complex_matrix);
      subject->update_values(A.values, false, false);
      const std::string description = subject->describe();
      SCOPED_TRACE(description);
      std::string wanted = is_dia ? filling.in_dia : filling.in_packed;
      if (has_simd && (wanted.find("co") == 0 || wanted == "one constant")) wanted = no_table;
      const bool has_table =
          description.find("a table") != description.npos || description.find("constant") != description.npos;
      EXPECT_TRUE(wanted == no_table ? !has_table : description.find(wanted) != description.npos) << wanted;
      expect_all(*subject, A);
      this->expect_product(*subject->copied_through_host(), A, {});
      if (this->HasFailure()) return;
    }
  }
};
TYPED_TEST_SUITE(Tables, AllTypes);

TYPED_TEST(Tables, FollowTheValuesThroughEveryEncoding) {
  for (const Path path : {Path::tuned, Path::avx2, Path::portable, Path::gpu_schedule}) {
    if (!default_space_is_host() && path != Path::tuned && path != Path::portable) continue;
    for (const Format format : {Format::dia, Format::packed}) this->walk_through_fillings(this->variant(format, path));
  }
}

TYPED_TEST(Tables, ServeTheSortedCopyToo) {
  for (const Path path : {Path::tuned, Path::gpu_schedule}) {
    Variant variant = this->variant(Format::packed, path);
    variant.tuning = Lamina::Impl::PackedTuning{};
    variant.tuning->sorted_copy = {3, 2000, 300};
    this->walk_through_fillings(variant);
  }
}

TYPED_TEST(Tables, KeepNanAndTheSignOfZero) {
  for (const Format format : {Format::dia, Format::packed}) {
    Sparse A = filled(thirteen_diagonals(), fillings()[0], false);
    A.values[5000] = 0.0, A.values[6000] = -0.0, A.values[7000] = NAN, A.values[8000] = -INFINITY;
    const auto subject = make_subject<TypeParam>(this->variant(format, Path::portable), A);
    ASSERT_NE(subject->describe().find("a table"), std::string::npos);
    const Numbers kept = subject->to_csr().values;
    EXPECT_TRUE(kept[5000] == 0.0 && !std::signbit(kept[5000].real()));
    EXPECT_TRUE(kept[6000] == 0.0 && std::signbit(kept[6000].real()));
    EXPECT_TRUE(std::isnan(kept[7000].real()));
    EXPECT_EQ(kept[8000].real(), -INFINITY);
  }
}

TYPED_TEST(Tables, TakeValuesThatBreakAClaimOfSymmetry) {
  Variant variant = this->variant(Format::dia, Path::tuned);
  variant.options.symmetry = Lamina::Symmetry::symmetric;
  variant.options.float_storage = TypeParam::complex_vectors;
  const Filling symmetric{[](Index i, Index j) { return static_cast<double>((i * j + i + j) % 9001); }, "", ""};
  for (const Filling& next : {fillings()[1], fillings()[2]}) {
    const auto subject = make_subject<TypeParam>(variant, filled(thirteen_diagonals(), symmetric, false));
    ASSERT_NE(subject->describe().find("mirrored"), std::string::npos) << subject->describe();
    const Sparse A = filled(thirteen_diagonals(), next, TypeParam::complex_matrix);
    subject->update_values(A.values, true, false);
    EXPECT_EQ(subject->describe().find("mirrored"), std::string::npos);
    this->expect_all(*subject, A);
    EXPECT_TRUE(same(subject->transposed(Op::transpose)->to_csr(), transposed(A, Op::transpose)));
  }
}

}  // namespace
}  // namespace Testing
