// The sums of a run of lanes on a CPU, where one thread has them all. It reads the values in the order in which they
// lie, and each lane still adds its entries in order.
#pragma once

#include "formats/impl/Lamina_Formats.hpp"
#include "kernels/spmv/impl/Lamina_LaneSums.hpp"

namespace Lamina::Impl {

template <class Value, class V, int N>
LAMINA_INLINE void add_entry(RegisterArray<V, N>& sums, const Value& a, const RegisterArray<V, N>& x) {
  for (int j = 0; j < N; ++j) multiply_add(sums.of[j], a, x.of[j]);
}

template <class Lane, class Values, class Gather, class Sums>
LAMINA_INLINE void sum_lane(const Lane& lane, Values values, const Gather& gather, Sums& sums) {
  if (lane.row < 0) return;
  Sums own = sums;
  lane.with_cursor(values, [&](auto cursor) {
    for (Index k = 0; k < cursor.steps; ++k) {
      add_entry(own, cursor.template value<PlainLoads>(k), gather(cursor.column(cursor.template index<PlainLoads>(k))));
    }
  });
  sums = own;
}

// Each adds to sums[0 .. count).
template <class Layout, class Values, class Gather, class Sums>
LAMINA_INLINE void sum_lanes(const Layout& layout, Values values, const Gather& gather, Index first, int count,
                             Sums* sums) {
  for (int i = 0; i < count; ++i) sum_lane(layout.lane(first + i), values, gather, sums[i]);
}

template <class Values, class Gather, class Sums>
LAMINA_INLINE void sum_lanes(const DiaLayout& layout, Values values, const Gather& gather, Index first, int count,
                             Sums* sums) {
  for (Index d = 0; d < layout.diagonals; ++d) {
    const Index offset = layout.offsets[d];
    const Index end = smaller(smaller(first + count, layout.rows), layout.cols - offset);
    for (Index row = larger(first, -offset); row < end; ++row) {
      add_entry(sums[row - first], layout.value(values, row, row + offset, d), gather(row + offset));
    }
  }
}

template <class Distance, class Values, class Gather, class Sums>
LAMINA_INLINE void sum_slice(const PackedLayout& layout, const PackedSlice slice, Values values, const Gather& gather,
                             Sums* sums) {
  const Distance* distances = layout.indices_of<Distance>(slice);
  std::uint32_t columns[lanes_per_slice];
  int groups[lanes_per_slice];
  int last_group = -1;
  for (int lane = 0; lane < lanes_per_slice; ++lane) {
    columns[lane] = slice.base + (slice.has(PackedSlice::counts_up) ? lane : distances[lane]);
    groups[lane] = last_group += static_cast<int>((slice.leaders >> lane) & 1U);
    add_entry(sums[lane], values.load(lane), gather(columns[lane]));
  }
  distances += slice.first_columns();
  for (int k = 1; k < slice.width; ++k, distances += last_group + 1) {
    values = values.from(lanes_per_slice);
    for (int lane = 0; lane < lanes_per_slice; ++lane)
      add_entry(sums[lane], values.load(lane), gather(columns[lane] += distances[groups[lane]]));
  }
}

template <class Values, class Gather, class Sums>
LAMINA_INLINE void sum_lanes(const PackedLayout& layout, Values values, const Gather& gather, Index first, int count,
                             Sums* sums) {
  for (Index lane = first; lane < smaller(first + count, layout.lanes());
       lane += lanes_per_slice, sums += lanes_per_slice) {
    const PackedSlice& slice = layout.slices[lane / lanes_per_slice];
    if (slice.width == 0) continue;
    if (slice.has(PackedSlice::is_paged)) {
      for (int i = 0; i < lanes_per_slice; ++i) sum_lane(layout.lane(lane + i), values, gather, sums[i]);
      continue;
    }
    const Values own = values.from(Index{slice.first_step} * lanes_per_slice);
    if (slice.has(PackedSlice::wide_indices)) {
      sum_slice<std::uint32_t>(layout, slice, own, gather, sums);
    } else {
      sum_slice<std::uint16_t>(layout, slice, own, gather, sums);
    }
  }
}

}  // namespace Lamina::Impl
