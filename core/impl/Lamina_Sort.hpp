// A segmented sort. Kokkos Kernels' sorts take no comparison, are not stable, and give a long segment to one team.
#pragma once

#include <algorithm>
#include <utility>

#include "core/impl/Lamina_Parallel.hpp"

namespace Lamina::Impl {

// One pass of a merge sort on a GPU. Each item finds its new place: in the first pass (width 0) by counting the smaller
// items of a short run, and later by a binary search in the sorted run of `width` items that it is merged with.
template <class Item, class Order>
struct SortPass {
  static constexpr Index first_run = 16;

  Order order;
  const Item* from;
  Item* to;
  Index width;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const Item item = from[position];
    const Index segment = order.segment_of(position, item);
    const Index begin = order.start(segment);
    const Index end = order.start(segment + 1);
    const Index first = begin + ((position - begin) & ~((width == 0 ? first_run : 2 * width) - 1));
    const Index middle = smaller(first + width, end);
    Index place = position;
    if (width == 0) {
      const Index last = smaller(first + first_run, end);
      place = first;
      for (Index other = first; other < last; ++other) place += order.less(from[other], item) ? 1 : 0;
    } else if (middle < end && order.less(from[middle], from[middle - 1])) {
      const auto follows = [&](Index other) { return order.less(item, from[other]); };
      place += (position < middle ? first_where(middle, smaller(middle + width, end), follows)
                                  : first_where(first, middle, follows)) -
               middle;
    }
    to[place] = item;
  }
};

// Sorts each segment, whose items must all differ. Returns the array with the result: `items`, or the equally long
// `spare`. Order must provide less(a, b), start(segment) and segment_of(position, item).
template <class Exec, class Item, class Order>
Item* sort_segments(const Exec& exec, Item* items, Item* spare, Index count, [[maybe_unused]] Index segments,
                    Index longest, const Order& order) {
  using Pass = SortPass<Item, Order>;
  if (longest <= 1) return items;
  if constexpr (on_host<Exec>) {
    if (!gpu_schedule<Exec>()) {
      for_each_index("Lamina::sort::segments", exec, segments, [=](Index segment) {
        std::sort(items + order.start(segment), items + order.start(segment + 1),
                  [&](Item a, Item b) { return order.less(a, b); });
      });
      return items;
    }
  }
  for (Index width = 0; width < longest; width = width == 0 ? Pass::first_run : 2 * width) {
    for_each_index("Lamina::sort::pass", exec, count, Pass{order, items, spare, width});
    std::swap(items, spare);
  }
  return items;
}

}  // namespace Lamina::Impl
