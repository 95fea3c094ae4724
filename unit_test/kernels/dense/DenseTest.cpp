// The dense utilities, and multivectors in the calls of Kokkos Kernels that the manual names beside them.
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_nrm1.hpp>
#include <KokkosBlas1_sum.hpp>
#include <KokkosBlas3_gemm.hpp>
#include <Lamina_Dense.hpp>

#include "Patterns.hpp"
#include "PlacedVectors.hpp"
#include "PlainBta.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {
namespace {

Dense mapped(const Dense& A, const std::function<Number(Index, Index)>& value) {
  Dense result = A;
  for (Index place = 0; place < A.rows * A.cols; ++place) result.values[place] = value(place % A.rows, place / A.rows);
  return result;
}

// Calls check(A, its placement, another placement) for shapes around the size of a tile, under both schedules.
void for_each_case(bool complex, bool square, const std::function<void(const Dense&, Placement, Placement)>& check) {
  Random random(3);
  const std::pair<Index, Index> shapes[] = {{0, 3}, {1, 1}, {1, 40}, {300, 2}, {32, 64}, {33, 31}, {70, 130}, {131, 9}};
  for (const auto& [rows, cols] : shapes) {
    for (int placement = 0; placement < 6; ++placement) {
      SCOPED_TRACE(testing::Message() << rows << " rows, placement " << placement);
      Lamina::Impl::test_switches.gpu_schedule = uniform(random, 0, 1) == 1;
      check(random_dense(random, rows, square ? rows : cols, complex), Placement(placement), any_placement(random));
    }
  }
}

template <class Scalar>
struct DenseUtilities : testing::Test {
  using Real = Lamina::Impl::Real<Lamina::Impl::KernelScalar<Scalar>>;
  using Placed = PlacedVectors<Scalar>;
  static constexpr bool complex = !std::is_same_v<Scalar, Real>;

  template <class Change>
  static Dense changed(const Dense& A, Placement placement, const Change& change) {
    const Placed placed(A, placement);
    change(placed.rank_2());
    return placed.read();
  }
};

using ScalarTypes = testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>;
TYPED_TEST_SUITE(DenseUtilities, ScalarTypes);

TYPED_TEST(DenseUtilities, TransposeAndConvert) {
  for_each_case(this->complex, false, [&](const Dense& A, Placement from, Placement to) {
    const PlacedVectors<TypeParam> in(A, from);
    const Dense room(A.cols, A.rows, NAN), real = mapped(A, [&](Index i, Index j) { return A(i, j).real(); });
    EXPECT_TRUE(same(this->changed(room, to, [&](auto B) { Lamina::transpose(Exec(), in.rank_2(), B); }),
                     applied(Lamina::Op::transpose, A)));
    EXPECT_TRUE(same(this->changed(room, from, [&](auto B) { Lamina::adjoint(Exec(), in.rank_2(), B); }), adjoint(A)));
    if constexpr (TestFixture::complex) {
      const PlacedVectors<typename TestFixture::Real> parts(real, from);
      const Dense unset(A.rows, A.cols, Number(NAN, NAN));
      EXPECT_TRUE(same(this->changed(unset, to, [&](auto Z) { Lamina::to_complex(Exec(), parts.rank_2(), Z); }), real));
    }
  });
}

TYPED_TEST(DenseUtilities, ChangeElements) {
  for_each_case(this->complex, false, [&](const Dense& A, Placement placement, Placement /*other*/) {
    const auto expect = [&](const auto& change, const std::function<Number(Index, Index)>& value) {
      EXPECT_TRUE(same(this->changed(A, placement, change), mapped(A, value)));
    };
    expect([](auto B) { Lamina::set_identity(Exec(), B); }, [](Index i, Index j) { return i == j ? 1 : 0; });
    expect([](auto B) { Lamina::zero_upper(Exec(), B); }, [&](Index i, Index j) { return i < j ? 0 : A(i, j); });
    expect([](auto B) { Lamina::make_diagonal_real(Exec(), B); },
           [&](Index i, Index j) { return i == j ? A(i, j).real() : A(i, j); });
    expect([](auto B) { Lamina::conjugate_in_place(Exec(), B); }, [&](Index i, Index j) { return std::conj(A(i, j)); });
    const Dense positive = A + Dense(A.rows, A.cols, 4);
    EXPECT_TRUE(near(this->changed(positive, placement, [](auto B) { Lamina::log_in_place(Exec(), B); }),
                     mapped(A, [&](Index i, Index j) { return std::log(positive(i, j).real()); }),
                     4 * std::numeric_limits<typename TestFixture::Real>::epsilon()));
  });
}

TYPED_TEST(DenseUtilities, MirrorTriangles) {
  for_each_case(this->complex, true, [&](const Dense& A, Placement placement, Placement /*other*/) {
    EXPECT_TRUE(
        same(this->changed(A, placement, [](auto B) { Lamina::make_hermitian(Exec(), B); }), 0.5 * (A + adjoint(A))));
    const Dense upper = mapped(A, [&](Index i, Index j) { return i < j ? A(i, j) : i == j ? 0.5 * A(i, j) : 0; });
    EXPECT_TRUE(same(this->changed(A, placement, [](auto B) { Lamina::make_skew_hermitian(Exec(), B); }),
                     upper - adjoint(upper)));
  });
}

TYPED_TEST(DenseUtilities, GatherRows) {
  Random random(4);
  for_each_case(this->complex, false, [&](const Dense& A, Placement from, Placement to) {
    std::vector<Index> rows(A.rows == 0 ? 0 : 77);
    for (Index& row : rows) row = uniform(random, 0, A.rows - 1) - 5;
    const Dense room(static_cast<Index>(rows.size()), A.cols, NAN);
    const PlacedVectors<TypeParam> source(A, from);
    EXPECT_TRUE(same(
        this->changed(room, to, [&](auto B) { Lamina::gather(Exec(), source.rank_2(), view_of<int>(rows), B, {-5}); }),
        mapped(room, [&](Index i, Index j) { return A(rows[i] + 5, j); })));
  });
}

TYPED_TEST(DenseUtilities, ExtractWindowsOfSparseMatrices) {
  Random random(5);
  Sparse plain = scattered(random, 320, 330, 0, 40);
  plain.values = random_numbers(random, plain.nnz(), this->complex);
  const auto csr = csr_of<TypeParam>(plain);
  const Dense all = dense_of(plain);
  for_each_case(this->complex, false, [&](const Dense& A, Placement placement, Placement /*other*/) {
    const Index row = uniform(random, 0, all.rows - A.rows), col = uniform(random, 0, all.cols - A.cols);
    EXPECT_TRUE(same(this->changed(A, placement, [&](auto B) { Lamina::extract_block(Exec(), csr, row, col, B); }),
                     block_of(all, row, col, A.rows, A.cols)));
  });
  const Lamina::BtaShape shape{4, 3, 2};
  const Sparse Q = random_bta(random, shape, this->complex, 0.7);
  const Dense dense = dense_of(Q), room(10, 4, NAN);
  for (Index block = 0; block < 3; ++block) {
    const auto value = [&](Index i, Index j) {
      return i >= 8 ? dense(i + 4, 4 * block + j) : 4 * block + i < 12 ? dense(4 * block + i, 4 * block + j) : 0;
    };
    EXPECT_TRUE(
        same(this->changed(room, Placement::left,
                           [&](auto B) { Lamina::extract_supernode(Exec(), csr_of<TypeParam>(Q), shape, block, B); }),
             mapped(room, value)));
  }
}

TYPED_TEST(DenseUtilities, CsrFromHostArraysTimesDense) {
  Random random(6);
  const Dense X = random_dense(random, 3, 2, this->complex);
  const Sparse plain{"", 2, 3, {0, 2, 3}, {2, 0, 1}, random_numbers(random, 3, this->complex)};
  const TypeParam values[] = {converted<TypeParam>(plain.values[0]), converted<TypeParam>(plain.values[1]),
                              converted<TypeParam>(plain.values[2])};
  for (const int base : {0, 1}) {
    const int row_map[] = {base, base + 2, base + 3}, columns[] = {base + 2, base, base + 1};
    const Lamina::CsrMatrix<TypeParam> A = Lamina::csr_from_host(Exec(), 2, 3, row_map, columns, values, base);
    const PlacedVectors<TypeParam> x(X, Placement::left);
    EXPECT_TRUE(same(
        this->changed(Dense(2, 2, NAN), Placement::left, [&](auto Y) { Lamina::spmv(Exec(), 1, A, x.rank_2(), 0, Y); }),
        dense_of(plain) * X));
  }
}

// The window has an offset and gaps between its columns, which its view() and column() must pass on.
template <class Scalar>
void share_a_window_with_kokkos_kernels() {
  Random random(7);
  constexpr bool complex = !std::is_arithmetic_v<Scalar>;
  const Dense A = random_dense(random, 5, 3, complex), B = random_dense(random, 3, 3, complex);
  const Lamina::MultiVector<Scalar> all(Exec(), "all", 8, 7), small(Exec(), "small", 3, 3);
  const auto V = all.row_range(2, 7).columns(1, 4), W = all.row_range(2, 7).columns(4, 7);
  Lamina::copy(Exec(), PlacedVectors<Scalar>(A, Placement::right).rank_2(), V);
  Lamina::copy(Exec(), PlacedVectors<Scalar>(B, Placement::right).rank_2(), small);

  KokkosBlas::gemm("N", "C", Scalar(1), V.view(), small.view(), Scalar(0), W.view());
  KokkosBlas::axpy(Scalar(2), V.column(1), W.column(0));
  Dense expected(8, 7);
  const Dense combined = A * adjoint(B);
  Number sum = 0;
  double magnitudes = 0;
  for (Index i = 0; i < 5; ++i) {
    for (Index j = 0; j < 3; ++j) expected(2 + i, 1 + j) = A(i, j), expected(2 + i, 4 + j) = combined(i, j);
    expected(2 + i, 4) += 2.0 * A(i, 1);
    sum += A(i, 2);
    magnitudes += std::abs(A(i, 2).real()) + std::abs(A(i, 2).imag());
  }
  const PlacedVectors<Scalar> got(Dense(8, 7, NAN), Placement::right);
  Lamina::copy(Exec(), all, got.rank_2());
  EXPECT_TRUE(same(got.read(), expected));
  EXPECT_EQ(converted<Number>(KokkosBlas::sum(V.column(2))), sum);
  EXPECT_EQ(KokkosBlas::nrm1(V.column(2)), magnitudes);
}

TEST(DenseCalls, KokkosKernelsWorksOnAWindowOfAMultiVector) {
  share_a_window_with_kokkos_kernels<double>();
  share_a_window_with_kokkos_kernels<Kokkos::complex<float>>();
}

TEST(DenseCalls, WrongArgumentsThrowBeforeAnythingIsWritten) {
  const Exec exec;
  const Kokkos::View<double**> A("A", 3, 4), square("square", 3, 3);
  Kokkos::deep_copy(A, 5.0);
  Kokkos::deep_copy(square, 6.0);
  const auto x = view_of<double>(Numbers{1, 2, 3}), y = view_of<double>(Numbers{7, 8});
  const auto index = view_of<std::int64_t>(std::vector<Index>{1, INT64_MIN});
  const auto csr = csr_of(banded(4, 4, {0}));
  const int row_map[] = {0, 1, 0}, columns[] = {3};
  const double values[] = {1};
  const std::vector<std::pair<std::function<void()>, const char*>> calls{
      {[&] { Lamina::transpose(exec, A, square); }, "B is 3 x 3, but must be 4 x 3"},
      {[&] { Lamina::adjoint(exec, square, square); }, "shares elements with A"},
      {[&] { Lamina::make_hermitian(exec, A); }, "A must be square, but is 3 x 4"},
      {[&] { Lamina::gather(exec, x, index, y, {1}); },
       "index(1) is -9223372036854775808, but the source has 3 rows from 1"},
      {[&] { Lamina::gather(exec, y, index, x); }, "destination is 3 x 1, but must be 2 x 1"},
      {[&] { Lamina::extract_block(exec, csr, 2, 0, A); },
       "a block of 3 x 4 at (2, 0) does not lie within the 4 x 4 matrix"},
      {[&] {
         Lamina::extract_supernode(exec, csr, {1, 3, 1}, 3, x);
       },
       "there is no block column 3 among 3"},
      {[&] {
         Lamina::extract_supernode(exec, csr, {1, 3, 1}, 0, y);
       },
       "block is 2 x 1, but must be 3 x 1"},
      {[&] { Lamina::csr_from_host(exec, 1, 4, row_map, columns, values, 1); },
       "row_map[0] is 0, but the offsets must rise from 1"},
      {[&] { Lamina::csr_from_host(exec, 2, 4, row_map, columns, values); }, "row_map[2] is 0"},
      {[&] { Lamina::csr_from_host(exec, 1, 3, row_map, columns, values); },
       "columns[0] is 3, but the matrix has 3 columns from 0"}};
  for (const auto& [call, words] : calls) EXPECT_TRUE(throws(call, words)) << words;
  EXPECT_TRUE(same(vector_of(Kokkos::View<double*>(A.data(), A.size())), Numbers(12, 5)));
  EXPECT_TRUE(same(vector_of(Kokkos::View<double*>(square.data(), square.size())), Numbers(9, 6)));
  EXPECT_TRUE(same(vector_of(x), {1, 2, 3}));
  EXPECT_TRUE(same(vector_of(y), {7, 8}));
  Lamina::gather(exec, x, index, y, {0, false});
  EXPECT_TRUE(vector_of(y)[0] == 2.0 && std::isnan(vector_of(y)[1].real()));
}

}  // namespace
}  // namespace Testing
