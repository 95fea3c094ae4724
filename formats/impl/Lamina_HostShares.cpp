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
  return {even_span({0, layout.rows}, share, [&](Index row) { return layout.row_map[row] + Tuning::row_work * row; })};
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
    if (slice == whole_rows.first || slice == whole_rows.last) return slice;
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
