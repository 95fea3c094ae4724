// Implements Lamina_Updates.hpp on raw pointers and strides, so that one instantiation serves all View types.
#pragma once

#include "kernels/multivector/impl/Lamina_RandomValues.hpp"
#include "kernels/multivector/impl/Lamina_VectorArguments.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
struct UpdateSteps {
  static void mult(const Exec& exec, const Coefficient<T>& alpha, const Strided<const T>& V,
                   const StagedOperand<const T>& q, const Coefficient<T>& beta, const Strided<T>& w);
  static void mult_in_place(const Exec& exec, Op op, const Strided<T>& V, const StagedOperand<const T>& Q);
  static void axpby(const Exec& exec, const ColumnFactors<T>& alpha, const Strided<const T>& V,
                    const ColumnFactors<T>& beta, const Strided<T>& W);
  static void copy(const Exec& exec, const Strided<const T>& V, const Strided<T>& W);
  static void set_random(const Exec& exec, Distribution kind, const Strided<T>& V, std::uint64_t seed,
                         const Ranks* ranks);
};

template <class Exec, class T>
void UpdateSteps<Exec, T>::mult(const Exec& exec, const Coefficient<T>& alpha, const Strided<const T>& V,
                                const StagedOperand<const T>& q, const Coefficient<T>& beta, const Strided<T>& w) {
  Checks checks("mult");
  checks.input("V", V).input("q", q).shape(V.cols, q.cols, "a row for each column of V");
  checks.output("w", w).shape(V.rows, q.cols, "the rows of V and the columns of q");
  Scratch scratch = scratch_of(exec);
  TallSkinnyKernels<Exec, T>::combine(exec, scratch, {alpha, V, stage_in(exec, scratch, q), beta, w});
}

template <class Exec, class T>
void UpdateSteps<Exec, T>::mult_in_place(const Exec& exec, Op op, const Strided<T>& V,
                                         const StagedOperand<const T>& Q) {
  check_op("mult_in_place", op);
  Checks("mult_in_place").output("V", V).input("Q", Q);
  const auto applied = [&](const Strided<const T>& given) { return op == Op::none ? given : given.transposed(); };
  const Index cols = applied(Q).cols;
  if (applied(Q).rows != V.cols || cols > V.cols) {
    fail("mult_in_place", op == Op::none ? "Q is " : "the transpose of Q is ", applied(Q).rows, " x ", cols,
         ", but needs ", V.cols, " rows and at most as many columns, as V has ", V.cols, " columns");
  }
  Scratch scratch = scratch_of(exec);
  const auto factors = applied(stage_in(exec, scratch, Q));
  TallSkinnyKernels<Exec, T>::combine(
      exec, scratch, {{convert<T>(1)}, V.as_const(), factors, {}, V.columns(0, cols), op == Op::adjoint});
}

template <class Exec, class T>
void UpdateSteps<Exec, T>::axpby(const Exec& exec, const ColumnFactors<T>& alpha, const Strided<const T>& V,
                                 const ColumnFactors<T>& beta, const Strided<T>& W) {
  Scratch scratch = scratch_of(exec);
  const auto on_device = [&](const ColumnFactors<T>& given) -> ColumnCoefficient<T> {
    if (given.real_list.size() > 0) {
      const auto list = stage_in(exec, scratch, given.real_list);
      return {{T{}, list.data}, list.row_stride};
    }
    if (given.list.size() == 0) return {given.single};
    const auto list = stage_in(exec, scratch, given.list);
    return {{T{}, reinterpret_cast<const Real<T>*>(list.data), is_complex<T>},
            list.row_stride * (is_complex<T> ? 2 : 1)};
  };
  TallSkinnyKernels<Exec, T>::axpby(exec, {on_device(alpha), V, on_device(beta), W.as_const()}, W);
}

template <class Exec, class T>
void UpdateSteps<Exec, T>::copy(const Exec& exec, const Strided<const T>& V, const Strided<T>& W) {
  Checks("copy").input("V", V).output("W", W).shape(V.rows, V.cols, "like V");
  copy_elements(exec, V, W);
}

template <class Exec, class T>
void UpdateSteps<Exec, T>::set_random(const Exec& exec, Distribution kind, const Strided<T>& V, std::uint64_t seed,
                                      const Ranks* ranks) {
  const char* const operation = kind == Distribution::normal ? "set_normal" : "set_random";
  const CollectiveCall call(ranks);
  Checks(operation).output("V", V);
  const Index first_row = ranks == nullptr ? 0 : ranks->sum_before(operation, V.rows);
  if (kind == Distribution::normal)
    return assign("Lamina::set_normal", exec, V, RandomValue<T, Distribution::normal>{seed, first_row});
  assign("Lamina::set_random", exec, V, RandomValue<T, Distribution::uniform>{seed, first_row});
}

LAMINA_INSTANTIATE(extern template struct UpdateSteps);

template <Distribution Kind, class Exec, class Vectors>
void fill_randomly(const Exec& exec, const Vectors& V, std::uint64_t seed) {
  using T = KernelValue<Vectors>;
  const Ranks* ranks = nullptr;
  if constexpr (is_multivector<Vectors>) ranks = V.impl_basis().ranks;
  UpdateSteps<Exec, T>::set_random(exec, Kind, vectors_output<Exec, T>(V), seed, ranks);
}

}  // namespace Lamina::Impl
