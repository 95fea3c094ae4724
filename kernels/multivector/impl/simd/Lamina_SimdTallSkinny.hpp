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

// The rows that combine takes at a time: its sums for them stay in the first- or second-level cache.
template <class T>
Index combine_rows(Index cols) {
  using Tuning = CpuTuning::Combine;
  const Index units = smaller(Tuning::most_column_bytes, Tuning::sum_bytes / cols) / Tuning::least_column_bytes;
  return larger<Index>(1, units) * static_cast<Index>(Tuning::least_column_bytes / sizeof(T));
}

// `sums` has room for combine_rows rows of W.
template <class T>
void combine(const Combination<T>& combination, T* sums);

}  // namespace Lamina::Impl::Simd
