// What the SIMD kernels of all layouts share. Each layout has a multiply_span, which takes 32 rows at a time, and all
// vectors while those rows are in the cache. The sum_ functions do not mask padding, which turns an Inf in x into NaN;
// they return whether a sum is suspect, and repair_lanes then computes it again.
#pragma once

#include "formats/impl/Lamina_HostShares.hpp"
#include "kernels/spmv/impl/Lamina_HostSums.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdOutput.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdTile.hpp"

namespace Lamina::Impl::Simd {

template <class Layout, class Values, class V>
struct Operands {
  Layout layout;
  Values values;
  Strided<const V> x;
  Prefetch prefetch;
  bool x_is_large;       // it does not stay in a core's own caches
  SplitRow* split_rows;  // for CSR in several shares: where each says which row it splits

  // Whether the values are too large for the caches.
  LAMINA_INLINE bool streams() const { return prefetch != Prefetch::none; }
  LAMINA_INLINE const V* vector(Index number) const { return x.data + number * x.col_stride; }
};

template <int Count, int Locality = 3, class T>
LAMINA_INLINE void prefetch(const T* items, int bytes_ahead) {
  LAMINA_UNROLL_TILE
  for (std::size_t line = 0; line < Count * sizeof(T); line += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(items) + bytes_ahead + line, 0, Locality);
}

using Ahead = CpuTuning::Prefetch;

// For the next Count slots of an array that is read once.
template <int Count, class T>
LAMINA_INLINE void prefetch_slots(Prefetch how, const T* slots) {
  if (how == Prefetch::into_caches) prefetch<Count, 2>(slots, Ahead::value_bytes);
  if (how == Prefetch::past_caches) prefetch<Count, 0>(slots, Ahead::value_bytes);
}

// The same in a loop of few instructions, where a prefetch that is not needed costs less than the test for it.
template <class T>
LAMINA_INLINE void prefetch_always(const T* slots) {
  prefetch<1, 2>(slots, Ahead::value_bytes);
}

// For the elements, or rows, of x that the next Count columns name.
template <int Count, class V>
LAMINA_INLINE void prefetch_gathered(const V* x, const std::uint32_t* columns, Index x_stride = 1) {
  LAMINA_UNROLL_TILE
  for (int i = 0; i < Count; ++i) __builtin_prefetch(x + columns[i] * x_stride);
}

// What a loop over slots with columns of their own fetches ahead.
struct GatherPrefetches {
  Prefetch values;
  Prefetch columns = Prefetch::none;
  bool x = false;  // for this, Ahead::gathered_slots columns must follow the last
};

// The arrays of CSR and SELL, as one thread reads them.
template <class Value>
struct PlainSlots {
  const Value* values;
  const std::uint32_t* columns;
  Index count;
  Prefetch prefetch;
  bool fetches_x;

  LAMINA_INLINE GatherPrefetches prefetches_before(Index end) const {
    return {prefetch, prefetch, fetches_x && end + Ahead::gathered_slots <= count};
  }
};

// `own` are the slots that the thread multiplies, of `count` in all.
template <class Layout, class Values, class V>
PlainSlots<typename Values::Value> plain_slots(const Operands<Layout, Values, V>& A, Index count, Span own) {
  const auto* columns = static_cast<const std::uint32_t*>(A.layout.columns.data);
  return {A.values.data, columns, count, A.prefetch, A.x_is_large && looks_scattered(columns, own)};
}

LAMINA_INLINE int lanes_between(Index first, Index end) {
  return static_cast<int>(smaller<Index>(lanes_per_slice, end - first));
}

// Sums again, with padding masked, those lanes that came out as NaN.
template <class Layout, class Values, class V>
__attribute__((noinline, cold)) void repair_lanes(const Operands<Layout, Values, V>& A, Index vector, Index first,
                                                  int count, V* sums) {
  for (int i = 0; i < count; ++i) {
    if (is_finite(sums[i])) continue;
    RegisterArray<V, 1> own{};
    sum_lane(A.layout.lane(first + i), A.values, StridedGather<V, 1>::from(A.x, vector), own);
    sums[i] = own.of[0];
  }
}

// Steps lie `stride` slots apart.
template <int Bytes, int Lanes, class Value, class Column, class V>
LAMINA_INLINE bool sum_gathered(const Value* values, const Column* columns, Index steps, Index stride, const V* x,
                                GatherPrefetches prefetches, V* sums) {
  // Real numbers are slower to put together in a wider register.
  using Own = Tile<Value, V, is_complex<V> ? Bytes : smaller(Bytes, 32), Lanes>;
  bool suspect = false;
  LAMINA_KEEP_LOOP
  for (int lane = 0; lane < Lanes; lane += Own::lanes) {
    Own tile;
    for (Index slot = lane; slot < steps * stride; slot += stride) {
      prefetch_slots<Own::lanes>(prefetches.values, values + slot);
      prefetch_slots<Own::lanes>(prefetches.columns, columns + slot);
      if constexpr (sizeof(Column) == 4) {
        if (prefetches.x) prefetch_gathered<Own::lanes>(x, columns + slot + Ahead::gathered_slots);
      }
      tile.add_gathered(values + slot, x, columns + slot);
    }
    suspect |= tile.store(sums + lane);
  }
  return suspect;
}

}  // namespace Lamina::Impl::Simd
