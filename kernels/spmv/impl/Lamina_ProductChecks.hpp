// The checks of a product's operands, which are the same for every layout and so are compiled once.
#pragma once

#include "core/Lamina_Op.hpp"
#include "core/impl/Lamina_Checks.hpp"
#include "core/impl/Lamina_Overlap.hpp"
#include "core/impl/Lamina_Ranks.hpp"
#include "formats/impl/Lamina_Source.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl {

template <class Form>
NamedOperand values_operand(const Form& A) {
  return named_operand("the matrix's values", A.all_values());
}

template <class V>
void check_product(const char* operation, Op op, const Shape& A, const NamedOperand& values, const Product<V>& p,
                   const char* output) {
  const Index rows = op == Op::none ? A.rows : A.cols;
  const Index cols = op == Op::none ? A.cols : A.rows;
  const auto check_shape = [&](const char* name, Index has_rows, Index has_cols, Index needs_rows) {
    if (has_rows != needs_rows) {
      fail(operation, name, " has ", has_rows, " rows, but needs ", needs_rows, " for the ",
           op == Op::none ? "" : "transpose of the ", A.rows, " x ", A.cols, " matrix");
    }
    if (has_cols != p.x.cols) fail(operation, name, " has ", has_cols, " columns, but x has ", p.x.cols);
  };
  check_shape("x", p.x.rows, p.x.cols, cols);
  check_shape("y", p.y.rows, p.y.cols, rows);
  check_shape("z", p.z.rows, p.z.cols, rows);
  check_distinct_elements(operation, output, p.z);
  check_disjoint(operation, output, p.z, "x", p.x);
  check_disjoint(operation, named_operand(output, p.z), values);
  if (!same_elements(p.z, p.y)) check_disjoint(operation, output, p.z, "y", p.y);
}

#define LAMINA_CHECK_PRODUCT(V) \
  template void check_product(const char*, Op, const Shape&, const NamedOperand&, const Product<V>&, const char*);
#define LAMINA_DECLARE(V) extern LAMINA_CHECK_PRODUCT(V)
LAMINA_FOR_SCALAR_TYPES(LAMINA_DECLARE)
#undef LAMINA_DECLARE

template <class Exec, class Matrix, class X, class Y, class Z>
constexpr void require_product_types() {
  static_assert(is_matrix<Matrix>,
                "Lamina: the matrix must be one of Lamina's sparse ones, or a KokkosSparse::CrsMatrix; optimize "
                "converts a BsrMatrix.");
  static_assert(is_dense<X> && is_dense<Y> && is_dense<Z>, "Lamina: the vectors must be Kokkos Views or MultiVectors.");
  static_assert(
      rank_of<X> * rank_of<Y> * rank_of<Z> != 0 && ranks_agree<X, Y> && ranks_agree<X, Z> && ranks_agree<Y, Z>,
      "Lamina: the vectors must all have rank 1, or all have rank 2.");
  static_assert(!std::is_const_v<typename Z::value_type>, "Lamina: the output vector must not be const.");
  using V = KernelValue<Z>;
  using A = KernelScalar<ScalarOf<Matrix>>;
  static_assert(std::is_same_v<KernelValue<X>, V> && std::is_same_v<KernelValue<Y>, V>,
                "Lamina: the vectors must all have the same scalar type.");
  static_assert(is_complex<V> || !is_complex<A>, "Lamina: a complex matrix needs complex vectors.");
  static_assert(std::is_same_v<std::common_type_t<Real<A>, Real<V>>, Real<V>>,
                "Lamina: the vectors must have at least the precision of the matrix.");
  require_reach<Exec, MemoryOf<Matrix>>();
  require_reach<Exec, typename X::memory_space>();
  require_reach<Exec, typename Y::memory_space>();
  require_reach<Exec, typename Z::memory_space>();
}

// Null unless several ranks share the matrix.
template <class Matrix>
const Ranks* ranks_of_matrix([[maybe_unused]] const Matrix& A) {
  if constexpr (is_distributed<Matrix>) {
    return A.communicator().impl_others();
  } else {
    return nullptr;
  }
}

}  // namespace Lamina::Impl
