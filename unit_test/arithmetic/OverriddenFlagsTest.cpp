// The library's compiler options undo a project's fast arithmetic. No pragma protects the headers included here.
#include <gtest/gtest.h>

#include "core/impl/Lamina_Squares.hpp"

namespace {

// It must not be inlined, or the compiler would work the results out exactly.
[[gnu::noinline]] double length_of(double first, double second) {
  const volatile double a = first, b = second;
  Lamina::Impl::Squares<double> squares{};
  for (const double element : {+a, +b}) squares.add(element, element);
  return squares.root();
}

TEST(LibraryFlags, KeepLengthsInRangeAndSeeNaN) {
  EXPECT_EQ(length_of(0, 0), 0);
  for (const double scale : {1e-160, 1e-50, 1e200}) EXPECT_NEAR(length_of(3 * scale, 4 * scale) / scale, 5, 1e-14);
  EXPECT_FALSE(Lamina::Impl::is_finite(length_of(NAN, 1)));
  EXPECT_FALSE(Lamina::Impl::is_finite(length_of(INFINITY, 1)));
}

}  // namespace
