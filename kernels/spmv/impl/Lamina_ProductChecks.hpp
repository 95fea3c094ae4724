// The checks of a product's operands, which are the same for every layout and so are compiled once.
#pragma once

#include "core/impl/Lamina_Checks.hpp"
#include "kernels/spmv/impl/Lamina_AnyOperator.hpp"

namespace Lamina::Impl {

// For z = y + op(A) x, where the caller's y and z have these names. `result` is one more output, if there is one.
template <class V>
void check_product(const char* operation, Op op, const OperatorInfo& info, const Strided<const V>& x,
                   const char* y_name, const Strided<const V>& y, const char* z_name, const Strided<V>& z,
                   const NamedOperand* result = nullptr) {
  const Shape& A = info.shape;
  const auto check_shape = [&](const char* name, const Strided<const V>& vectors, Index rows) {
    if (vectors.rows != rows) {
      fail(operation, name, " has ", vectors.rows, " rows, but needs ", rows, " for the ",
           op == Op::none ? "" : "transpose of the ", A.rows, " x ", A.cols, " matrix");
    }
    if (vectors.cols != x.cols) fail(operation, name, " has ", vectors.cols, " columns, but x has ", x.cols);
  };
  check_shape("x", x, op == Op::none ? A.cols : A.rows);
  check_shape(y_name, y, op == Op::none ? A.rows : A.cols);
  check_shape(z_name, z.as_const(), y.rows);
  check_distinct_elements(operation, z_name, z);
  const NamedOperand values{"the matrix's values", info.values, info.values.length, info.values.lines};
  const NamedOperand operands[] = {named_operand("x", x), values, named_operand(y_name, y), named_operand(z_name, z)};
  for (int i = 0; i < (same_elements(z, y) ? 2 : 3); ++i) check_disjoint(operation, operands[3], operands[i]);
  if (result == nullptr) return;
  for (const NamedOperand& operand : operands) check_disjoint(operation, *result, operand);
}

#define LAMINA_CHECK_PRODUCT(V)                                                                           \
  template void check_product(const char*, Op, const OperatorInfo&, const Strided<const V>&, const char*, \
                              const Strided<const V>&, const char*, const Strided<V>&, const NamedOperand*);
LAMINA_FOR_SCALAR_TYPES(extern LAMINA_CHECK_PRODUCT)

template <class Exec, class X, class Y, class Z>
constexpr auto require_vector_types() {
  static_assert(is_dense<X> && is_dense<Y> && is_dense<Z>, "Lamina: the vectors must be Kokkos Views or MultiVectors.");
  static_assert(
      rank_of<X> * rank_of<Y> * rank_of<Z> != 0 && ranks_agree<X, Y> && ranks_agree<X, Z> && ranks_agree<Y, Z>,
      "Lamina: the vectors must all have rank 1, or all have rank 2.");
  static_assert(!std::is_const_v<typename Z::value_type>, "Lamina: the output vector must not be const.");
  static_assert(std::is_same_v<KernelValue<X>, KernelValue<Z>> && std::is_same_v<KernelValue<Y>, KernelValue<Z>>,
                "Lamina: the vectors must all have the same scalar type.");
  require_reach<Exec, typename X::memory_space>();
  require_reach<Exec, typename Y::memory_space>();
  require_reach<Exec, typename Z::memory_space>();
}

}  // namespace Lamina::Impl
