// SELL times vectors.
#pragma once

#include "kernels/spmv/impl/simd/Lamina_SimdRowMajor.hpp"

namespace Lamina::Impl::Simd {

inline constexpr int few_lanes = 8;

// The slots [first, last) of a slice under 32 rows high. There must be room for few_lanes sums.
template <int Bytes, class Value, class V>
LAMINA_INLINE bool sum_low_slice(const PlainSlots<Value>& A, Span slots, int height, const V* x, V* sums) {
  const int lanes = larger(height, few_lanes);
  const Index steps = (slots.last - slots.first) >> __builtin_ctz(lanes);
  bool suspect = false;
  for (Index lane = 0, slot = slots.first; lane < lanes; lane += few_lanes, slot += few_lanes) {
    suspect |= sum_gathered<Bytes, few_lanes>(A.values + slot, A.columns + slot, steps, lanes, x,
                                              A.prefetches_before(slots.last), sums + lane);
  }
  fold_lanes<few_lanes>(sums, height);
  for (Index slot = slots.first + steps * lanes; slot < slots.last; ++slot)
    multiply_add(sums[slot & (height - 1)], A.values[slot], x[A.columns[slot]]);
  return suspect;
}

// The rows at up to 32 sorted positions.
inline Rows<std::int32_t> rows_at(const SellLayout& layout, Index first, int count) {
  if (layout.order) return {0, layout.order.narrow() + first, count};
  return {first, nullptr, count};
}

template <class Values, class V>
auto plain_slots(const Operands<SellLayout, Values, V>& A, Span slices) {
  return plain_slots(A, A.layout.slots(), {A.layout.starts[slices.first], A.layout.starts[slices.last]});
}

template <int Bytes, class Values, class V>
LAMINA_INLINE void multiply_span(const Operands<SellLayout, Values, V>& A, Span span, Output<V>& output) {
  const SellLayout& layout = A.layout;
  const auto slots = plain_slots(A, span);
  const int height = layout.height();
  const Index end = smaller(span.last * height, layout.rows);
  alignas(64) V sums[lanes_per_slice + few_lanes];
  for (Index first = span.first * height; first < end; first += lanes_per_slice) {
    const int count = lanes_between(first, end);
    for (Index vector = 0; vector < A.x.cols; ++vector) {
      const Index* starts = layout.starts + (first >> layout.height_shift);
      const V* x = A.vector(vector);
      bool suspect = false;
      if (height >= lanes_per_slice) {
        const Index slot = starts[0] + (first & (height - 1));
        const Index steps = (starts[1] - starts[0]) >> layout.height_shift;
        suspect = sum_gathered<Bytes, lanes_per_slice>(slots.values + slot, slots.columns + slot, steps, height, x,
                                                       slots.prefetches_before(starts[1]), sums);
      } else if (height == 1) {
        sum_rows(slots, RowStarts(Indices::of(starts), 0, count), x, sums);
      } else {
        for (int r = 0; r < count; r += height, ++starts)
          suspect |= sum_low_slice<Bytes>(slots, {starts[0], starts[1]}, height, x, sums + r);
      }
      if (suspect) repair_lanes(A, vector, first, count, sums);
      output.template finish<Bytes>(sums, rows_at(layout, first, count), vector);
    }
  }
}

template <int Count, class Values, class V>
void multiply_span(const Operands<SellLayout, Values, V>& A, Span span, RowMajorSums<Count, V>& sums) {
  const SellLayout& layout = A.layout;
  const auto slots = plain_slots(A, span);
  const int height = layout.height();
  const Index end = smaller(span.last * height, layout.rows);
  for (Index first = span.first * height; first < end; first += lanes_per_slice) {
    const int count = lanes_between(first, end);
    sums.for_each_block([&] {
      const Index* starts = layout.starts + (first >> layout.height_shift);
      if (height == 1) {
        sums.sum_rows(slots, RowStarts(Indices::of(starts), 0, count));
      } else {
        for (int r = 0; r < count; r += height, ++starts) {
          const Index slot = starts[0] + (first & (height - 1));
          const Index steps = (starts[1] - starts[0]) >> layout.height_shift;
          sums.sum_lanes(GatheredLanes<typename Values::Value>{slots.values + slot, slots.columns + slot, steps, height,
                                                               slots.prefetches_before(starts[1])},
                         {r, r + smaller(height, lanes_per_slice)});
        }
        sums.repair(A, first, count);
      }
      sums.finish(rows_at(layout, first, count));
    });
  }
}

}  // namespace Lamina::Impl::Simd
