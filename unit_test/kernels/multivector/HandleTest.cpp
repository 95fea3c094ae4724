// MultiVector as a handle, and the checks of the operations' arguments.
#include "OnDevice.hpp"
#include "PlainDense.hpp"

namespace Testing {
namespace {

using Lamina::Norm;
using Vectors = Lamina::MultiVector<double>;
using Vector = Kokkos::View<double*>;
using Small = Kokkos::View<double**>;

// Element (i, j) is 10 j + i.
Vectors numbered(int rows, int cols) {
  Vectors V(Exec(), "V", rows, cols);
  std::vector<double> column(rows);
  for (int j = 0; j < cols; ++j) {
    for (int i = 0; i < rows; ++i) column[i] = 10 * j + i;
    Lamina::copy(Exec(), view_of<double>(column), V.column(j));
  }
  return V;
}

TEST(MultiVector, StartsAsZerosInAContiguousView) {
  // Fresh memory is often zero by itself, so the allocator first gets back some that is not.
  Kokkos::deep_copy(Kokkos::View<double*>("used", 21), 1.0);
  const Vectors V(Exec(), "basis", 7, 3);
  EXPECT_EQ(std::tuple(V.rows(), V.cols(), V.view().label(), V.view().span()), std::tuple(7, 3, "basis", 21U));
  EXPECT_EQ(Lamina::norm(Exec(), V, Norm::one), 0);
  EXPECT_EQ(Lamina::norm(Exec(), Vectors(), Norm::frobenius), 0);
  EXPECT_TRUE(throws([] { Vectors(Exec(), "V", -1, 2); }, "the size -1 x 2 is negative"));
  EXPECT_TRUE(throws([] { Vectors(Exec(), "V", 2000000000, 2000000000); }, "cannot allocate"));
}

TEST(MultiVector, WindowsShareItsElementsAndKeepThemAlive) {
  Vectors V = numbered(5, 4);
  const Vectors window = V.columns(1, 4).row_range(2, 4).columns(0, 2);
  Lamina::scale(Exec(), -1, window);
  EXPECT_TRUE(same(vector_of(V.column(2)), {20, 21, -22, -23, 24}));
  EXPECT_TRUE(same(vector_of(V.column(3)), {30, 31, 32, 33, 34}));
  EXPECT_EQ(Lamina::norm(Exec(), V.row_range(4, 5), Norm::infinity), 4 + 14 + 24 + 34);
  EXPECT_EQ(std::pair(V.columns(4, 4).rows(), V.row_range(5, 5).cols()), std::pair(5, 4));
  EXPECT_EQ(Lamina::norm(Exec(), V.row_range(5, 5).columns(1, 3), Norm::one), 0);
  V = {};
  const Lamina::MultiVector<const double> constant = window;
  EXPECT_TRUE(same(vector_of(constant.column(0)), {-12, -13}));
  EXPECT_TRUE(throws([&] { window.columns(1, 3); }, "the range [1, 3) does not lie within [0, 2)"));
  EXPECT_TRUE(throws([&] { window.row_range(2, 1); }, "the range [2, 1)"));
  EXPECT_TRUE(throws([&] { window.column(2); }, "there is no column 2 among 2"));
}

TEST(MultiVector, WrapsViewsOfAnyLayout) {
  const Kokkos::View<double**, Kokkos::LayoutRight> right("right", 5, 4);
  const Vectors V(right);
  EXPECT_TRUE(throws([&] { V.view(); }, "not LayoutLeft"));
  Lamina::copy(Exec(), numbered(5, 4), V);
  const Vector copy("copy", 2);
  Lamina::copy(Exec(), V.row_range(1, 3).column(2), copy);
  EXPECT_TRUE(same(vector_of(copy), {21, 22}));
  const Lamina::MultiVector padded(numbered(5, 4).row_range(0, 2).view());
  static_assert(std::is_same_v<decltype(padded), const Vectors>);
  EXPECT_EQ(Lamina::norm(Exec(), padded, Norm::one), 61);
}

TEST(MultiVector, GoesWhereARankTwoViewDoes) {
  const Vectors V = numbered(3, 4);
  Lamina::spmv(Exec(), 1, csr_of(inner_product_matrix(3, false)), V.columns(0, 2), 0, V.columns(2, 4));
  EXPECT_TRUE(same(vector_of(V.column(3)), {29, 33, 37}));
}

TEST(MultiVector, ItsInnerProductIsInheritedAndSeesUpdates) {
  const Vectors plain = numbered(3, 2);
  const auto B = csr_of(inner_product_matrix(3, false));
  const Vectors V = plain.with_inner_product(B);
  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), V.columns(0, 1), Norm::two), std::sqrt(17));
  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), V.without_inner_product().columns(0, 1), Norm::two), std::sqrt(5));
  EXPECT_EQ(Lamina::norm(Exec(), V, Norm::one), 33);
  B.zero_values(Exec());
  EXPECT_EQ(Lamina::norm(Exec(), V, Norm::frobenius), 0);
  EXPECT_TRUE(throws([&] { V.row_range(0, 3); }, "an inner product needs all 3 rows"));
  EXPECT_TRUE(
      throws([&] { plain.row_range(0, 2).with_inner_product(B); }, "the matrix is 3 x 3, but the vectors have 2 rows"));
  EXPECT_TRUE(throws([&] { Lamina::column_norms(Exec(), V, Kokkos::subview(B.values(), std::pair(0, 2))); },
                     "the inner product's values"));

  EXPECT_TRUE(throws(
      [&] { Lamina::orthonormalize(Exec(), plain.columns(0, 1), V.columns(1, 2), Small("C", 1, 1), Small("R", 1, 1)); },
      "W has an inner product"));

  const Lamina::MultiVector<Kokkos::complex<double>> Z(Exec(), "Z", 3, 1);
  Kokkos::deep_copy(Z.view(), Kokkos::complex<double>(1, 1));
  EXPECT_DOUBLE_EQ(Lamina::norm(Exec(), Z.with_inner_product(csr_of(inner_product_matrix(3, false))), Norm::two),
                   std::sqrt(18));
}

TEST(MultiVector, WrongArgumentsThrowBeforeAnythingIsWritten) {
  const Exec exec;
  const Vectors all = numbered(6, 5), V = all.columns(0, 3), W = all.columns(3, 5);
  const Vector two("two", 2), three("three", 3);
  const Small C("C", 3, 2), R("R", 2, 2);
  const std::vector<Vector> small_operands{two, three, Vector(C.data(), C.size()), Vector(R.data(), R.size())};
  for (const Vector& operand : small_operands) Kokkos::deep_copy(operand, 7.0);
  const auto w = W.column(0);
  const auto head = Kokkos::subview(w, std::pair(0, 3));
  const std::vector<std::pair<std::function<void()>, const char*>> calls{
      {[&] { Lamina::dot(exec, V, three, three); }, "Lamina::dot: w is 3 x 1, but must be 6 x 1"},
      {[&] { Lamina::dot(exec, V, W, R); }, "h is 2 x 2, but must be 3 x 2"},
      {[&] { Lamina::dot(exec, V, w, head); }, "the output h (3 x 1) shares elements with w (6 x 1)"},
      {[&] { Lamina::column_dots(exec, V, W, three); }, "W is 6 x 2, but must be 6 x 3"},
      {[&] { Lamina::column_norms(exec, V, two); }, "d is 2 x 1, but must be 3 x 1"},
      {[&] { Lamina::norm(exec, V, Norm::two); }, "for a single column, but V has 3"},
      {[&] { Lamina::norm(exec, V, Norm(9)); }, "no Lamina::Norm"},
      {[&] { Lamina::norm(exec, V, Norm::one, Kokkos::View<double>()); }, "has not been allocated"},
      {[&] { Lamina::normalize(exec, V, two); }, "imag is 2 x 1"},
      {[&] { Lamina::mult(exec, 1, V, two, 0, w); }, "q is 2 x 1, but must be 3 x 1"},
      {[&] { Lamina::mult(exec, 1, V, C, 0, all.columns(2, 4)); }, "the output w (6 x 2) shares elements with V"},
      {[&] { Lamina::mult(exec, Kokkos::subview(w, 1), V, three, 0, w); }, "shares elements with alpha"},
      {[&] { Lamina::mult_in_place(exec, W, C); }, "Q is 3 x 2, but needs 2 rows"},
      {[&] { Lamina::mult_in_place(exec, Lamina::Op::adjoint, W, C); }, "the transpose of Q is 2 x 3"},
      {[&] { Lamina::mult_in_place(exec, W, W.row_range(0, 2)); }, "shares elements with Q"},
      {[&] { Lamina::axpby(exec, 1, V, 1, W); }, "W is 6 x 2, but must be 6 x 3"},
      {[&] { Lamina::axpby(exec, 1, W, 1, W); }, "shares elements with V"},
      {[&] { Lamina::scale(exec, three, W); }, "alpha is 3 x 1, but must be 2 x 1"},
      {[&] { Lamina::copy(exec, all.columns(2, 4), W); }, "shares elements with V"},
      {[&] { Lamina::orthogonalize(exec, V, V.column(2), three); }, "the output w (6 x 1) shares elements with V"},
      {[&] { Lamina::orthogonalize(exec, V, w, two); }, "h is 2 x 1, but must be 3 x 1"},
      {[&] {
         Lamina::orthogonalize(exec, V, w, three, {{}, {}, 1.5});
       },
       "eta is 1.5"},
      {[&] {
         Lamina::orthogonalize(exec, V, w, three, {{}, {}, 0.5, -1});
       },
       "tolerance is -1"},
      {[&] { Lamina::orthogonalize(exec, V, w, three, {Lamina::GramSchmidt(2)}); }, "method is 2"},
      {[&] { Lamina::orthogonalize_and_normalize(exec, V, w, three, Kokkos::subview(three, 1)); }, "the output length"},
      {[&] { Lamina::orthonormalize(exec, W, C); }, "R is 3 x 2, but must be 2 x 2"},
      {[&] { Lamina::orthonormalize(exec, V, W, R, R); }, "C is 2 x 2, but must be 3 x 2"},
      {[&] { Lamina::orthonormalize(exec, V, all.columns(2, 4), C, R); }, "shares elements with V"}};
  for (const auto& [call, words] : calls) EXPECT_TRUE(throws(call, words)) << words;
  const Vectors unchanged = numbered(6, 5);
  for (int j = 0; j < 5; ++j) EXPECT_TRUE(same(vector_of(all.column(j)), vector_of(unchanged.column(j))));
  for (const Vector& operand : small_operands) EXPECT_TRUE(same(vector_of(operand), Numbers(operand.size(), 7)));
}

TEST(MultiVector, OtherTypesAndSpacesTakeThePortableKernels) {
#ifdef KOKKOS_ENABLE_SERIAL
  const Kokkos::Serial serial;
  const Lamina::MultiVector<long double, Kokkos::Serial> V(serial, "V", 3000, 3);
  const Kokkos::View<long double**, Kokkos::Serial> R("R", 3, 3);
  Lamina::set_random(serial, V, 1);
  EXPECT_EQ(Lamina::orthonormalize(serial, V, R), 3);
  Lamina::dot(serial, V, V, R);
  EXPECT_LT(std::abs(R(1, 1) - 1) + std::abs(R(0, 2)), 100 * std::numeric_limits<long double>::epsilon());
#else
  GTEST_SKIP() << "this Kokkos has no Serial back end";
#endif
}

}  // namespace
}  // namespace Testing
