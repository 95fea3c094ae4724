// A bucket sort in two steps: items are grouped into rows, and each row is sorted. Atomics decide the order after the
// first step, but all keys differ, so the result is always the same.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/Lamina_Sort.hpp"
#include "formats/csr/impl/Lamina_VisitRows.hpp"

namespace Lamina::Impl {

// An item's number is not negative, and decides between equal columns.
template <class Number>
struct alignas(2 * sizeof(Number)) SortKey {
  Number column;
  Number item;

  KOKKOS_FUNCTION static SortKey of(Index column, Index item) {
    return {static_cast<Number>(column), static_cast<Number>(item)};
  }

  KOKKOS_FUNCTION bool operator<(const SortKey& other) const {
    if constexpr (sizeof(Number) == 4) {
      return column * (Index{1} << 32) + static_cast<std::uint32_t>(item) <
             other.column * (Index{1} << 32) + static_cast<std::uint32_t>(other.item);
    } else {
      return column < other.column || (column == other.column && item < other.item);
    }
  }
};

// Puts key_of(item) into the row row_of(item) of `keys`, or leaves it out if that is negative. `places` is room for a
// number for each item. It fills `row_map`, and waits for the number of keys.
template <class Number, class Exec, class RowOf, class KeyOf>
LAMINA_HOLDS_LAMBDAS Index group_into_rows(const Exec& exec, const Scratch& scratch, Index items, const RowOf& row_of,
                                           const KeyOf& key_of, Indices places, Index rows, Indices row_map,
                                           SortKey<Number>* keys) {
  Scratch frame = scratch.nested();
  auto* const lengths = frame.get<Number>(rows);
  fill_zero(exec, lengths, rows);
  for_each_index(
      "Lamina::group::count", exec, items, KOKKOS_LAMBDA(Index item) {
        const Index row = row_of(item);
        if (row >= 0) places.set(item, Kokkos::atomic_fetch_add(lengths + row, Number{1}));
      });
  const auto count = scan_sizes(
      "Lamina::group::offsets", exec, rows, KOKKOS_LAMBDA(Index row) { return Index{lengths[row]}; }, StoreIn{row_map});
  for_each_index(
      "Lamina::group::place", exec, items, KOKKOS_LAMBDA(Index item) {
        const Index row = row_of(item);
        if (row >= 0) keys[row_map[row] + places[item]] = key_of(item);
      });
  return count;
}

template <class Key>
struct KeyOrder {
  RowFinder row_of;

  KOKKOS_FUNCTION bool less(const Key& a, const Key& b) const { return a < b; }
  KOKKOS_FUNCTION Index start(Index row) const { return row_of.row_map[row]; }
  KOKKOS_FUNCTION Index segment_of(Index position, const Key& /*key*/) const { return row_of(position); }
};

template <class Key, class Store>
struct StoreAtRank {
  Indices row_map;
  const Key* keys;
  bool is_sorted;
  Store store;

  KOKKOS_FUNCTION void operator()(Index row, Index position) const {
    const Key key = keys[position];
    if (is_sorted) return store(row, position, key);
    const Index begin = row_map[row];
    const auto length = static_cast<int>(row_map[row + 1] - begin);
    int rank = 0;
    for (int other = 0; other < length; ++other) rank += keys[begin + other] < key ? 1 : 0;
    store(row, begin + rank, key);
  }
};

// Calls store(row, position, key) for each key, with its position in sorted rows. It overwrites `keys`, and may
// allocate as many again from `temporary`. `csr` needs no columns.
template <class Exec, class Key, class Store>
void sort_rows(const Exec& exec, const Scratch& scratch, Arena& temporary, const CsrLayout& csr, Key* keys,
               const Store& store) {
  const Index longest = longest_row_of(exec, csr.row_map, csr.rows);
  const bool sorts_first = !gpu_schedule<Exec>() || longest > GpuTuning::Sort::longest_ranked_row;
  if (sorts_first) {
    Scratch frame = scratch.nested();
    KeyOrder<Key> order{{csr.row_map, nullptr}};
    Key* spare = nullptr;
    if (gpu_schedule<Exec>()) {
      order.row_of = row_finder(exec, frame, csr);
      spare = temporary.allocate<Key>("Lamina::sort::spare", csr.nnz);
    }
    keys = sort_segments(exec, keys, spare, csr.nnz, csr.rows, longest, order);
  }
  visit_entries("Lamina::sort::store", exec, scratch, csr,
                StoreAtRank<Key, Store>{csr.row_map, keys, sorts_first, store});
}

}  // namespace Lamina::Impl
