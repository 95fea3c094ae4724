// The inner loop of a product on a GPU: one thread adds up the entries of one lane.
#pragma once

#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

// What a lane holds for N vectors.
template <class V, int N>
struct RegisterArray {
  V of[N];
};

// Reads up to N vectors of any layout.
template <class V, int N, class Loads = PlainLoads>
struct StridedGather {
  const V* x;
  Index row_stride;
  Index col_stride;
  int count;

  static LAMINA_INLINE StridedGather from(const Strided<const V>& x, Index first) {
    return {x.data + first * x.col_stride, x.row_stride, x.col_stride,
            static_cast<int>(smaller<Index>(N, x.cols - first))};
  }

  LAMINA_INLINE RegisterArray<V, N> operator()(Index column) const {
    RegisterArray<V, N> result{};
    LAMINA_UNROLL
    for (int j = 0; j < N; ++j) {
      if (j == 0 || j < count) result.of[j] = Loads::vector(x + column * row_stride + j * col_stride);
    }
    return result;
  }
};

// Adds a lane's entries to `sums`, in order. The loads of `Batch` steps are in flight together, at the end of a lane
// too. The indices are loaded a batch ahead, so that a batch waits for memory once and not twice.
template <int Batch, class Loads, class Cursor, class Gather, class V, int N>
LAMINA_INLINE void accumulate(Cursor cursor, const Gather& gather, RegisterArray<V, N>& sums) {
  using Count = decltype(cursor.steps);
  decltype(cursor.template index<Loads>(0)) index[Batch] = {};
  const auto load_indices = [&](Count k) {
    LAMINA_UNROLL
    for (int b = 0; b < Batch; ++b) {
      if (k + b < cursor.steps) index[b] = cursor.template index<Loads>(k + b);
    }
  };
  load_indices(0);
  LAMINA_NO_UNROLL
  for (Count k = 0; k < cursor.steps; k += Batch) {
    decltype(cursor.template value<Loads>(0)) a[Batch] = {};
    LAMINA_UNROLL
    for (int b = 0; b < Batch; ++b) {
      if (k + b < cursor.steps) a[b] = cursor.template value<Loads>(k + b);
    }
    RegisterArray<V, N> x[Batch] = {};
    LAMINA_UNROLL
    for (int b = 0; b < Batch; ++b) {
      if (b == 0 || k + b < cursor.steps) x[b] = gather(cursor.column(index[b]));
    }
    load_indices(k + Batch);
    LAMINA_UNROLL
    for (int b = 0; b < Batch; ++b) {
      LAMINA_UNROLL
      for (int j = 0; j < N; ++j) multiply_add(sums.of[j], a[b], x[b].of[j]);
    }
  }
}

}  // namespace Lamina::Impl
