/// \file
/// Products of sparse matrices with vectors.
#pragma once

#include "kernels/spmv/impl/Lamina_ProductChecks.hpp"
#include "kernels/spmv/impl/Lamina_ProductTotals.hpp"

namespace Lamina {

/// z = beta y + alpha op(A) x.
///
/// A is any sparse matrix or a KokkosSparse::CrsMatrix. x, y and z are Views of rank 1, or MultiVectors or Views of
/// rank 2 with a vector in each column; z may be y. alpha and beta are numbers or rank-0 Views. With beta == 0, y is
/// not read; with alpha == 0, neither A nor x is. Op::transpose and Op::adjoint, except on DIA, and a CooMatrix add
/// with atomics, so the last bits can vary from run to run; see transpose().
///
/// Synchronises only over several ranks. Throws Error if the shapes do not fit, or if z overlaps another operand.
template <class Exec, class Alpha, class Matrix, class X, class Beta, class Y, class Z>
void spmv(const Exec& exec, Op op, const Alpha& alpha, const Matrix& A, const X& x, const Beta& beta, const Y& y,
          const Z& z) {
  using namespace Impl;
  using V = KernelValue<Z>;
  require_vector_types<Exec, X, Y, Z>();
  require_matrix_for<Exec, Matrix, V>();
  const OperatorInfo info = info_of("spmv", A);
  const CollectiveCall call(info.ranks());
  check_op("spmv", op);
  const auto out = strided(z);
  const Product<V> product{strided(x).as_const(),
                           {coefficient<Exec>("spmv", "alpha", alpha, out),
                            coefficient<Exec>("spmv", "beta", beta, out), strided(y).as_const(), out}};
  check_product("spmv", op, info, product.x, "y", product.epilogue.y, static_cast<const void*>(&y) == &z ? "y" : "z",
                out);
  apply_operator(exec, op, A, product, scratch_of(exec));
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

/// y = A x and result = x^H y, in one pass unless A is a CooMatrix, a factor or a function. x and y are Views of rank
/// 1, such as `V.column(j)`. The result is a variable of the vectors' scalar type, or a rank-0 View of it.
///
/// A may also be an Operator. On one rank, it does not synchronise if `result` is a View that `exec` can access. Throws
/// Error as spmv() does, and if A is not square.
template <class Exec, class Matrix, class X, class Y, class Result>
void spmv_dot(const Exec& exec, const Matrix& A, const X& x, const Y& y, Result&& result) {
  using namespace Impl;
  using V = KernelValue<Y>;
  require_vector_types<Exec, X, Y, Y>();
  static_assert(rank_of<X> == 1 && rank_of<Y> == 1,
                "Lamina: spmv_dot takes rank-1 Views; V.column(j) gives one of a MultiVector.");
  const auto& linear = as_applicable<Exec, V>(A);
  const OperatorInfo& info = info_of("spmv_dot", linear);
  const CollectiveCall call(info.ranks());
  if (info.shape.rows != info.shape.cols)
    fail("spmv_dot", "the matrix must be square, but is ", info.shape.rows, " x ", info.shape.cols);
  const auto target = staged_result<Exec, V>("spmv_dot", result);
  const NamedOperand named = named_operand("result", target);
  auto product = plain_product(strided(x).as_const(), strided(y));
  check_product("spmv_dot", Op::none, info, product.x, "y", product.epilogue.y, "y", product.epilogue.z, &named);
  Scratch scratch = scratch_of(exec);
  const Strided<V> place = device_buffer_for(scratch, target);
  product.epilogue.w = product.x;
  product.total = place.data;
  apply_operator(exec, Op::none, linear, product, scratch);
  add_total_over_ranks("spmv_dot", exec, scratch, info.ranks(), product.total);
  stage_out(exec, scratch, place, target);
}

}  // namespace Lamina
