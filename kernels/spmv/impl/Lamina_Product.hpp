// The operands, the inner loop and the epilogue of every product kernel. No Kokkos header is included.
#pragma once

#include "core/impl/Lamina_Coefficient.hpp"
#include "core/impl/Lamina_Scratch.hpp"
#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

// z = beta y + alpha A x, and *dot = x^H z if there is a dot (then with one vector only).
template <class V>
struct Product {
  Coefficient<V> alpha;
  Coefficient<V> beta;
  Strided<const V> x;
  Strided<const V> y;
  Strided<V> z;
  V* dot = nullptr;

  V* parts = nullptr;  // of split rows, vector after vector
  Index part_count = 0;
  V* dot_terms = nullptr;  // one for each block of threads, then one for each split row
  Index blocks = 0;

  LAMINA_INLINE Index vectors() const { return z.cols; }
  LAMINA_INLINE bool multiplies() const { return !is_zero(alpha.get()); }

  LAMINA_INLINE V result(Index row, Index vector, const V& sum) const {
    const V own = scaled(alpha.get(), sum);
    const V keep = beta.get();
    return is_zero(keep) ? own : own + scaled(keep, y(row, vector));
  }

  // Returns the row's term of the dot product.
  LAMINA_INLINE V finish(Index row, Index vector, const V& sum) const {
    const V value = result(row, vector, sum);
    z(row, vector) = value;
    return dot == nullptr ? V{} : conjugate(x(row)) * value;
  }

  LAMINA_INLINE void keep_part(Index part, Index vector, const V& sum) const {
    parts[vector * part_count + part] = sum;
  }

  // Takes the sum over the lanes that share a row.
  LAMINA_INLINE V store_row(const LanePlace& place, Index vector, const V& sum) const {
    if (place.row < 0 || !place.leads) return {};
    if (place.part < 0) return finish(place.row, vector, sum);
    keep_part(place.part, vector, sum);
    return {};
  }

  Product columns(Index first, Index count) const {
    Product window = *this;
    window.x = x.columns(first, count);
    window.y = y.columns(first, count);
    window.z = z.columns(first, count);
    return window;
  }

  void reserve(Scratch& scratch, Index block_count, const Splits& splits) {
    blocks = block_count;
    part_count = splits.parts;
    parts = scratch.get<V>(splits.parts * vectors());
    if (dot != nullptr) dot_terms = scratch.get<V>(blocks + splits.count);
  }
};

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
