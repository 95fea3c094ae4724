// From the arguments of the sparse algebra to its compiled operations, with the checks of their types.
#pragma once

#include "formats/impl/Lamina_Transposition.hpp"
#include "kernels/algebra/impl/Lamina_Blocks.hpp"
#include "kernels/algebra/impl/Lamina_Dirichlet.hpp"
#include "kernels/algebra/impl/Lamina_ScaleEntries.hpp"
#include "kernels/algebra/impl/Lamina_Spadd.hpp"
#include "kernels/algebra/impl/Lamina_Spgemm.hpp"
#include "kernels/algebra/impl/Lamina_Submatrix.hpp"

namespace Lamina::Impl {

template <class A, class B>
using Wider = std::conditional_t<(sizeof(B) > sizeof(A)), B, A>;

template <class Left, class Right>
using ResultOf = CsrMatrix<ScalarOf<Left>, DeviceOf<Left>, Wider<OrdinalOf<Left>, OrdinalOf<Right>>,
                           Wider<typename ResultOffset<Left>::type, typename ResultOffset<Right>::type>>;

template <class Matrix>
using ValueOf = KernelScalar<ScalarOf<Matrix>>;

template <class Csr>
Sparse<ValueOf<Csr>> sparse_of(const Csr& A) {
  const auto stored = stored_csr(A);
  return {stored.layout, stored.values.data};
}

template <class Exec, class Csr>
Sparse<ValueOf<Csr>> writable(const Csr& A) {
  static_assert(!std::is_const_v<typename Csr::value_type>,
                "Lamina: the values of a matrix with a const Scalar type cannot be changed.");
  require_reach<Exec, MemoryOf<Csr>>();
  return sparse_of(A);
}

template <class... Views>
std::shared_ptr<void> hold_if_managed(const Views&... views) {
  if (((views.use_count() == 0 && views.size() > 0) || ...)) return nullptr;
  return std::make_shared<std::tuple<Views...>>(views...);
}

template <class Exec, class Csr>
Operand<ValueOf<Csr>> operand_of(const Csr& A) {
  require_reach<Exec, MemoryOf<Csr>>();
  const auto matrix = sparse_of(A).as_const();
  const CsrLayout& csr = matrix.csr;
  Operand<ValueOf<Csr>> operand{matrix, {csr, {row_map_list(csr), {csr.columns, csr.nnz}}, {}, {}}, false};
  if constexpr (is_crs<Csr>) {
    operand.indices.views = hold_if_managed(A.graph.row_map, A.graph.entries);
  } else if constexpr (is_csr<Csr>) {
    operand.indices.fingerprint = A.impl_key().fingerprint;
    operand.is_known_sorted = A.impl_is_sorted();
  }
  return operand;
}

template <class Exec, class View>
IndexList index_list(const View& view) {
  static_assert(is_view<View> && rank_of<View> == 1 && std::is_integral_v<typename View::value_type>,
                "Lamina: a list of indices must be a rank-1 View of integers.");
  require_reach<Exec, typename View::memory_space>();
  return {Indices::of(view.data()), static_cast<Index>(view.extent(0)), static_cast<Index>(view.stride(0))};
}

template <class Exec, class Left, class Right>
OperationOnTwo<Exec, ValueOf<Left>> two_operands(const Exec& exec, const Left& A, const Right& B) {
  static_assert(std::is_same_v<ScalarOf<Left>, ScalarOf<Right>>,
                "Lamina: the matrices of a sparse product or sum must have one Scalar type.");
  return {exec, {operand_of<Exec>(A), operand_of<Exec>(B)}};
}

template <template <class, class> class Operation, class Exec, class Left, class Right>
Operation<Exec, ValueOf<Left>> operation_on(const Exec& exec, const Left& A, const Right& B) {
  return {two_operands(exec, A, B)};
}

template <class Exec, class Alpha, class Left, class Beta, class Right>
Spadd<Exec, ValueOf<Left>> sum_of(const Exec& exec, const Alpha& alpha, const Left& A, const Beta& beta, const Right& B,
                                  const Strided<ValueOf<Left>>& output) {
  return {two_operands(exec, A, B), coefficient<Exec>("spadd", "alpha", alpha, output),
          coefficient<Exec>("spadd", "beta", beta, output)};
}

template <class Exec, class Csr, class Rows, class Cols>
Submatrix<Exec, ValueOf<Csr>> part_of(const Exec& exec, const Csr& A, const Rows& rows, const Cols& cols) {
  const auto indices_of = [](const auto& view) {
    const IndexList list = index_list<Exec>(view);
    return OperandIndices{{list.count, 1, list.count}, {list, {}}, {}, hold_if_managed(view)};
  };
  return {exec, operand_of<Exec>(A), indices_of(rows), indices_of(cols)};
}

template <class Result, class Operation>
Result new_result(const Operation& operation) {
  Result result;
  const auto plan = std::make_shared<typename Operation::Plan>();
  plan->operation = Operation::name;
  plan->arrays = arena_in<MemoryOf<Result>>(operation.exec);
  operation.plan(*plan, result.impl_allocators(Operation::name, operation.exec));
  operation.fill(*plan, sparse_of(result), true);
  result.impl_finish(operation.exec, plan);
  return result;
}

template <class Operation, class Result>
void refill(const Operation& operation, const Result& result) {
  static_assert(is_csr<Result> && !is_crs<Result> && std::is_same_v<ValueOf<Result>, typename Operation::Scalar>,
                "Lamina: a refill writes to the CsrMatrix that the same call returned without its last argument.");
  const RefillPlan* const kept = result.impl_plan();
  if (kept == nullptr || std::string_view(kept->operation) != Operation::name) {
    fail(Operation::name, "the last argument must be an earlier result of ", Operation::name, ", but ",
         kept == nullptr ? "has no plan; a copy in new memory has none" : text("is one of ", kept->operation));
  }
  const auto& plan = static_cast<const typename Operation::Plan&>(*kept);
  const auto arrays = writable<std::decay_t<decltype(operation.exec)>>(result);
  operation.check(plan, arrays);
  operation.fill(plan, arrays, false);
}

template <class Exec, class Csr, class View>
void scale_matrix(const char* operation, const Exec& exec, const Csr& A, const View& d, bool by_rows) {
  using T = ValueOf<Csr>;
  static_assert(is_view<View> && rank_of<View> == 1 &&
                    (std::is_same_v<KernelValue<View>, T> || std::is_same_v<KernelValue<View>, Real<T>>),
                "Lamina: a matrix is scaled by a rank-1 View of its Scalar type, or of its real type.");
  require_reach<Exec, typename View::memory_space>();
  const Sparse<T> matrix = writable<Exec>(A);
  const auto factors = strided(d).as_const();
  Checks(operation)
      .output("the matrix's values", matrix.all_values())
      .input("d", factors)
      .shape(by_rows ? matrix.csr.rows : matrix.csr.cols, 1, by_rows ? "one for each row" : "one for each column");
  scale_entries(exec, matrix, factors, by_rows);
}

}  // namespace Lamina::Impl
