#pragma once

#include "formats/impl/Lamina_RowOrder.hpp"
#include "formats/sell/impl/Lamina_SellTuning.hpp"

namespace Lamina::Impl {

struct SliceSize {
  CsrLayout csr;
  const Index* keys;
  Index height;

  KOKKOS_FUNCTION Index operator()(Index slice) const {
    Index width = 0;
    for (Index position = slice * height; position < smaller((slice + 1) * height, csr.rows); ++position) {
      width = larger(width, csr.length(RowOrder::row(keys[position])));
    }
    return width * height;
  }
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS void add_chunks(const Exec& exec, Arena& arrays, SellLayout& layout) {
  layout.chunks = (layout.slot_count + layout.overhead_before(layout.slices)) / layout.chunk_size + 1;
  layout.chunk_slices = arrays.allocate<Index>("Lamina::sell::chunk_slices", layout.chunks + 1);
  const SellLayout sell = layout;
  for_each_index(
      "Lamina::sell::chunk_slices", exec, sell.chunks + 1, KOKKOS_LAMBDA(Index chunk) {
        sell.chunk_slices[chunk] = first_where(
            0, sell.slices, [&](Index slice) { return sell.work_before(slice) >= chunk * sell.chunk_size; });
      });
}

// Lists the rows of the slices that the chunk kernel cuts.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void add_splits(const Exec& exec, Arena& arrays, SellLayout& layout) {
  const SellLayout sell = layout;
  Arena temporary = arrays.sibling();
  auto* rows_before = temporary.allocate<Index>("Lamina::sell::splits_before", sell.slices + 1);
  const auto count = scan_sizes(
      "Lamina::sell::count_splits", exec, sell.slices,
      KOKKOS_LAMBDA(Index slice) { return Index{sell.parts_of(slice) > 0 ? sell.height() : 0}; },
      StoreIn{Indices::of(rows_before)});
  if (count == 0) return;
  auto* first_parts = arrays.allocate<Index>("Lamina::sell::first_parts", sell.slices + 1);
  const auto parts = scan_sizes(
      "Lamina::sell::count_parts", exec, sell.slices,
      KOKKOS_LAMBDA(Index slice) { return sell.parts_of(slice) * sell.height(); }, StoreIn{Indices::of(first_parts)});
  auto* rows = arrays.allocate<SplitRow>("Lamina::sell::splits", count);
  for_each_index(
      "Lamina::sell::splits", exec, sell.slices, KOKKOS_LAMBDA(Index slice) {
        const Index own = sell.parts_of(slice);
        if (own == 0) return;
        for (Index r = 0; r < sell.height(); ++r) {
          rows[rows_before[slice] + r] = {sell.row_at(slice * sell.height() + r), first_parts[slice] + r * own, own};
        }
      });
  layout.first_parts = first_parts;
  layout.splits = {rows, count, parts};
  fence(exec);
}

template <class Exec>
LAMINA_HOLDS_LAMBDAS BuiltLayout<SellLayout> build_sell(const Exec& exec, const Pattern& pattern,
                                                        const SellOptions& options) {
  check_options("SellMatrix", options);
  const CsrLayout csr = pattern.csr;
  Arena arrays = pattern.arrays.sibling();
  Arena temporary = arrays.sibling();
  auto* space = temporary.allocate<Index>("Lamina::sell::keys", 2 * csr.rows);
  const Index* keys = nullptr;
  Index sorted_in = 0;
  const auto slice_size = [&](SellGeometry geometry) {
    if (sorted_in != geometry.window) keys = sort_rows(exec, csr, geometry.window, space);
    sorted_in = geometry.window;
    return SliceSize{csr, keys, geometry.height};
  };
  const SellGeometry geometry = choose_sell_geometry(options, csr, warp_width<Exec>(), [&](SellGeometry candidate) {
    return sum_over("Lamina::sell::count_slots", exec, divide_up(csr.rows, candidate.height), slice_size(candidate));
  });

  SellLayout sell;
  static_cast<Shape&>(sell) = csr;
  sell.height_shift = log2_up(geometry.height);
  sell.warp_shift = log2_up(warp_width<Exec>());
  sell.window = geometry.window;
  sell.slices = divide_up(csr.rows, geometry.height);
  sell.starts = arrays.allocate<Index>("Lamina::sell::starts", sell.slices + 1);
  sell.slot_count =
      scan_sizes("Lamina::sell::starts", exec, sell.slices, slice_size(geometry), StoreIn{Indices::of(sell.starts)});
  sell.row_map = keep_row_map(exec, arrays, csr);
  if (sell.window > 1) {
    const Indices order = sell.order = arrays.allocate_indices("Lamina::sell::order", csr.rows, csr.rows);
    for_each_index(
        "Lamina::sell::order", exec, csr.rows,
        KOKKOS_LAMBDA(Index position) { order.set(position, RowOrder::row(keys[position])); });
  }
  choose_sell_kernel(options, longest_row_of(exec, Indices::of(sell.starts), sell.slices), sell);
  add_chunks(exec, arrays, sell);
  if (sell.kernel == SellKernel::chunks) add_splits(exec, arrays, sell);

  sell.columns = arrays.allocate_indices("Lamina::sell::columns", sell.slot_count, csr.cols);
  touch_columns(exec, sell);
  for_each_index(
      "Lamina::sell::columns", exec, sell.pieces(), KOKKOS_LAMBDA(Index piece) {
        sell.for_each_slot(piece, [&](Index slot, Index row, Index k) {
          // Padding repeats the row's last column, which is in the cache.
          const Index length = row < 0 ? 0 : csr.length(row);
          sell.columns.set(slot, length == 0 ? 0 : csr.columns[csr.row_map[row] + smaller(k, length - 1)]);
        });
      });
  fence(exec);
  return {sell, arrays};
}

extern template BuiltLayout<SellLayout> build_sell(const DefaultExec&, const Pattern&, const SellOptions&);

}  // namespace Lamina::Impl
