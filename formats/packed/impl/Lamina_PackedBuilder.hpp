// The second step to a packed layout: each slice's encoding, and its indices.
#pragma once

#include "formats/packed/impl/Lamina_PackedExpansion.hpp"
#include "formats/packed/impl/Lamina_PackedPages.hpp"
#include "formats/packed/impl/Lamina_PackedSlicer.hpp"
#include "formats/packed/impl/Lamina_SortedCopyBuilder.hpp"

namespace Lamina::Impl {

// The columns of one lane, in which padding repeats the last one.
struct LaneColumns {
  Indices columns;
  PackedLayout::LaneEntries entries;

  KOKKOS_FUNCTION std::int32_t operator()(int k) const {
    if (entries.count == 0) return -1;
    return static_cast<std::int32_t>(columns[entries.first + Index{smaller(k, entries.count - 1)} * entries.stride]);
  }
};

struct LaneSummary {
  std::int32_t first_column;  // -1 for a lane with no entry
  bool leads;                 // its distances differ from those of the lane before it
  bool wide;                  // one of them needs 32 bits
};

struct ExamineLane {
  PackedLayout packed;
  Indices columns;
  LaneSummary* summaries;

  KOKKOS_FUNCTION void operator()(Index number) const {
    const PackedSlice slice = packed.slices[number >> 5];
    const int lane = static_cast<int>(number & 31);
    const LaneColumns own{columns, packed.entries_of(slice, lane)};
    const LaneColumns before{columns, packed.entries_of(slice, larger(lane - 1, 0))};
    LaneSummary found{own(0), lane == 0, false};
    const Index shift = Index{own(0)} - before(0);
    for (int k = 1; k < slice.width; ++k) {
      found.wide |= own(k) - own(k - 1) > UINT16_MAX;
      found.leads = found.leads || Index{own(k)} - before(k) != shift;
    }
    summaries[number] = found;
  }
};

struct ChooseEncoding {
  PackedSlice* slices;
  const LaneSummary* summaries;

  KOKKOS_FUNCTION void operator()(Index number) const {
    const LaneSummary* lanes = summaries + number * lanes_per_slice;
    std::uint32_t leaders = 0;
    std::int32_t lowest = larger(lanes[0].first_column, 0);
    std::int32_t highest = lowest;
    bool wide = false;
    bool counts_up = lanes[0].first_column >= 0;
    for (int lane = 0; lane < lanes_per_slice; ++lane) {
      const LaneSummary own = lanes[lane];
      leaders |= (own.leads ? 1U : 0U) << lane;
      wide |= own.wide;
      counts_up &= own.first_column - Index{lane} == lanes[0].first_column;
      if (own.first_column >= 0) lowest = smaller(lowest, own.first_column);
      highest = larger(highest, own.first_column);
    }
    PackedSlice& slice = slices[number];
    slice.leaders = leaders;
    slice.base = lowest;
    if (wide || highest - lowest > UINT16_MAX) slice.flags |= PackedSlice::wide_indices;
    if (counts_up) slice.flags |= PackedSlice::counts_up;
  }
};

// A wavefront of 64 threads takes two slices. With indices of different widths, it would run them one after the other.
struct MatchIndexWidths {
  PackedSlice* slices;

  KOKKOS_FUNCTION void operator()(Index pair) const {
    PackedSlice& first = slices[2 * pair];
    PackedSlice& second = slices[2 * pair + 1];
    if (!first.has(PackedSlice::wide_indices) && !second.has(PackedSlice::wide_indices)) return;
    if (!first.has(PackedSlice::is_paged)) first.flags |= PackedSlice::wide_indices;
    if (!second.has(PackedSlice::is_paged)) second.flags |= PackedSlice::wide_indices;
  }
};

struct WriteIndices {
  PackedLayout packed;
  Indices columns;

  template <class Distance>
  KOKKOS_FUNCTION void write(const PackedSlice& slice, int lane) const {
    const LaneColumns own{columns, packed.entries_of(slice, lane)};
    Distance* first = packed.indices_of<Distance>(slice);
    if (!slice.has(PackedSlice::counts_up)) first[lane] = static_cast<Distance>(larger(own(0) - slice.base, 0));
    if (((slice.leaders >> lane) & 1U) == 0) return;
    Distance* distance = first + slice.first_columns() + slice.group_of(lane);
    for (int k = 1; k < slice.width; ++k, distance += slice.groups()) {
      *distance = static_cast<Distance>(own(k) - own(k - 1));
    }
  }

  KOKKOS_FUNCTION void operator()(Index number) const {
    const PackedSlice slice = packed.slices[number >> 5];
    if (slice.width == 0 || slice.has(PackedSlice::is_paged)) return;
    if (slice.has(PackedSlice::wide_indices)) {
      write<std::uint32_t>(slice, static_cast<int>(number & 31));
    } else {
      write<std::uint16_t>(slice, static_cast<int>(number & 31));
    }
  }
};

// A slice addresses its values and indices with 32 bits; this bound leaves room for the worst padding.
inline bool fits_packed(const Shape& shape) { return shape.fits_int32() && shape.nnz <= Index{1} << 33; }

// Everything but the indices themselves, and so all that is needed to know the layout's size.
template <class Exec>
LAMINA_HOLDS_LAMBDAS BuiltLayout<PackedLayout> plan_packed(const Exec& exec, const Pattern& pattern,
                                                           const PackedTuning& tuning) {
  BuiltLayout<PackedLayout> built = slice_rows(exec, pattern, tuning);
  PackedLayout& packed = built.layout;
  PackedSlice* slices = packed.slices;
  const Index count = packed.slice_count;
  Arena temporary = built.arrays.sibling();
  auto* summaries = temporary.allocate<LaneSummary>("Lamina::packed::lane_summaries", packed.lanes());
  for_each_index("Lamina::packed::examine", exec, packed.lanes(), ExamineLane{packed, pattern.csr.columns, summaries});
  for_each_index("Lamina::packed::encoding", exec, count, ChooseEncoding{slices, summaries});
  // The summaries have served, and make room for the numbers of pages.
  if (tuning.least_saving_of_pages >= 0 && packed.cols > UINT16_MAX)
    choose_pages(exec, pattern.csr, tuning.least_saving_of_pages, reinterpret_cast<std::int32_t*>(summaries), packed);
  if (warp_width<Exec>() > lanes_per_slice)
    for_each_index("Lamina::packed::pairs", exec, count / 2, MatchIndexWidths{slices});
  packed.steps = scan_sizes(
      "Lamina::packed::place_values", exec, count, KOKKOS_LAMBDA(Index s) { return Index{slices[s].width}; },
      KOKKOS_LAMBDA(Index s, Index step) {
        if (s < count) slices[s].first_step = static_cast<std::uint32_t>(step);
      });
  packed.index_units = scan_sizes(
      "Lamina::packed::place_indices", exec, count, KOKKOS_LAMBDA(Index s) { return slices[s].index_units(); },
      KOKKOS_LAMBDA(Index s, Index unit) {
        if (s < count) slices[s].index_start = static_cast<std::uint32_t>(unit);
      });
  if (larger(packed.steps, packed.index_units) > UINT32_MAX) {
    fail("optimize", "the packed layout cannot address ", packed.slots(), " values; choose Format::sell");
  }
  packed.permuted_rows = sum_over(
      "Lamina::packed::permuted_rows", exec, count,
      KOKKOS_LAMBDA(Index s) { return Index{slices[s].has(PackedSlice::rows_in_order) ? 0 : slices[s].row_count}; });
  return built;
}

template <class Exec>
void finish_packed(const Exec& exec, const Pattern& pattern, const PackedTuning& tuning,
                   BuiltLayout<PackedLayout>& built) {
  PackedLayout& packed = built.layout;
  packed.indices = built.arrays.allocate<unsigned char>("Lamina::packed::indices", packed.index_bytes());
  if constexpr (has_host_threads<Exec>) touch_indices(threads_of(exec), packed);
  for_each_index("Lamina::packed::indices", exec, packed.lanes(), WriteIndices{packed, pattern.csr.columns});
  if (packed.has_pages) FindPages{packed, pattern.csr.columns, nullptr}.run(exec);
  if constexpr (has_host_threads<Exec>) expand_slices(threads_of(exec), built.arrays, tuning.expansion, packed);
  if (tuning.sorted_copy.teams > 0 && SortedCopy::can_index(packed))
    packed.sorted = build_sorted_copy(exec, built.arrays, pattern.csr, tuning.sorted_copy);
}

extern template BuiltLayout<PackedLayout> plan_packed(const DefaultExec&, const Pattern&, const PackedTuning&);
extern template void finish_packed(const DefaultExec&, const Pattern&, const PackedTuning&, BuiltLayout<PackedLayout>&);

}  // namespace Lamina::Impl
