// Lamina's templates in a user's file that is compiled with fast arithmetic. Nothing here may compare a NaN as a
// number, so the checks go through text.
#include <Lamina.hpp>
#include <Lamina_Dense.hpp>

#include "Plain.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Testing {
namespace {

// The library holds the kernels of the default space only, so those of another are compiled here.
#ifdef KOKKOS_ENABLE_SERIAL
using Space = Kokkos::Serial;
#else
using Space = Kokkos::DefaultHostExecutionSpace;
#endif
using Real = std::conditional_t<std::is_same_v<Space, Kokkos::DefaultExecutionSpace>, long double, double>;
using Vector = Kokkos::View<Real*, Space>;
using Block = Kokkos::View<Real**, Kokkos::LayoutRight, Space>;  // a layout that only the portable kernels take

// A row of numbers, read as text so that the compiler cannot know them.
Vector numbers(std::initializer_list<const char*> words) {
  Vector vector("numbers", words.size());
  Real* next = vector.data();
  for (const char* word : words) {
    const double number = std::strtod(word, nullptr);
    *next++ = number;
  }
  return vector;
}

std::string printed(const Real& number) {
  char words[40];
  std::snprintf(words, sizeof(words), "%.6Lg", static_cast<long double>(number));
  return words[0] == '-' && words[1] == 'n' ? words + 1 : words;
}

Lamina::CsrMatrix<Real, Space> diagonal_matrix(const Vector& values) {
  const std::int64_t row_map[] = {0, 1, 2};
  const int columns[] = {0, 1};
  return Lamina::csr_from_host(Space(), 2, 2, row_map, columns, values.data());
}

[[gnu::noinline]] Real there_and_back(const Real& number, const Real& large) { return (number + large) - large; }

// The control of all these tests: strict arithmetic would give 0.
TEST(FastMath, IsStillOnInTheUsersOwnCode) {
#ifndef __OPTIMIZE__
  GTEST_SKIP() << "only an optimiser reorders sums";
#endif
  const Vector given = numbers({"1", "1e30"});
  EXPECT_EQ(printed(there_and_back(given(0), given(1))), "1");
}

TEST(FastMath, NormsStayInRangeAndPassNaNOn) {
  const auto norm = [](const char* a, const char* b, Lamina::Norm kind = Lamina::Norm::two) {
    const Vector x = numbers({a, "0", b, "0"}), result("result", 1);
    const auto V = Lamina::MultiVector(Block(x.data(), 2, 2)).columns(0, 1);
    Lamina::norm(Space(), V, kind, Kokkos::subview(result, 0));
    return printed(result(0));
  };
  EXPECT_EQ(norm("0", "0"), "0");
  EXPECT_EQ(norm("3e-160", "4e-160"), "5e-160");
  EXPECT_EQ(norm("3e-50", "4e-50"), "5e-50");
  EXPECT_EQ(norm("3e200", "4e200"), "5e+200");
  EXPECT_EQ(norm("inf", "1"), "inf");
  for (const auto kind : {Lamina::Norm::one, Lamina::Norm::two, Lamina::Norm::infinity})
    EXPECT_EQ(norm("nan", "1", kind), "nan");
}

TEST(FastMath, CholeskyRefusesWhatIsNotPositiveDefinite) {
  for (const bool portable : {false, true}) {
    Lamina::Impl::test_switches.portable = portable;
    for (const char* bad : {"-1", "0", "nan", "inf"}) {
      const auto csr = diagonal_matrix(numbers({"1", bad}));
      const Lamina::BtaMatrix<Real, Space> Q(Space(), csr, {1, 2, 0});
      EXPECT_THROW(Lamina::cholesky(Space(), Q), Lamina::NotPositiveDefinite) << bad;
      EXPECT_THROW(Lamina::log_determinant(Space(), csr, {2, 1, 0}), Lamina::NotPositiveDefinite) << bad;
    }
  }
  Lamina::Impl::test_switches.portable = false;
}

TEST(FastMath, OrthonormalizeFindsTheRankAndRefusesNaN) {
  const auto rank = [](const Vector& by_rows) {
    return Lamina::orthonormalize(Space(), Lamina::MultiVector(Block(by_rows.data(), 2, 2)), Block("R", 2, 2));
  };
  EXPECT_EQ(rank(numbers({"1e200", "1e200", "2e200", "2e200"})), 1);
  EXPECT_EQ(rank(numbers({"1e-200", "1e-200", "2e-200", "3e-200"})), 2);
  EXPECT_EQ(rank(numbers({"1", "1", "2", "2"})), 1);
  EXPECT_TRUE(throws([&] { rank(numbers({"1", "nan", "2", "3"})); }, "Inf or NaN"));
}

TEST(FastMath, SeesNaNInComplexFloatsToo) {
  using Complex = Kokkos::complex<float>;
  const Vector given = numbers({"1", "nan", "2", "3"});
  const Kokkos::View<Complex**, Kokkos::LayoutRight, Space> W("W", 2, 2), R("R", 2, 2);
  for (int i = 0; i < 4; ++i) W.data()[i] = static_cast<float>(given(i));
  const Lamina::MultiVector V(W);
  for (const auto kind : {Lamina::Norm::one, Lamina::Norm::frobenius, Lamina::Norm::infinity})
    EXPECT_EQ(printed(Lamina::norm(Space(), V, kind)), "nan");
  EXPECT_TRUE(throws([&] { Lamina::orthonormalize(Space(), V, R); }, "Inf or NaN"));
}

TEST(FastMath, AStoredZeroAndAZeroCoefficientHideInfinity) {
  const Vector x = numbers({"inf", "0", "2", "0"}), y = numbers({"nan", "nan"});
  Lamina::spmv(Space(), 1, diagonal_matrix(numbers({"0", "3"})), Kokkos::subview(Block(x.data(), 2, 2), Kokkos::ALL, 0),
               0, y);
  EXPECT_EQ(printed(y(0)) + " " + printed(y(1)), "0 6");
}

TEST(FastMath, RandomNumbersAreThoseOfTheLibrary) {
  const Kokkos::View<double*> of_library("of_library", 100);
  const Vector own("own", 100);
  Lamina::set_normal(Kokkos::DefaultExecutionSpace(), of_library, 5);
  Lamina::set_normal(Space(), own, 5);
  const auto expected = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), of_library);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(own(i), expected(i));
}

}  // namespace
}  // namespace Testing

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
