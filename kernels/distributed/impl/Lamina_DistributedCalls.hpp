// From distributed matrices to the algebra on a rank's rows, and back.
#pragma once

#include "kernels/algebra/impl/Lamina_AlgebraArguments.hpp"
#include "kernels/distributed/impl/Lamina_DistributedDirichlet.hpp"
#include "kernels/distributed/impl/Lamina_DistributedState.hpp"

namespace Lamina::Impl {

// Calls work(channel) on the ranks of A, within all_or_none.
template <class Matrix, class Work>
void on_ranks_of(const char* operation, const Matrix& A, const Work& work) {
  const Channel channel = A.impl_state().halo.channel.named(operation);
  const CollectiveCall call(channel.communicator.impl_others());
  channel.ranks().all_or_none_in_step(operation, [&] { work(channel); });
}

// The operands may have duplicates of one communicator, but all messages must pass through that of all_or_none.
template <class Exec, class Matrix>
auto local_rows_on(const Exec& exec, const Channel& channel, const Matrix& A) {
  auto rows = A.impl_local_rows(exec);
  const Arena memory = rows.halo.channel.memory;
  rows.halo.channel = channel;
  rows.halo.channel.memory = memory;
  return rows;
}

template <template <class, class> class Operation, class Exec, class Matrix>
Matrix new_over_ranks(const Exec& exec, const Matrix& first, const Matrix& second) {
  using Steps = Operation<Exec, ValueOf<Matrix>>;
  Matrix result;
  on_ranks_of(Steps::name, first, [&](const Channel& channel) {
    const auto left = local_rows_on(exec, channel, first), right = local_rows_on(exec, channel, second);
    const auto plan = new_plan(Steps::name, left.halo.channel);
    plan->operands[0] = first.impl_state().fingerprint();
    plan->operands[1] = second.impl_state().fingerprint();
    Steps::plan(exec, *plan, left, right);
    result = Matrix(exec, Steps::fill(exec, *plan, left, right), plan, Options{});
  });
  return result;
}

template <template <class, class> class Operation, class Exec, class Matrix>
void refill_over_ranks(const Exec& exec, const Matrix& first, const Matrix& second, const Matrix& result) {
  using Steps = Operation<Exec, ValueOf<Matrix>>;
  const DistributedState& state = result.impl_state();
  on_ranks_of(Steps::name, state.is_from(Steps::name) ? result : first, [&](const Channel& channel) {
    if (!state.is_from(Steps::name)) fail(Steps::name, "the last argument must be an earlier result of ", Steps::name);
    for (const int i : {0, 1}) {
      if ((i == 0 ? first : second).impl_state().fingerprint() == state.plan->operands[i]) continue;
      fail(Steps::name, i == 0 ? "the first" : "the second",
           " matrix does not have the indices or the split that the result was made from; for a new result, call ",
           Steps::name, " without its last argument");
    }
    const auto rows = Steps::fill(exec, *state.plan, first.impl_local_rows(exec), second.impl_local_rows(exec));
    channel.ranks().check_in(Steps::name);
    result.impl_store(exec, rows.matrix.as_const().all_values());
    fence(exec);
  });
}

template <class Exec, class Matrix>
Matrix transposed_over_ranks(const Exec& exec, const Matrix& A, Op op) {
  Matrix result;
  on_ranks_of("transpose", A, [&](const Channel& channel) {
    check_op("transpose", op);
    if (!channel.ranks().agree_on("transpose", op)) fail("transpose", "op differs between the ranks");
    const auto rows = local_rows_on(exec, channel, A);
    const CsrLayout& csr = rows.matrix.csr;
    const auto plan = new_plan("transpose", rows.halo.channel);
    plan->operands[0] = A.impl_state().fingerprint();
    plan->operands[1] = op == Op::none ? 0 : 1;
    plan->conjugates = op == Op::adjoint;
    plan->assembly = op != Op::none
                         ? plan_transpose(exec, csr, rows.rows, rows.halo)
                         : plan_assembly_of_rows(exec, rows.halo.channel, csr, LocalNumbers::without_ghosts(rows.rows),
                                                 rows.halo.numbers, false, A.impl_state().partition, 1);
    result = Matrix(exec, fill_assembly(exec, plan->assembly, rows.matrix.as_const().all_values(), plan->conjugates),
                    plan, A.impl_own_options());
  });
  return result;
}

template <class Csr, class Exec, class T>
Csr with_global_columns(const Exec& exec, const LocalRows<T>& rows) {
  Arena temporary = rows.arrays.sibling();
  CsrLayout csr = rows.matrix.csr;
  csr.cols = rows.halo.partition.total();
  csr.columns = temporary.allocate_indices("Lamina::to_csr::columns", csr.nnz, csr.cols);
  to_global(exec, rows.halo.numbers, {rows.matrix.csr.columns, csr.nnz}, csr.columns);
  Csr result(exec, Source<T>{canonical_pattern("to_csr", exec, temporary, csr), rows.matrix.as_const().all_values()});
  result.impl_forget_sources();
  return result;
}

template <class Fixed, class Exec, class Matrix>
Fixed fix_over_ranks(const Exec& exec, const Matrix& A, const IndexList& indices) {
  using T = ValueOf<Matrix>;
  Fixed result;
  on_ranks_of("fix_unknowns", A, [&](const Channel& channel) {
    A.impl_state().partition.require_columns_like_rows("fix_unknowns", "fixing unknowns");
    const LocalRows<T> rows = local_rows_on(exec, channel, A);
    Arena mark_arrays = rows.arrays.sibling();
    const Marks fixed = mark_over_ranks(exec, mark_arrays, rows.halo, indices);
    LocalRows<T> columns{{}, rows.rows, rows.halo, rows.arrays.sibling()};
    const Dirichlet<Exec, T> steps{exec, rows.matrix};
    steps.plan(fixed, rows.rows.first(), new_csr_in(columns.arrays, columns.matrix.csr));
    columns.matrix = allocate_values<T>(columns.arrays, columns.matrix.csr);
    steps.move_out(fixed, columns.matrix);
    result = Fixed(Matrix(exec, columns, nullptr, Options{Format::csr}), fixed, mark_arrays);
    A.impl_store_local_rows(exec, rows.matrix);
  });
  return result;
}

}  // namespace Lamina::Impl
