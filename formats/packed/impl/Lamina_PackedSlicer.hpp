// The first step in building a packed layout: sorts the rows by length, and groups them into slices.
#pragma once

#include "formats/impl/Lamina_RowOrder.hpp"
#include "formats/packed/impl/Lamina_PackedLayout.hpp"

namespace Lamina::Impl {

// Cuts a window of sorted rows into slices. It marks each slice's first position with 1 + log2(its number of rows).
struct MarkSlices {
  static constexpr Index least_width = 4;

  PackedTuning tuning;
  Index rows;
  const Index* keys;
  std::uint8_t* marks;

  KOKKOS_FUNCTION void operator()(Index window) const {
    const Index end = smaller((window + 1) * tuning.window, rows);
    for (Index position = window * tuning.window; position < end;) {
      const Index longest = RowOrder::capped_length(keys[position]);
      int shift = 5;
      for (; shift > 0; --shift) {
        const Index width = divide_up(longest << shift, lanes_per_slice);
        const Index last = position + (Index{1} << shift) - 1;
        // A slice also gets fewer rows where their lengths fall steeply, since that saves padding.
        const bool similar_lengths = last < end && 4 * RowOrder::capped_length(keys[last]) >= 3 * longest;
        if (width <= tuning.width && (similar_lengths || width < 2 * least_width)) break;
      }
      marks[position] = static_cast<std::uint8_t>(1 + shift);
      position += Index{1} << shift;
    }
  }
};

// Counts the slices that start at a sorted position: none, one, or one for each part of a long row.
struct SlicesAt {
  CsrLayout csr;
  Index part_width;
  const Index* keys;
  const std::uint8_t* marks;

  KOKKOS_FUNCTION Index operator()(Index position) const {
    if (marks[position] != 1) return marks[position] == 0 ? 0 : 1;
    return larger<Index>(divide_up(csr.length(RowOrder::row(keys[position])), part_width * lanes_per_slice), 1);
  }
};

// Sets a slice's rows and width. Each part of a long row gets `part` = 0, until split_long_rows numbers them.
struct DescribeSlice {
  SlicesAt slices_at;
  PackedLayout packed;
  const Index* slices_before;

  KOKKOS_FUNCTION void operator()(Index number) const {
    const Index position = first_where(0, packed.rows, [&](Index p) { return slices_before[p + 1] > number; });
    const Index parts = slices_before[position + 1] - slices_before[position];
    const Index first_row = RowOrder::row(slices_at.keys[position]);
    const Index window_end = smaller((position | (packed.window - 1)) + 1, packed.rows);
    PackedSlice slice{};
    slice.row_shift = static_cast<std::uint8_t>(slices_at.marks[position] - 1);
    slice.row_count = static_cast<std::uint8_t>(smaller(Index{1} << slice.row_shift, window_end - position));
    // The parts of a row are equally wide, to within a step.
    const Index steps = divide_up(slices_at.csr.length(first_row), slice.sharers());
    const Index part = number - slices_before[position];
    slice.first_entry = static_cast<std::int32_t>(steps * part / parts * lanes_per_slice);
    slice.width = static_cast<std::uint8_t>(steps * (part + 1) / parts - steps * part / parts);
    slice.part = parts > 1 ? 0 : -1;
    bool in_order = true;
    for (Index r = 1; r < slice.row_count; ++r)
      in_order &= RowOrder::row(slices_at.keys[position + r]) == first_row + r;
    slice.position = static_cast<std::int32_t>(in_order ? first_row : position);
    slice.flags = in_order ? PackedSlice::rows_in_order : 0;
    packed.slices[number] = slice;
  }
};

// Numbers the parts of long rows, and lists those rows.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void split_long_rows(const Exec& exec, Arena& arrays, PackedLayout& packed, Index part_width) {
  PackedSlice* slices = packed.slices;
  const auto parts = scan_sizes(
      "Lamina::packed::number_parts", exec, packed.slice_count,
      KOKKOS_LAMBDA(Index s) { return Index{slices[s].part >= 0 ? 1 : 0}; },
      KOKKOS_LAMBDA(Index s, Index part) {
        if (s < packed.slice_count && slices[s].part >= 0) slices[s].part = static_cast<std::int32_t>(part);
      });
  const auto starts_row = KOKKOS_LAMBDA(Index s) {
    return Index{slices[s].part >= 0 && slices[s].first_entry == 0 ? 1 : 0};
  };
  const auto count = sum_over("Lamina::packed::count_splits", exec, packed.slice_count, starts_row);
  auto* rows = arrays.allocate<SplitRow>("Lamina::packed::splits", count);
  auto* split_of_part = arrays.allocate<std::int32_t>("Lamina::packed::split_of_part", parts);
  scan_sizes(
      "Lamina::packed::splits", exec, packed.slice_count, starts_row, KOKKOS_LAMBDA(Index s, Index place) {
        if (s == packed.slice_count || slices[s].part < 0) return;
        split_of_part[slices[s].part] = static_cast<std::int32_t>(slices[s].first_entry == 0 ? place : place - 1);
        if (slices[s].first_entry != 0) return;
        const Index row = slices[s].position;
        const Index length = packed.row_map[row + 1] - packed.row_map[row];
        rows[place] = {row, slices[s].part, divide_up(length, part_width * lanes_per_slice)};
      });
  packed.splits = {rows, count, parts};
  packed.split_of_part = split_of_part;
}

// Column blocking: the parts of long rows go first, sorted by their first column. Parts that run at the same time then
// read the same range of x. Otherwise each long row would pull all of x through the cache separately.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void order_parts_by_column(const Exec& exec, const CsrLayout& csr, const PackedLayout& packed,
                                                Arena& temporary) {
  const Index count = packed.slice_count;
  const Index parts = packed.splits.parts;
  PackedSlice* slices = packed.slices;
  auto* old = temporary.allocate<PackedSlice>("Lamina::packed::unordered", count + divide_up(parts, 2));
  auto* buffer = reinterpret_cast<Index*>(old + count);
  for_each_index(
      "Lamina::packed::part_keys", exec, count, KOKKOS_LAMBDA(Index s) {
        const PackedSlice slice = old[s] = slices[s];
        if (slice.part >= 0)
          buffer[slice.part] = csr.columns[csr.row_map[slice.position] + slice.first_entry] << 32 | s;
      });
  const Index* keys = sort_segments(exec, buffer, buffer + parts, parts, 1, parts, RowOrder{parts, parts});
  scan_sizes(
      "Lamina::packed::order_parts", exec, count, KOKKOS_LAMBDA(Index s) { return Index{old[s].part < 0 ? 1 : 0}; },
      KOKKOS_LAMBDA(Index s, Index place) {
        if (s < parts) slices[s] = old[keys[s] & UINT32_MAX];
        if (s < count && old[s].part < 0) slices[parts + place] = old[s];
      });
}

// A column that is typical of a window: the median of the middle columns of a few of its rows.
struct TypicalColumn {
  static constexpr int samples = 9;

  CsrLayout csr;
  Index window;

  KOKKOS_FUNCTION Index operator()(Index number) const {
    const Index first = number * window;
    const Index count = smaller(window, csr.rows - first);
    Index columns[samples] = {};
    for (int i = 0; i < samples; ++i) {
      const Index row = first + count * (2 * i + 1) / (Index{2} * samples);
      columns[i] = csr.length(row) == 0 ? smaller(row, csr.cols) : csr.columns[csr.row_map[row] + csr.length(row) / 2];
    }
    Index median = 0;
    for (const Index column : columns) {
      int below = 0;
      for (const Index other : columns) below += other < column ? 1 : 0;
      if (below <= samples / 2) median = larger(median, column);
    }
    return median;
  }
};

// Windows that read the same stretch of x then run at the same time, and share it in the cache. In a refined mesh, the
// rows of old nodes read the new nodes between them, whose rows come much later.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void order_windows_by_column(const Exec& exec, const CsrLayout& csr, const PackedLayout& packed,
                                                  Arena& temporary) {
  const Index count = packed.slice_count - packed.splits.parts;
  const Index window = packed.window;
  const Index windows = divide_up(csr.rows, window);
  PackedSlice* slices = packed.slices + packed.splits.parts;
  auto* old = temporary.allocate<PackedSlice>("Lamina::packed::unordered", count + windows + 1);
  auto* buffer = reinterpret_cast<Index*>(old + count);
  Index* old_starts = buffer + 2 * windows;
  Index* new_starts = old_starts + windows + 1;
  const TypicalColumn typical_column{csr, window};
  for_each_index(
      "Lamina::packed::window_keys", exec, windows + 1, KOKKOS_LAMBDA(Index w) {
        if (w < windows) buffer[w] = typical_column(w) << 32 | w;
        old_starts[w] = first_where(0, count, [&](Index s) { return slices[s].position >= w * window; });
      });
  const Index* keys = sort_segments(exec, buffer, buffer + windows, windows, 1, windows, RowOrder{windows, windows});
  scan_sizes(
      "Lamina::packed::place_windows", exec, windows,
      KOKKOS_LAMBDA(Index i) { return old_starts[(keys[i] & UINT32_MAX) + 1] - old_starts[keys[i] & UINT32_MAX]; },
      KOKKOS_LAMBDA(Index i, Index start) {
        if (i < windows) new_starts[keys[i] & UINT32_MAX] = start;
      });
  for_each_index(
      "Lamina::packed::copy_slices", exec, count, KOKKOS_LAMBDA(Index s) { old[s] = slices[s]; });
  for_each_index(
      "Lamina::packed::order_windows", exec, count, KOKKOS_LAMBDA(Index s) {
        const Index w = old[s].position / window;
        slices[new_starts[w] + (s - old_starts[w])] = old[s];
      });
}

// Returns a layout that is complete except for its indices, and each slice's offsets into the values and indices.
template <class Exec>
LAMINA_HOLDS_LAMBDAS BuiltLayout<PackedLayout> slice_rows(const Exec& exec, const Pattern& pattern,
                                                          const PackedTuning& tuning) {
  const CsrLayout csr = pattern.csr;
  Arena arrays = pattern.arrays.sibling();
  Arena temporary = arrays.sibling();
  PackedLayout packed;
  static_cast<Shape&>(packed) = csr;
  packed.window = tuning.window;
  packed.row_map = keep_row_map(exec, arrays, csr);
  packed.order = arrays.allocate<std::uint16_t>("Lamina::packed::order", csr.rows);

  // One allocation holds the sort keys, the sort's second buffer (reused for the slice counts), and the marks.
  auto* buffer = temporary.allocate<Index>("Lamina::packed::keys", 1 + 2 * csr.rows + 1 + divide_up(csr.rows, 8));
  const Index* keys = sort_rows(exec, csr, tuning.window, buffer + 1);
  Index* slices_before = keys == buffer + 1 ? buffer + 1 + csr.rows : buffer;
  auto* marks = reinterpret_cast<std::uint8_t*>(buffer + 2 * csr.rows + 2);
  for_each_index(
      "Lamina::packed::order", exec, csr.rows, KOKKOS_LAMBDA(Index position) {
        packed.order[position] = static_cast<std::uint16_t>(RowOrder::row(keys[position]) & (packed.window - 1));
        marks[position] = 0;
      });
  for_each_index("Lamina::packed::mark", exec, divide_up(csr.rows, tuning.window),
                 MarkSlices{tuning, csr.rows, keys, marks});
  const SlicesAt slices_at{csr, tuning.part_width, keys, marks};
  packed.slice_count =
      scan_sizes("Lamina::packed::count", exec, csr.rows, slices_at, StoreIn{Indices::of(slices_before)});
  packed.slices = arrays.allocate<PackedSlice>("Lamina::packed::slices", packed.slice_count);
  for_each_index("Lamina::packed::describe", exec, packed.slice_count, DescribeSlice{slices_at, packed, slices_before});
  if (pattern.longest_row > Index{tuning.part_width} * lanes_per_slice) {
    split_long_rows(exec, arrays, packed, tuning.part_width);
    if (packed.splits.parts > 0) order_parts_by_column(exec, csr, packed, temporary);
  }
  packed.windows_are_reordered = tuning.orders_windows && csr.rows > tuning.window;
  if (packed.windows_are_reordered) order_windows_by_column(exec, csr, packed, temporary);
  fence(exec);
  return {packed, arrays};
}

}  // namespace Lamina::Impl
