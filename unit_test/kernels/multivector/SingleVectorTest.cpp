// A View of rank 1 as one column; normal random numbers; and long sums in float.
#include <numeric>

#include "OnDevice.hpp"
#include "Patterns.hpp"
#include "Subject.hpp"

namespace Testing {
namespace {

Kokkos::View<double*> vector_with(const std::vector<double>& elements) { return view_of<double>(elements); }

TEST(SingleVector, IsWrappedAsOneColumnAndKeptAlive) {
  const Lamina::MultiVector V(vector_with({3, 4}));
  EXPECT_EQ(std::pair(V.rows(), V.cols()), std::pair(2, 1));
  EXPECT_EQ(V.view().extent(0), 2U);
  EXPECT_EQ(Lamina::norm(Exec(), V, Lamina::Norm::two), 5);

  const Kokkos::View<double**, Kokkos::LayoutRight> rows("rows", 2, 3);
  const Lamina::MultiVector strided(Kokkos::subview(rows, Kokkos::ALL, 1));
  Lamina::copy(Exec(), V, strided);
  EXPECT_TRUE(same(vector_of(Kokkos::View<double*>(rows.data(), 6)), {0, 3, 0, 0, 4, 0}));
  EXPECT_EQ(Lamina::norm(Exec(), strided.row_range(1, 2), Lamina::Norm::one), 4);
  EXPECT_TRUE(throws([&] { strided.view(); }, "not LayoutLeft"));
  EXPECT_EQ(Lamina::MultiVector(Kokkos::View<const double*>()).rows(), 0);
}

TEST(SingleVector, StandsForABlockOfOneColumn) {
  const Exec exec;
  const auto v = vector_with({0, 3, 4}), w = vector_with({2, 5, 0}), h = vector_with({0});
  EXPECT_EQ(Lamina::norm(exec, v, Lamina::Norm::two), 5);
  EXPECT_EQ(Lamina::norm_local(exec, v, Lamina::Norm::one), 7);
  Lamina::dot(exec, v, w, h);
  EXPECT_TRUE(same(vector_of(h), {15}));
  Lamina::column_dots(exec, w, w, h);
  EXPECT_TRUE(same(vector_of(h), {29}));
  Lamina::column_norms(exec, v, h);
  Lamina::mult(exec, 2, v, h, 1, w);
  EXPECT_TRUE(same(vector_of(w), {2, 35, 40}));
  Lamina::mult_in_place(exec, v, h);
  EXPECT_TRUE(same(vector_of(v), {0, 15, 20}));

  const auto unit = vector_with({8, 0, 0}), u = vector_with({2, 0, 4}), length = vector_with({0});
  Lamina::normalize(exec, unit);
  EXPECT_EQ(Lamina::orthonormalize(exec, unit, u, h, length), 1);
  EXPECT_TRUE(same(vector_of(u), {0, 0, 1}));
  EXPECT_EQ(vector_of<double>(h)[0] * 10 + vector_of<double>(length)[0], 24);
  EXPECT_EQ(Lamina::orthogonalize(exec, u, v, h).length, 15);
}

TEST(SingleVector, GoesWithAMultiVectorOfOneColumnOnly) {
  const auto A = csr_of(banded(2, 2, {0, 1}));
  const Lamina::MultiVector<double> Y(Exec(), "Y", 2, 2);
  const auto x = vector_with({1, 2});
  Lamina::spmv(Exec(), 1, A, x, 0, Y.columns(1, 2));
  Lamina::spmv(Exec(), 1, A, Y.columns(1, 2), 0, x);
  EXPECT_TRUE(same(vector_of(x), {5, 2}));
  EXPECT_TRUE(throws([&] { Lamina::spmv(Exec(), 1, A, x, 0, Y); }, "y has 2 columns, but x has 1"));
  EXPECT_TRUE(throws([&] { Lamina::dot(Exec(), Y, Y, x); }, "h is 2 x 1, but must be 2 x 2"));
}

template <class Scalar>
Numbers normal_numbers(Index rows, Index cols, std::uint64_t seed) {
  const Lamina::MultiVector<Scalar> V(Exec(), "V", rows, cols);
  Lamina::set_normal(Exec(), V, seed);
  return vector_of(Kokkos::View<Scalar*>(V.view().data(), rows * cols));
}

// Kolmogorov's statistic, which passes 1.95 once in a thousand samples.
double distance_from_normal(std::vector<double> sample) {
  std::sort(sample.begin(), sample.end());
  const auto count = static_cast<double>(sample.size());
  double largest = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const double distance = std::abs(std::erfc(-sample[i] / std::sqrt(2)) / 2 - (static_cast<double>(i) + 0.5) / count);
    if (!(distance <= largest)) largest = std::isnan(distance) ? 1 : distance;
  }
  return largest * std::sqrt(count);
}

TEST(SetNormal, GivesIndependentStandardNormalNumbers) {
  constexpr Index rows = 50000;
  const Numbers real = normal_numbers<double>(rows, 2, 7), complex = normal_numbers<Kokkos::complex<float>>(rows, 1, 7);
  // Two independent ones, added and scaled, are standard normal again.
  const std::function<double(Index)> samples[] = {
      [&](Index i) { return real[i].real(); },
      [&](Index i) { return (real[i] + real[rows + i]).real() / std::sqrt(2); },
      [&](Index i) { return (real[2 * i] + real[2 * i + 1]).real() / std::sqrt(2); },
      [&](Index i) { return complex[i].imag() * std::sqrt(2); },
      [&](Index i) { return complex[i].real() + complex[i].imag(); }};
  for (const auto& draw : samples) {
    std::vector<double> sample(rows);
    for (Index i = 0; i < rows; ++i) sample[i] = draw(i);
    EXPECT_LT(distance_from_normal(sample), 1.95);
  }
}

TEST(SetNormal, AgreesWithTheLogarithmAndSineOfTheStandardLibrary) {
  Random random(3);
  for (int repeat = 0; repeat < 2000; ++repeat) {
    const std::uint64_t bits = repeat < 2 ? -std::uint64_t(repeat) : random() >> repeat % 40;
    const long double uniform = std::ldexp(static_cast<long double>((bits >> 11) + 1), -53);
    EXPECT_NEAR(Lamina::Impl::exponential_from(bits), -std::log(uniform), -1e-15 * std::log(uniform));
    EXPECT_NEAR(Lamina::Impl::sine_from(bits), std::sin(std::acos(-1) * (uniform - 0.5L)), 1e-15);
  }
}

// A seed must give the same sample on every back end, and in every release.
TEST(SetNormal, GivesTheSameBitsEverywhere) {
  std::uint64_t hash = 0;
  for (const Number& number : normal_numbers<double>(5000, 3, 2026))
    hash = Lamina::Impl::hash_of(hash, Lamina::Impl::same_bits<std::uint64_t>(number.real()));
  EXPECT_EQ(hash, 15158356933289205327U);
}

// Equal terms are the worst case for a sum: its rounding errors all have one sign.
TEST(LongSums, OfTenMillionFloatsKeepFiveDigits) {
  constexpr int n = 10000000;
  const Exec exec;
  std::vector<int> count(n + 1);
  std::iota(count.data(), count.data() + n + 1, 0);
  const Kokkos::View<int*> numbers("numbers", n + 1);
  Kokkos::deep_copy(numbers, Kokkos::View<int*, Kokkos::HostSpace>(count.data(), n + 1));
  const auto diagonal = Kokkos::subview(numbers, std::pair(0, n));
  const Kokkos::View<float*> ones("ones", n), x("x", n), y("y", n);
  const Kokkos::View<float*, Kokkos::HostSpace> h("h", 1);
  Kokkos::deep_copy(ones, 1.0F);
  Kokkos::deep_copy(x, 0.1F);
  const Lamina::CsrMatrix<float, Exec, int, int> csr(n, n, numbers, diagonal, ones);
  const auto expect_dot = [&](const char* name, const auto& A) {
    Lamina::spmv_dot(exec, A, x, y, h(0));
    EXPECT_NEAR(h(0) / 1e5, 1, 1e-5) << name;
  };
  expect_dot("scatter", Lamina::CooMatrix<float>(n, n, diagonal, diagonal, ones));
  expect_dot("tuned", Lamina::DiaMatrix<float>(exec, csr));
  expect_dot("portable", Lamina::DiaMatrix<float>(exec, csr, {20, true}));
  for (const Path path : {Path::tuned, Path::portable}) {
    take_path(path);
    Lamina::dot(exec, x, y, h);
    EXPECT_NEAR(h(0) / 1e5, 1, 1e-5);
    Lamina::column_dots(exec, x, y, h);
    EXPECT_NEAR(h(0) / 1e5, 1, 1e-5);
  }
}

}  // namespace
}  // namespace Testing
