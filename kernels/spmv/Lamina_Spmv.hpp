#pragma once

#include "kernels/spmv/impl/Lamina_Multiply.hpp"
#include "kernels/spmv/impl/Lamina_ProductChecks.hpp"

namespace Lamina {

/// z = beta y + alpha op(A) x.
///
/// A is any sparse matrix or a KokkosSparse::CrsMatrix. x, y and z are Views of rank 1, or MultiVectors or Views of
/// rank 2 with a vector in each column; z may be y. alpha and beta are numbers or rank-0 Views. With beta == 0, y is
/// not read; with alpha == 0, neither A nor x is. Op::transpose and Op::adjoint add with atomics, so their last bits
/// can vary from run to run; see transpose().
template <class Exec, class Alpha, class Matrix, class X, class Beta, class Y, class Z>
void spmv(const Exec& exec, Op op, const Alpha& alpha, const Matrix& A, const X& x, const Beta& beta, const Y& y,
          const Z& z) {
  using namespace Impl;
  require_product_types<Exec, Matrix, X, Y, Z>();
  const CollectiveCall call(ranks_of_matrix(A));
  check_op("spmv", op);
  const auto out = strided(z);
  const Product<KernelValue<Z>> product{coefficient<Exec>("spmv", "alpha", alpha, out),
                                        coefficient<Exec>("spmv", "beta", beta, out), strided(x).as_const(),
                                        strided(y).as_const(), out};
  visit_matrix("spmv", A, [&](const auto& form) {
    check_product("spmv", op, form.layout, values_operand(form), product,
                  static_cast<const void*>(&y) == &z ? "y" : "z");
    Scratch scratch = scratch_of(exec);
    multiply(exec, op, form, product, scratch);
  });
}

/// y = beta y + alpha op(A) x.
template <class Exec, class Alpha, class Matrix, class X, class Beta, class Y>
void spmv(const Exec& exec, Op op, const Alpha& alpha, const Matrix& A, const X& x, const Beta& beta, const Y& y) {
  Lamina::spmv(exec, op, alpha, A, x, beta, y, y);
}

/// z = beta y + alpha A x.
template <class Exec, class Alpha, class Matrix, class X, class Beta, class Y, class Z,
          std::enable_if_t<!std::is_same_v<Alpha, Op>, int> = 0>
void spmv(const Exec& exec, const Alpha& alpha, const Matrix& A, const X& x, const Beta& beta, const Y& y, const Z& z) {
  Lamina::spmv(exec, Op::none, alpha, A, x, beta, y, z);
}

/// y = beta y + alpha A x.
template <class Exec, class Alpha, class Matrix, class X, class Beta, class Y>
void spmv(const Exec& exec, const Alpha& alpha, const Matrix& A, const X& x, const Beta& beta, const Y& y) {
  Lamina::spmv(exec, Op::none, alpha, A, x, beta, y, y);
}

/// y = A x and result = x^H y, in one pass, for a square A and rank-1 Views. The result is a variable of the
/// vectors' scalar type, or a rank-0 View of it. The call waits only if exec cannot reach the result.
template <class Exec, class Matrix, class X, class Y, class Result>
void spmv_dot(const Exec& exec, const Matrix& A, const X& x, const Y& y, Result&& result) {
  using namespace Impl;
  using Given = std::remove_reference_t<Result>;
  using V = KernelValue<Y>;
  require_product_types<Exec, Matrix, X, Y, Y>();
  static_assert(rank_of<X> == 1 && rank_of<Y> == 1, "Lamina: spmv_dot takes rank-1 Views.");
  const CollectiveCall call(ranks_of_matrix(A));
  const auto target = result_place<V>("spmv_dot", result);
  Product<V> product{{convert<V>(1)}, {}, strided(x).as_const(), strided(y).as_const(), strided(y), target.data};
  visit_matrix("spmv_dot", A, [&](const auto& form) {
    if (form.layout.rows != form.layout.cols) {
      fail("spmv_dot", "the matrix must be square, but is ", form.layout.rows, " x ", form.layout.cols);
    }
    check_product("spmv_dot", Op::none, form.layout, values_operand(form), product, "y");
    check_disjoint("spmv_dot", "result", target, "x", product.x);
    check_disjoint("spmv_dot", "result", target, "y", product.y);
    check_disjoint("spmv_dot", "result", target, "the matrix's values", form.all_values());
    Scratch scratch = scratch_of(exec);
    using Memory = ResultMemory<std::remove_const_t<Given>>;
    if constexpr (!reaches<Exec, Memory>) product.dot = scratch.get<V>(1);
    multiply(exec, Op::none, form, product, scratch);
    if constexpr (!reaches<Exec, Memory>)
      copy_bytes<Memory, typename Exec::memory_space>(exec, target.data, product.dot, sizeof(V));
    if (!reaches<Exec, Memory> || !is_view<std::remove_const_t<Given>>) Impl::fence(exec);
  });
}

}  // namespace Lamina
