#include "formats/impl/Lamina_HostShares.hpp"

#include <cstring>

#include "core/impl/Lamina_TestSwitches.hpp"

namespace Lamina::Impl {
namespace {

using Tuning = CpuTuning::Shares;

template <class WorkBefore>
Span even_span(Span all, Share share, const WorkBefore& work_before) {
  const auto boundary = [&](Index number) {
    if (number == 0 || all.first == all.last) return all.first;
    if (number == share.count) return all.last;
    const Index start = work_before(all.first);
    const Index wanted = start + (work_before(all.last) - start) * number / share.count;
    return first_where(all.first, all.last, [&](Index unit) { return work_before(unit) >= wanted; });
  };
  return {boundary(share.number), boundary(share.number + 1)};
}

Index work_before(const CsrLayout& layout, Index row) { return layout.row_map[row] + Tuning::row_work * row; }

Index steps_before(const PackedLayout& layout, Index slice) {
  return slice < layout.slice_count ? layout.slices[slice].first_step : layout.steps;
}

template <class Zero>
void zero_slots(const CsrLayout& layout, Span rows, const Zero& zero) {
  zero(layout.row_map[rows.first], layout.row_map[rows.last]);
}

template <class Zero>
void zero_slots(const SellLayout& layout, Span slices, const Zero& zero) {
  zero(layout.starts[slices.first], layout.starts[slices.last]);
}

template <class Zero>
void zero_slots(const DiaLayout& layout, Span groups, const Zero& zero) {
  const Index end = groups.last * lanes_per_slice < layout.rows ? groups.last * lanes_per_slice : layout.stride;
  for (Index start = 0; start < layout.slots(); start += layout.stride)
    zero(start + groups.first * lanes_per_slice, start + end);
}

template <class Zero>
void zero_slots(const PackedLayout& layout, Span slices, const Zero& zero) {
  zero(steps_before(layout, slices.first) * lanes_per_slice, steps_before(layout, slices.last) * lanes_per_slice);
}

}  // namespace

Index share_count(Index threads, Index rows, Index slots, Index repeats) {
  if (test_switches.shares > 0) return test_switches.shares;
  const Index work = (slots + Tuning::row_work * rows) * repeats;
  return work < Tuning::least_work_per_doubling * log2_up(threads) ? 1 : threads;
}

std::array<Span, 1> spans_of(const CsrLayout& layout, Share share) {
  return {even_span({0, layout.rows}, share, [&](Index row) { return work_before(layout, row); })};
}

CsrShare share_of(const CsrLayout& layout, Share share) {
  const Index start = work_before(layout, 0);
  const Index all_work = work_before(layout, layout.rows) - start;
  const auto work_at = [&](Index number) { return start + all_work * number / share.count; };
  // The entry at which a share begins, from the first row that begins in it or later.
  const auto first_entry = [&](Index number, Index row) {
    if (row == 0 || layout.length(row - 1) < Tuning::least_split_row) return layout.row_map[row];
    return smaller(work_at(number) - Tuning::row_work * (row - 1), layout.row_map[row]);
  };
  CsrShare own{{}, spans_of(layout, share).front(), {}, {-1, 0, 0}};
  const Index first = first_entry(share.number, own.rows.first);
  const Index last = first_entry(share.number + 1, own.rows.last);
  own.head = {first, smaller(layout.row_map[own.rows.first], last)};
  own.tail = {last, last};
  const Index row_end = layout.row_map[own.rows.last];
  if (own.rows.first == own.rows.last || last == row_end) return own;
  const Index row = --own.rows.last;
  own.tail.first = layout.row_map[row];
  const Index sharers_end =
      first_where(share.number + 1, share.count, [&](Index number) { return first_entry(number, row + 1) == row_end; });
  own.split = {row, 2 * share.number + 1, 2 * (sharers_end - 1 - share.number)};
  return own;
}

bool looks_scattered(const std::uint32_t* columns, Span slots) {
  using Samples = CpuTuning::ColumnSamples;
  int stretches = 0;
  for (int sample = 0; sample < Samples::count; ++sample) {
    const Index first = slots.first + (slots.last - slots.first) * (2 * sample + 1) / (2 * Samples::count);
    std::uint32_t seen = 0;
    for (Index slot = first; slot < smaller(first + Samples::slots, slots.last); ++slot)
      seen |= 1U << ((columns[slot] >> Samples::stretch_shift) * 0x9e3779b9U >> 27);
    stretches += count_bits(seen);
  }
  return stretches > Samples::count * Samples::most_stretches;
}

std::array<Span, 1> spans_of(const SellLayout& layout, Share share) {
  return {even_span({0, layout.slices}, share,
                    [&](Index slice) { return layout.starts[slice] + Tuning::row_work * layout.height() * slice; })};
}

std::array<Span, 1> spans_of(const DiaLayout& layout, Share share) {
  const Index groups = divide_up(layout.rows, lanes_per_slice);
  return {Span{groups * share.number / share.count, groups * (share.number + 1) / share.count}};
}

std::array<Span, 2> spans_of(const PackedLayout& layout, Share share) {
  const auto work_before = [&](Index slice) { return steps_before(layout, slice) + Tuning::row_work * slice; };
  const Span whole_rows{layout.splits.parts, layout.slice_count};
  const auto first_slice_from = [&](Index position) {
    return first_where(whole_rows.first, whole_rows.last,
                       [&](Index s) { return layout.slices[s].position >= position; });
  };
  // Threads that share a window write to the same cache lines, which costs more than a little uneven work.
  const auto at_window = [&](Index slice) {
    if (layout.windows_are_reordered || slice == whole_rows.first || slice == whole_rows.last) return slice;
    const Index window_start = layout.slices[slice].position & -layout.window;
    const Index before = first_slice_from(window_start);
    const Index after = first_slice_from(window_start + layout.window);
    const Index back = work_before(slice) - work_before(before);
    const Index forth = work_before(after) - work_before(slice);
    if (smaller(back, forth) * lanes_per_slice > Tuning::shared_row_work * layout.window) return slice;
    return back <= forth ? before : after;
  };
  const Span even = even_span(whole_rows, share, work_before);
  return {even_span({0, layout.splits.parts}, share, work_before), Span{at_window(even.first), at_window(even.last)}};
}

template <class Layout>
void touch_slots(const HostThreads& threads, const Layout& layout, void* array, Index item_bytes, Index first_slot) {
  if (array == nullptr) return;
  for_each_span("Lamina::first_touch", threads, layout, [&](Span span) {
    zero_slots(layout, span, [&](Index first, Index last) {
      if (first < first_slot) return;
      std::memset(static_cast<char*>(array) + (first - first_slot) * item_bytes, 0, (last - first) * item_bytes);
    });
  });
}

template void touch_slots(const HostThreads&, const CsrLayout&, void*, Index, Index);
template void touch_slots(const HostThreads&, const SellLayout&, void*, Index, Index);
template void touch_slots(const HostThreads&, const DiaLayout&, void*, Index, Index);
template void touch_slots(const HostThreads&, const PackedLayout&, void*, Index, Index);

void touch_indices(const HostThreads& threads, const PackedLayout& layout) {
  const auto bytes_before = [&](Index slice) {
    return slice < layout.slice_count ? Index{layout.slices[slice].index_start} * PackedSlice::index_unit
                                      : layout.index_bytes();
  };
  for_each_span("Lamina::first_touch", threads, layout, [&](Span span) {
    std::memset(layout.indices + bytes_before(span.first), 0, bytes_before(span.last) - bytes_before(span.first));
  });
}

}  // namespace Lamina::Impl
