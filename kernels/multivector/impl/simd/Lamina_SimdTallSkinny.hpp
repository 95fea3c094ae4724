// One thread's share of the tall and skinny products on a CPU. Columns must be contiguous. Nothing in this folder
// includes Kokkos.
#pragma once

#include "kernels/multivector/impl/Lamina_TallSkinnyOperands.hpp"

namespace Lamina::Impl::Simd {

// H += V^H W, for a contiguous column-major H.
template <class T>
void add_gram(const Strided<const T>& V, const Strided<const T>& W, T* H);

// The real part of v^H w, for single columns.
template <class T>
Squares<Real<T>> squares(const Strided<const T>& v, const Strided<const T>& w);

// The number of rows that `combine` works on at a time, so that their sums stay in the L1 or L2 cache.
template <class T>
Index combine_rows(Index cols) {
  using Tuning = CpuTuning::Combine;
  const Index units = smaller(Tuning::most_column_bytes, Tuning::sum_bytes / cols) / Tuning::least_column_bytes;
  return larger<Index>(1, units) * static_cast<Index>(Tuning::least_column_bytes / sizeof(T));
}

// `sums` is a work array of combine_rows rows, with as many columns as W.
template <class T>
void combine(const Combination<T>& combination, T* sums);

}  // namespace Lamina::Impl::Simd
