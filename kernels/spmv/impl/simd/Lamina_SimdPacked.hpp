#pragma once

#include "kernels/spmv/impl/simd/Lamina_SimdColumns.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdRowMajor.hpp"

namespace Lamina::Impl::Simd {

inline constexpr int headers_ahead = Ahead::slices * sizeof(PackedSlice);

// In a banded matrix, the last column of each row touches a part of x that is not in the cache yet, in an order that
// the hardware cannot foresee. This follows that edge of the band, and gives the columns to prefetch.
class BandEdge {
 public:
  LAMINA_INLINE Span advance(Index last_column) {
    const Index goal = last_column + columns_ahead;
    if (goal > fetched_ + 2 * columns_ahead || goal < fetched_ - 2 * columns_ahead) fetched_ = goal;  // another edge
    const Index first = fetched_;
    if (goal > first) fetched_ = smaller<Index>(goal, first + most_at_once);
    return {first, fetched_};
  }

 private:
  static constexpr Index columns_ahead = Ahead::band_columns;
  static constexpr Index most_at_once = Index{2} * lanes_per_slice;

  Index fetched_ = 0;
};

template <int Bytes, class Values, class V>
LAMINA_INLINE bool sum_runs(const Operands<PackedLayout, Values, V>& A, const PackedSlice& slice, const V* x, V* sums) {
  using Own = Tile<typename Values::Value, V, Bytes, lanes_per_slice>;
  const auto* wide = A.layout.template indices_of<std::uint32_t>(slice);
  const auto* narrow = A.layout.template indices_of<std::uint16_t>(slice);
  bool suspect = false;
  LAMINA_KEEP_LOOP
  for (int lane = 0; lane < lanes_per_slice; lane += Own::lanes) {
    Own tile;
    const auto* values = A.values.data + Index{slice.first_step} * lanes_per_slice + lane;
    const V* run = x + slice.base + lane;
    for (int k = 0; k < slice.width; ++k, values += lanes_per_slice) {
      if (k > 0) run += slice.has(PackedSlice::wide_indices) ? wide[k - 1] : narrow[k - 1];
      prefetch_slots<Own::lanes>(A.prefetch, values);
      tile.add_run(values, run);
    }
    suspect |= tile.store(sums + lane);
  }
  return suspect;
}

// Fetches what later slices need besides their values and distances.
template <class V>
LAMINA_INLINE void prefetch_after(const PackedLayout& layout, const PackedSlice& slice, const Strided<V>& z) {
  prefetch<1>(&slice, headers_ahead);
  prefetch<lanes_per_slice>(layout.order + slice.position, 2 * headers_ahead);
  prefetch<lanes_per_slice>(layout.indices_of<std::uint32_t>(slice), Ahead::index_bytes);
  // The hardware cannot foresee the stores of sorted rows, so each slice fetches a part of the next window.
  if (slice.position + layout.window < layout.rows) prefetch<lanes_per_slice>(&z(slice.position + layout.window), 0);
}

LAMINA_INLINE void decode_columns(const PackedLayout& layout, const PackedSlice& slice, std::uint32_t* columns) {
  if (slice.width == 0) return;
  if (slice.has(PackedSlice::is_paged)) {
    const auto* indices = layout.indices_of<std::uint16_t>(slice);
    const std::uint16_t* pages = layout.pages_of(slice);
    for (int slot = 0, end = slice.width * lanes_per_slice, base = slice.base; slot < end; ++slot)
      columns[slot] = base + PackedSlice::in_pages(pages, indices[slot]);
    return;
  }
  slice.has(PackedSlice::wide_indices) ? decode_columns(slice, layout.indices_of<std::uint32_t>(slice), columns)
                                       : decode_columns(slice, layout.indices_of<std::uint16_t>(slice), columns);
}

LAMINA_INLINE Rows<std::uint16_t> rows_of(const PackedLayout& layout, const PackedSlice& slice) {
  const std::uint16_t* order = slice.has(PackedSlice::rows_in_order) ? nullptr : layout.order + slice.position;
  return {layout.row_base(slice), order, slice.row_count};
}

template <int Bytes, class Values, class V>
LAMINA_INLINE void multiply_span(const Operands<PackedLayout, Values, V>& A, Span span, Output<V>& output) {
  const PackedLayout& layout = A.layout;
  alignas(64) std::uint32_t columns[UINT8_MAX * lanes_per_slice];
  alignas(64) V sums[lanes_per_slice];
  BandEdge edge;
  for (Index number = span.first; number < span.last; ++number) {
    const PackedSlice& slice = layout.slices[number];
    if (A.streams()) prefetch_after(layout, slice, output.z());
    const Index first_slot = Index{slice.first_step} * lanes_per_slice;
    const auto* values = A.values.data + first_slot;
    const bool expanded = slice.has(PackedSlice::is_expanded);
    const bool wide = slice.has(PackedSlice::wide_indices);
    if (!expanded && !slice.is_in_runs()) decode_columns(layout, slice, columns);
    Span next_columns;
    if (A.streams() && !wide && !slice.is_in_runs() && slice.width > 0) {
      const int last = (slice.width - 1) * lanes_per_slice;
      next_columns = edge.advance(expanded ? Index{slice.base} + layout.expanded[first_slot + last] : columns[last]);
    }
    for (Index vector = 0; vector < A.x.cols; ++vector) {
      const V* x = A.vector(vector);
      for (Index column = next_columns.first; column < next_columns.last; column += 64 / sizeof(V))
        __builtin_prefetch(x + column);
      bool suspect = false;
      if (expanded) {
        suspect = sum_gathered<Bytes, lanes_per_slice>(values, layout.expanded + first_slot, slice.width,
                                                       lanes_per_slice, x + slice.base, {A.prefetch, A.prefetch}, sums);
      } else if (slice.is_in_runs()) {
        suspect = sum_runs<Bytes>(A, slice, x, sums);
      } else {
        // Scattered columns miss the cache, and more prefetches than loads can wait for memory at once.
        if (A.x_is_large && wide && slice.groups() > lanes_per_slice / 2) {
          LAMINA_UNROLL_TILE
          for (int slot = 0; slot < slice.width * lanes_per_slice; ++slot) __builtin_prefetch(x + columns[slot]);
        }
        suspect =
            sum_gathered<Bytes, lanes_per_slice>(values, columns, slice.width, lanes_per_slice, x, {A.prefetch}, sums);
      }
      if (suspect) repair_lanes(A, vector, number * lanes_per_slice, lanes_per_slice, sums);
      fold_lanes<lanes_per_slice>(sums, 1 << slice.row_shift);
      if (slice.part >= 0) {
        output.keep_part(slice.part, vector, sums[0]);
        continue;
      }
      output.template finish<Bytes>(sums, rows_of(layout, slice), vector);
    }
  }
}

template <int Count, class Values, class V>
void multiply_span(const Operands<PackedLayout, Values, V>& A, Span span, RowMajorSums<Count, V>& sums) {
  const PackedLayout& layout = A.layout;
  alignas(64) std::uint32_t columns[UINT8_MAX * lanes_per_slice];
  for (Index number = span.first; number < span.last; ++number) {
    const PackedSlice& slice = layout.slices[number];
    if (A.streams()) prefetch_after(layout, slice, sums.z());
    decode_columns(layout, slice, columns);
    const auto rows = rows_of(layout, slice);
    if (A.streams()) sums.prefetch_results(rows);
    if (A.x_is_large && slice.groups() > lanes_per_slice / 4) {
      LAMINA_UNROLL_TILE
      for (int slot = 0; slot < slice.width * lanes_per_slice; ++slot) __builtin_prefetch(&A.x(columns[slot]), 0, 2);
    }
    const GatheredLanes<typename Values::Value> lanes{
        A.values.data + Index{slice.first_step} * lanes_per_slice, columns, slice.width, lanes_per_slice, {A.prefetch}};
    sums.for_each_block([&] {
      sums.sum_lanes(lanes, {0, lanes_per_slice});
      sums.repair(A, number * lanes_per_slice, lanes_per_slice);
      sums.fold(1 << slice.row_shift);
      slice.part >= 0 ? sums.keep_part(slice.part) : sums.finish(rows);
    });
  }
}

}  // namespace Lamina::Impl::Simd
