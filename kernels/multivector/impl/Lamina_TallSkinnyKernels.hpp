// Chooses a tuned or a portable kernel for each product of tall and skinny matrices: many rows, and few columns.
#pragma once

#include "kernels/multivector/impl/Lamina_ColumnSums.hpp"
#include "kernels/multivector/impl/Lamina_TallSkinnyOnHost.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "kernels/multivector/impl/Lamina_TallSkinnyOnCuda.hpp"
#endif

namespace Lamina::Impl {

// The building blocks of the multivector operations, whose callers have checked the operands. They compile separately.
template <class Exec, class T>
struct TallSkinnyKernels {
  static void gram(const Exec& exec, const Scratch& scratch, const Gram<T>& g);
  static void combine(const Exec& exec, const Scratch& scratch, const Combination<T>& c);
  static void axpby(const Exec& exec, const AxpbyValue<T>& value, const Strided<T>& W);
  static void squares(const Exec& exec, const Scratch& scratch, const Strided<const T>& V,
                      const Strided<const T>& weighted, Squares<Real<T>>* of_columns);
};

template <class Exec, class T>
void TallSkinnyKernels<Exec, T>::gram(const Exec& exec, const Scratch& scratch, const Gram<T>& g) {
  if (g.H.size() == 0 || (g.V.rows > 0 && try_tuned(exec, scratch, g))) return;
  g.W.cols == 1 ? portable_gram<1>(exec, scratch, g) : portable_gram<4>(exec, scratch, g);
}

template <class Exec, class T>
void TallSkinnyKernels<Exec, T>::combine(const Exec& exec, const Scratch& scratch, const Combination<T>& c) {
  if (c.W.size() == 0) return;
  if (c.V.cols == 0 || (c.alpha.parts == nullptr && is_zero(c.alpha.value))) {
    return axpby(exec, {{}, {}, {c.beta}, c.W.as_const()}, c.W);
  }
  if (!try_tuned(exec, scratch, c)) portable_combine(exec, scratch, c);
}

template <class Exec, class T>
void TallSkinnyKernels<Exec, T>::axpby(const Exec& exec, const AxpbyValue<T>& value, const Strided<T>& W) {
  assign("Lamina::axpby", exec, W, value);
}

template <class Exec, class T>
void TallSkinnyKernels<Exec, T>::squares(const Exec& exec, const Scratch& scratch, const Strided<const T>& V,
                                         const Strided<const T>& weighted, Squares<Real<T>>* of_columns) {
  sum_rows("Lamina::norm::squares", exec, scratch, V.rows, V.cols, SquareTerms<T>{{{}, V, weighted}, of_columns});
}

LAMINA_INSTANTIATE(extern template struct TallSkinnyKernels);

}  // namespace Lamina::Impl
