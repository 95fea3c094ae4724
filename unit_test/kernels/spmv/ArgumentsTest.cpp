// The Views and matrices that spmv takes, and those that it refuses.
#include <numeric>

#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "Subject.hpp"

namespace Testing {
namespace {

using Lamina::Op;
using Vector = Kokkos::View<double*>;

class Arguments : public testing::Test {
 protected:
  Arguments() {
    plain.values = random_numbers(random, plain.nnz(), false);
    A = Lamina::optimize(exec, csr = csr_of(plain));
  }

  Numbers expected(Number alpha = 1) const { return product(Op::none, alpha, plain, x, 0, x).values; }

  Exec exec;
  Random random{4};
  Sparse plain = scattered(random, 6, 6, 1, 4);
  Dense x = random_dense(random, 6, 1, false);
  Vector in = view_of<double>(x.values);
  Vector out{"y", 6};
  Lamina::CsrMatrix<double> csr;
  Lamina::Matrix<double> A;
};

TEST_F(Arguments, WrongShapesAreRefusedBeforeAnyWrite) {
  const Vector five("five", 5);
  const Kokkos::View<double**> two("two", 6, 2), three("three", 6, 3);
  const auto wide = csr_of(banded(5, 6, {0}));
  double dot = 7;
  const std::vector<Vector> outputs{out, five, Vector(three.data(), three.size())};
  for (const Vector& output : outputs) Kokkos::deep_copy(output, 7);
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, five, 0, out); },
                     "Lamina::spmv: x has 5 rows, but needs 6 for the 6 x 6 matrix"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, in, 0, five, out); }, "y has 5 rows"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, in, 0, out, five); }, "z has 5 rows"));
  EXPECT_TRUE(
      throws([&] { Lamina::spmv(exec, Op::adjoint, 1, wide, in, 0, out); }, "needs 5 for the transpose of the 5 x 6"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, two, 0, three); }, "y has 3 columns, but x has 2"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, static_cast<Op>(3), 1, A, in, 0, out); }, "op is 3"));
  EXPECT_TRUE(
      throws([&] { Lamina::spmv(exec, Kokkos::View<double>(), A, in, 0, out); }, "alpha is a View that has not been"));
  EXPECT_TRUE(throws([&] { Lamina::spmv_dot(exec, wide, in, five, dot); }, "must be square, but is 5 x 6"));
  EXPECT_TRUE(throws([&] { Lamina::diagonal(exec, wide, out); }, "d has 6 elements"));
  for (const Vector& output : outputs) EXPECT_TRUE(same(vector_of(output), Numbers(output.size(), 7)));
  EXPECT_EQ(dot, 7);
}

TEST_F(Arguments, AnOutputThatSharesElementsIsRefused) {
  const Vector both("both", 12);
  const auto window = [&](int first) { return Kokkos::subview(both, std::pair(first, first + 6)); };
  const Kokkos::View<double*, Kokkos::LayoutStride> repeated(out.data(), Kokkos::LayoutStride(6, 0));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, in, 0, in); }, "the output y (6 x 1) shares elements with x"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, window(0), 0, window(5)); }, "shares elements with x"));
  EXPECT_TRUE(
      throws([&] { Lamina::spmv(exec, 1, A, in, 1, window(0), window(1)); }, "z (6 x 1) shares elements with y"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, in, Kokkos::subview(out, 2), out); }, "shares elements with beta"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, csr, in, 0, Kokkos::subview(csr.values(), std::pair(0, 6))); },
                     "the matrix's values"));
  EXPECT_TRUE(throws([&] { Lamina::spmv(exec, 1, A, in, 0, repeated); }, "holds an element more than once"));
  EXPECT_TRUE(throws([&] { Lamina::spmv_dot(exec, A, in, out, Kokkos::subview(in, 0)); },
                     "result (1 x 1) shares elements with x"));
}

TEST_F(Arguments, InterleavedWindowsOfOneViewAreValid) {
  const Kokkos::View<double**, Kokkos::LayoutRight> right("right", 6, 2);
  Kokkos::deep_copy(Kokkos::subview(right, Kokkos::ALL, 0), in);
  Lamina::spmv(exec, 1, A, Kokkos::subview(right, Kokkos::ALL, 0), 0, Kokkos::subview(right, Kokkos::ALL, 1));
  Kokkos::deep_copy(out, Kokkos::subview(right, Kokkos::ALL, 1));
  EXPECT_TRUE(same(vector_of(out), expected()));

  const Kokkos::View<double**, Kokkos::LayoutLeft> left("left", 12, 3);
  Kokkos::deep_copy(Kokkos::subview(left, std::pair(0, 6), 2), in);
  Lamina::spmv(exec, 1, A, Kokkos::subview(left, std::pair(0, 6), Kokkos::ALL), 0,
               Kokkos::subview(left, std::pair(6, 12), Kokkos::ALL));
  EXPECT_TRUE(same(vector_of(Kokkos::subview(left, std::pair(6, 12), 2)), expected()));
}

TEST_F(Arguments, AScalarMayLieInAHostView) {
  const Kokkos::View<double, Kokkos::HostSpace> alpha("alpha"), dot("dot");
  alpha() = 3;
  Lamina::spmv(exec, alpha, A, in, 0, out);
  EXPECT_TRUE(same(vector_of(out), expected(3)));
  Lamina::spmv_dot(exec, csr_of(banded(6, 6, {0})), view_of<double>(Numbers(6, 2)), out, dot);
  EXPECT_EQ(dot(), 24);
}

TEST_F(Arguments, ACrsMatrixMayBeConstWithAnyOffsetType) {
  const auto check = [&](auto offset) {
    using Offset = decltype(offset);
    const KokkosSparse::CrsMatrix<const double, const int, Exec, void, Offset> crs(
        Lamina::to_crs(csr_of<double, Exec, int, Offset>(plain)));
    Lamina::spmv(exec, 1, crs, in, 0, out);
    EXPECT_TRUE(same(vector_of(out), expected()));
    const Lamina::Matrix<double> optimized = Lamina::optimize(exec, crs);
    Lamina::spmv(exec, 2, optimized, in, 0, out);
    EXPECT_TRUE(same(vector_of(out), expected(2)));
    const Lamina::CsrMatrix<const double, Exec, int, Offset> wrapped(crs);
    EXPECT_EQ(wrapped.values().data(), crs.values.data());
    EXPECT_EQ(Lamina::to_crs(wrapped).graph.entries.data(), crs.graph.entries.data());
    EXPECT_EQ(Lamina::to_crs(wrapped).graph.row_map.data(), crs.graph.row_map.data());
  };
  check(unsigned{});
  check(std::size_t{});
}

TEST_F(Arguments, DefaultMatricesAreEmptyAndUsable) {
  const auto check = [&](const auto& empty) {
    double dot = 1;
    Lamina::spmv_dot(exec, empty, Vector(), Vector(), dot);
    EXPECT_EQ(dot, 0);
    EXPECT_EQ(Lamina::to_csr(exec, empty).row_map().extent(0), 1U);
    EXPECT_EQ(Lamina::transpose(exec, empty).nnz(), 0);
  };
  check(Lamina::CooMatrix<double>());
  check(Lamina::CsrMatrix<double>());
  check(Lamina::SellMatrix<double>());
  check(Lamina::DiaMatrix<double>());
  check(Lamina::Matrix<double>());
  check(KokkosSparse::CrsMatrix<double, int, Exec, void, int>());
}

// A product does not check such a matrix, and must read only the entries that its rows have.
TEST(CrsMatrices, MayHaveEntriesBeforeAndAfterTheirRows) {
  Random random(4);
  Sparse whole = with_lengths(random, 3000, std::vector<Index>(9000, 9));
  whole.values = random_numbers(random, whole.nnz(), false);
  const auto crs = Lamina::to_crs(csr_of<double, Exec, int, int>(whole));
  const Dense x = random_dense(random, 3000, 1, false);
  const Numbers all = product(Lamina::Op::none, 1, whole, x, 0, Dense(9000, 1)).values;
  for (const Path path : {Path::tuned, Path::baseline}) {
    for (const int first : {0, 3000}) {
      take_path(path);
      const auto row_map = Kokkos::subview(crs.graph.row_map, std::pair(first, first + 3001));
      const std::remove_const_t<decltype(crs)> A("rows", 3000, 3000, crs.nnz(), crs.values, row_map, crs.graph.entries);
      const Kokkos::View<double*> y("y", 3000);
      double dot = 0;
      Lamina::spmv_dot(Exec(), A, view_of<double>(x.values), y, dot);
      EXPECT_TRUE(same(vector_of(y), Numbers(all.begin() + first, all.begin() + first + 3000)));
      EXPECT_EQ(dot, std::inner_product(x.values.begin(), x.values.end(), all.begin() + first, Number()));
    }
  }
}

}  // namespace
}  // namespace Testing
