// The layouts with plain 32-bit columns. To these kernels, CSR is SELL with slices of one row.
#pragma once

#include "kernels/spmv/impl/simd/Lamina_SimdSums.hpp"

namespace Lamina::Impl::Simd {

inline constexpr int few_lanes = 8;

// The slots [first, last) of a slice under 32 rows high. There must be room for few_lanes sums.
template <int Bytes, class Layout, class Values, class V>
LAMINA_INLINE bool sum_low_slice(const Operands<Layout, Values, V>& A, Span slots, int height, const V* x, V* sums) {
  const auto* columns = static_cast<const std::uint32_t*>(A.layout.columns.data);
  const int lanes = larger(height, few_lanes);
  const Index steps = (slots.last - slots.first) >> __builtin_ctz(lanes);
  bool suspect = false;
  for (Index lane = 0, slot = slots.first; lane < lanes; lane += few_lanes, slot += few_lanes)
    suspect |= sum_gathered<Bytes, few_lanes>(A.values.data + slot, columns + slot, steps, lanes, x, Prefetch::none,
                                              sums + lane);
  fold_lanes<few_lanes>(sums, height);
  for (Index slot = slots.first + steps * lanes; slot < slots.last; ++slot)
    multiply_add(sums[slot & (height - 1)], A.values.data[slot], x[columns[slot]]);
  return suspect;
}

template <int Bytes, class Values, class V>
LAMINA_INLINE void multiply_span(const Operands<SellLayout, Values, V>& A, Span span, Output<V>& output) {
  const SellLayout& layout = A.layout;
  const auto* columns = static_cast<const std::uint32_t*>(layout.columns.data);
  const int height = layout.height();
  const Index end = smaller(span.last * height, layout.rows);
  alignas(64) V sums[lanes_per_slice + few_lanes];
  for (Index first = span.first * height; first < end; first += lanes_per_slice) {
    const auto count = static_cast<int>(smaller<Index>(lanes_per_slice, end - first));
    for (Index vector = 0; vector < A.x.cols; ++vector) {
      const Index* starts = layout.starts + (first >> layout.height_shift);
      bool suspect = false;
      if (height >= lanes_per_slice) {
        const Index slot = starts[0] + (first & (height - 1));
        const Index steps = (starts[1] - starts[0]) >> layout.height_shift;
        suspect = sum_gathered<Bytes, lanes_per_slice>(A.values.data + slot, columns + slot, steps, height,
                                                       A.vector(vector), A.prefetch, sums);
      } else {
        for (int r = 0; r < count; r += height, ++starts)
          suspect |= sum_low_slice<Bytes>(A, {starts[0], starts[1]}, height, A.vector(vector), sums + r);
      }
      if (suspect) repair_lanes(A, vector, first, count, sums);
      using Sorted = Rows<std::int32_t>;
      output.template finish<Bytes>(
          sums, layout.order ? Sorted{0, layout.order.narrow() + first, count} : Sorted{first, nullptr, count}, vector);
    }
  }
}

template <int Bytes, class Values, class V>
LAMINA_INLINE void multiply_span(const Operands<CsrLayout, Values, V>& A, Span span, Output<V>& output) {
  const auto* columns = static_cast<const std::uint32_t*>(A.layout.columns.data);
  alignas(64) V sums[lanes_per_slice + few_lanes];
  for (Index first = span.first; first < span.last; first += lanes_per_slice) {
    const auto count = static_cast<int>(smaller<Index>(lanes_per_slice, span.last - first));
    for (Index vector = 0; vector < A.x.cols; ++vector) {
      const V* x = A.vector(vector);
      V total{};
      Index entry = A.layout.row_map[first];
      for (int r = 0; r < count; ++r) {
        const Index end = A.layout.row_map[first + r + 1];
        V sum{};
        if (end - entry >= 2 * few_lanes) {
          const Index whole = entry + (end - entry) / few_lanes * few_lanes;
          sum_low_slice<Bytes>(A, {entry, whole}, 1, x, sums + r);
          sum = sums[r];
          entry = whole;
        }
        LAMINA_KEEP_LOOP
        for (; entry < end; ++entry) sum += times(A.values.data[entry], x[columns[entry]]);
        total += sums[r] = sum;
      }
      if (!is_finite(total)) repair_lanes(A, vector, first, count, sums);
      output.template finish<Bytes>(sums, Rows<std::uint16_t>{first, nullptr, count}, vector);
    }
  }
}

}  // namespace Lamina::Impl::Simd
