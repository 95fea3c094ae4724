// Implements the block tridiagonal operations on raw pointers, so that one instantiation serves all View types.
#pragma once

#include "core/impl/Lamina_Checks.hpp"
#include "formats/impl/Lamina_Source.hpp"
#include "kernels/bta/impl/Lamina_BtaAlgorithms.hpp"
#include "kernels/bta/impl/Lamina_BtaCondition.hpp"
#include "kernels/bta/impl/Lamina_BtaDiagonal.hpp"
#include "kernels/bta/impl/Lamina_BtaEntries.hpp"
#include "kernels/bta/impl/Lamina_BtaStorage.hpp"
#include "kernels/multivector/impl/Lamina_TallSkinnyKernels.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
struct BtaSteps {
  using Storage = BtaStorage<T>;
  using R = Real<T>;

  // Throws unless the source is Hermitian, and fits the shape.
  static void check_source(const char* operation, const Exec& exec, const Source<T>& source, const BtaShape& shape);

  static void scatter(const Exec& exec, const HermitianEntries<T>& entries, const Storage& Q);
  static void zero(const Exec& exec, const Storage& Q);
  static void gather(const Exec& exec, const Storage& S, const CsrLayout& pattern, const Strided<T>& values);
  static void diagonal(const Exec& exec, const Storage& S, const Strided<R>& real_parts,
                       const Strided<R>& imaginary_parts);

  // Reports a failure in `info`, or throws if that is null. L and Q may be the same memory.
  static void cholesky(const Exec& exec, const Storage& Q, const Storage& L, const StagedOperand<int>* info);
  static void log_determinant(const Exec& exec, const Storage& L, const StagedOperand<R>& result);
  static R streaming_log_determinant(const Exec& exec, const Source<T>& source, const BtaShape& shape);
  static void solve(const Exec& exec, const Storage& L, bool with_factor, const Strided<const T>& b,
                    const Strided<T>& x);
  static void invert(const Exec& exec, const Storage& L, const Storage& S);
  static R reciprocal_condition(const Exec& exec, const Storage& L);
};

template <class Exec, class T>
void BtaSteps<Exec, T>::check_source(const char* operation, const Exec& exec, const Source<T>& source,
                                     const BtaShape& shape) {
  const CsrLayout& csr = source.pattern.csr;
  check_shape(operation, shape, csr.rows, csr.cols);
  check_structure(operation, exec, csr, shape);
  check_hermitian(operation, exec, HermitianEntries<T>{csr, source.pattern.map, source.values});
}

template <class Exec, class T>
void BtaSteps<Exec, T>::scatter(const Exec& exec, const HermitianEntries<T>& entries, const Storage& Q) {
  scatter_panels(exec, entries, Q.blocks, 0, 0, Q.blocks.count);
  scatter_tip(exec, entries, Q.blocks);
  Q.mark_valid();
}

template <class Exec, class T>
void BtaSteps<Exec, T>::zero(const Exec& exec, const Storage& Q) {
  zero_elements(exec, Q.all());
  Q.mark_valid();
}

template <class Exec, class T>
void BtaSteps<Exec, T>::gather(const Exec& exec, const Storage& S, const CsrLayout& pattern, const Strided<T>& values) {
  S.require("gather_values", Content::matrix);
  check_shape("gather_values", S.shape, pattern.rows, pattern.cols);
  Checks("gather_values").output("values", values).shape(pattern.nnz, 1, "one for each entry of the pattern");
  check_csr("gather_values", exec, pattern);
  check_structure("gather_values", exec, pattern, S.shape);
  for_each_entry("Lamina::gather_values", exec, pattern, GatherEntry<T>{S.blocks, values});
}

template <class Exec, class T>
void BtaSteps<Exec, T>::diagonal(const Exec& exec, const Storage& S, const Strided<R>& real_parts,
                                 const Strided<R>& imaginary_parts) {
  S.require("diagonal", Content::matrix);
  Checks("diagonal").output("d", real_parts).shape(S.blocks.rows(), 1, "one for each row");
  assign("Lamina::diagonal", exec, real_parts, DiagonalValue<T>{S.blocks});
  zero_elements(exec, imaginary_parts);
}

template <class Exec, class T>
void BtaSteps<Exec, T>::cholesky(const Exec& exec, const Storage& Q, const Storage& L, const StagedOperand<int>* info) {
  Q.require("cholesky", Content::matrix);
  L.require_shape("cholesky", "L", Q.shape);
  Scratch scratch = scratch_of(exec);
  const bool in_place = Q.owner == L.owner;
  L.invalidate();
  if (!in_place) copy_elements(exec, Q.blocks.tip().as_const(), L.blocks.tip());
  // Q is copied one panel at a time, so that each panel is still in the cache when it is factored.
  factor_blocks(DenseKernels<Exec, T>{exec, scratch}, L.blocks, [&](const DenseKernels<Exec, T>& dense, Index block) {
    if (!in_place) copy_elements<Exec, T>(dense.exec, Q.blocks.panel(block).as_const(), L.blocks.panel(block));
  });
  int status = 0;
  const StagedOperand<int> target = info != nullptr ? *info : staged_result<Exec, int>("cholesky", status);
  const auto place = device_buffer_for(scratch, target);
  sum_rows("Lamina::cholesky::info", exec, scratch, L.blocks.rows(), 1,
           FailureTerms<T>{{}, L.blocks, Q.shape.num_blocks, place.data});
  stage_out(exec, scratch, place, target);
  L.require_success("cholesky", status);
  L.mark_valid();
}

template <class Exec, class T>
void BtaSteps<Exec, T>::log_determinant(const Exec& exec, const Storage& L, const StagedOperand<R>& result) {
  L.require("log_determinant", Content::factor);
  Scratch scratch = scratch_of(exec);
  const auto place = device_buffer_for(scratch, result);
  sum_rows("Lamina::log_determinant", exec, scratch, L.blocks.rows(), 1, LogTerms<T>{{}, L.blocks, place.data});
  stage_out(exec, scratch, place, result);
}

template <class Exec, class T>
Real<T> BtaSteps<Exec, T>::streaming_log_determinant(const Exec& exec, const Source<T>& source, const BtaShape& shape) {
  check_source("log_determinant", exec, source, shape);
  const HermitianEntries<T> entries{source.pattern.csr, source.pattern.map, source.values};
  // Four panels are enough: each side needs the one that it factors, and the next.
  const Storage window("log_determinant", arena_in<typename Exec::memory_space>(exec), shape, 4);
  const BtaBlocks<T>& L = window.blocks;
  const auto slot = [&](Index block) {
    return block <= L.middle() ? block % 2 : L.panels - 1 - (L.count - 1 - block) % 2;
  };
  Arena arrays = window.arena.sibling();
  const Strided<T> tips[] = {
      L.tip(), Strided<T>::column_major(arrays.allocate<T>("Lamina::bta::tip", L.arrow * L.arrow), L.arrow, L.arrow)};
  auto* sums = arrays.allocate<RunningSum<T>>("Lamina::bta::sums", 3);  // each side, then middle and tip
  fill_zero(exec, sums, 3);
  scatter_tip(exec, entries, L);
  zero_elements(exec, tips[1]);

  Scratch scratch = scratch_of(exec);
  const DenseKernels<Exec, T> caller{exec, scratch};
  const auto factor = [&](const DenseKernels<Exec, T>& dense, const Strided<T>& panel, Index block,
                          RunningSum<T>* sum) {
    dense.factor(panel);
    for_each_team("Lamina::log_determinant", dense.exec, 1, 0, AddToRunningSum<T>{panel, static_cast<int>(block), sum});
  };
  const auto prepare = [&](const DenseKernels<Exec, T>& dense, Index block) {
    scatter_panels(dense.exec, entries, L, block, slot(block), 1);
  };
  eliminate_from_both_ends(
      caller, L, prepare,
      [&](const DenseKernels<Exec, T>& dense, int side, Index block) {
        factor(dense, L.panel(slot(block)), block, sums + (block == L.middle() ? 2 : side));
        dense.herk(-1, L.panel(slot(block)).arrow().as_const(), 1, tips[side]);
      },
      [&](const DenseKernels<Exec, T>& dense, Index block) {
        update_next(dense, L.panel(slot(block)), L.panel(slot(L.next(block))));
      });
  const Coefficient<T> one{convert<T>(1)};
  TallSkinnyKernels<Exec, T>::axpby(exec, {{one}, tips[1].as_const(), {one}, tips[0].as_const()}, tips[0]);
  factor(caller, tips[0], L.count, sums + 2);

  LogSum<T> total = 0;
  for (int part = 0; part < 3; ++part) {
    const RunningSum<T> sum = read_back(exec, sums + part);
    window.require_success("log_determinant", sum.info);
    total += sum.sum;
  }
  return static_cast<R>(total);
}

template <class Exec, class T>
void BtaSteps<Exec, T>::solve(const Exec& exec, const Storage& L, bool with_factor, const Strided<const T>& b,
                              const Strided<T>& x) {
  Scratch scratch = scratch_of(exec);
  const auto work = blas_supports(x) ? x : scratch_matrix<T>(scratch, x.rows, x.cols);
  if (!same_elements(b, work)) copy_elements(exec, b, work);
  const DenseKernels<Exec, T> caller{exec, scratch};
  if (with_factor) solve_forwards(caller, L.blocks, {L.blocks, work});
  solve_backwards(caller, L.blocks, {L.blocks, work});
  if (work.data != x.data) copy_elements(exec, work.as_const(), x);
}

template <class Exec, class T>
void BtaSteps<Exec, T>::invert(const Exec& exec, const Storage& L, const Storage& S) {
  L.require("selected_inverse", Content::factor);
  S.require_shape("selected_inverse", "S", L.shape);
  Scratch scratch = scratch_of(exec);
  S.invalidate();
  invert_blocks(DenseKernels<Exec, T>{exec, scratch}, L.blocks, S.blocks);
  S.mark_valid();
}

template <class Exec, class T>
Real<T> BtaSteps<Exec, T>::reciprocal_condition(const Exec& exec, const Storage& L) {
  L.require("reciprocal_condition", Content::factor);
  if (L.blocks.rows() == 0) return 1;
  Scratch scratch = scratch_of(exec);
  const DenseKernels<Exec, T> caller{exec, scratch};
  const BlockVector<T> x{L.blocks, scratch_matrix<T>(scratch, L.blocks.rows(), 1)};
  const R norm = estimate_one_norm(exec, x.x, [&] { multiply_by_factors(caller, L.blocks, x); });
  const R norm_of_inverse = estimate_one_norm(exec, x.x, [&] {
    solve_forwards(caller, L.blocks, x);
    solve_backwards(caller, L.blocks, x);
  });
  const R condition = norm * norm_of_inverse;
  return is_finite(condition) && condition > 0 ? smaller<R>(1, 1 / condition) : 0;
}

LAMINA_INSTANTIATE(extern template struct BtaSteps);

}  // namespace Lamina::Impl
