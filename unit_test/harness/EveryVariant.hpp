#pragma once

#include "Patterns.hpp"
#include "Subject.hpp"

namespace Testing {

template <class T>
class EveryVariant : public testing::Test {
 protected:
  // Gives the pattern random values, and calls check(variant, subject, matrix) for every variant, up to a failure.
  void for_each(Sparse A, const std::function<void(const Variant&, const Subject&, const Sparse&)>& check) {
    A.values = values(A);
    for (const Variant& variant : variants()) {
      // Diagonals of scattered columns would take gigabytes.
      if (variant.is_dia() && A.cols > 10000) continue;
      SCOPED_TRACE(A.name + " as " + variant.name);
      check(variant, *make_subject<T>(variant, A), A);
      if (this->HasFailure()) return;
    }
  }

  Numbers values(const Sparse& A) { return random_numbers(random, A.nnz(), T::complex_matrix); }
  Dense vectors(Index rows, Index cols) { return random_dense(random, rows, cols, T::complex_vectors); }

  void expect_product(const Subject& subject, const Sparse& A, const Call& call, Index count = 1) {
    const bool plain = call.op == Lamina::Op::none;
    const Dense x = vectors(plain ? A.cols : A.rows, count);
    const Dense y = vectors(plain ? A.rows : A.cols, count);
    EXPECT_TRUE(same(subject.multiply(call, x, y).values, product(call.op, call.alpha, A, x, call.beta, y).values))
        << count << " vectors, op " << static_cast<int>(call.op) << ", placement " << static_cast<int>(call.placement);
  }

  // One call for each kind of kernel.
  void expect_every_product(const Subject& subject, const Sparse& A) {
    using Lamina::Op;
    expect_product(subject, A, {Op::none, alpha, 0});
    expect_product(subject, A, {Op::none, alpha, beta, Placement::strided});
    expect_product(subject, A, {Op::adjoint, alpha, beta});
    expect_product(subject, A, {Op::none, 1, 0, Placement::left}, 2);
    expect_product(subject, A, {Op::none, 1, beta, Placement::right}, 4);
    const Dense x = vectors(A.cols, 1), b = vectors(A.rows, 1);
    const Dense expected = product(Op::none, -1, A, x, 1, b);
    double square = 0;
    for (const Number& element : expected.values) square += std::norm(element);
    const auto [r, norm] = subject.residual({}, x, b);
    EXPECT_TRUE(same(r.values, expected.values));
    EXPECT_NEAR(norm, std::sqrt(square), 20 * std::numeric_limits<typename T::Real>::epsilon() * std::sqrt(square));
  }

  Random random{2026};
  Number alpha{2, T::complex_vectors ? -1.0 : 0.0};
  Number beta{-3, T::complex_vectors ? 2.0 : 0.0};
};

}  // namespace Testing
