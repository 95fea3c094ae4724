// Every conversion starts from a canonical pattern: compressed rows whose columns rise strictly.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/Lamina_Sort.hpp"
#include "formats/impl/Lamina_HostShares.hpp"
#include "formats/impl/Lamina_PatternChecks.hpp"

namespace Lamina::Impl {

struct Pattern {
  CsrLayout csr;
  Index longest_row = 0;
  ValueMap map;
  Arena arrays;      // those of csr, unless they are the caller's
  Arena map_arrays;  // those of map, which the converted matrix keeps
};

// A layout that owns its arrays, as a builder returns it. A builder copies the Shape of pattern.csr, and allocates from
// pattern.arrays.sibling(). It keeps no pointer into the pattern, whose arrays may be the caller's or soon be freed.
template <class Layout>
struct BuiltLayout {
  Layout layout;
  Arena arrays;
};

// Repeats keep the order of their triplets, so that their sum is reproducible.
struct TripletOrder {
  CooLayout coo;
  const Index* starts;

  KOKKOS_FUNCTION bool less(Index a, Index b) const {
    return coo.columns[a] < coo.columns[b] || (coo.columns[a] == coo.columns[b] && a < b);
  }
  KOKKOS_FUNCTION Index start(Index row) const { return starts[row]; }
  KOKKOS_FUNCTION Index segment_of(Index /*position*/, Index triplet) const { return coo.row_indices[triplet]; }
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS Index longest_row_of(const Exec& exec, Indices row_map, Index rows) {
  return max_over(
      "Lamina::pattern::longest_row", exec, rows, KOKKOS_LAMBDA(Index row) { return row_map[row + 1] - row_map[row]; });
}

struct SortedTriplets {
  Indices numbers;
  Indices spare;  // with room for one more
  const Index* row_starts;
  Index count;
};

// Leaves out the triplets with a negative index. Number is the narrowest type that counts the triplets.
template <class Number, class Exec>
LAMINA_HOLDS_LAMBDAS SortedTriplets sort_triplets(const Exec& exec, Arena& temporary, const CooLayout& coo) {
  auto* filled = temporary.allocate<Number>("Lamina::assemble::counts", coo.rows);
  auto* starts = temporary.allocate<Index>("Lamina::assemble::starts", coo.rows + 1);
  auto* places = temporary.allocate<Number>("Lamina::assemble::places", coo.nnz + 1);
  fill_zero(exec, filled, coo.rows);
  for_each_index(
      "Lamina::assemble::count", exec, coo.nnz, KOKKOS_LAMBDA(Index t) {
        const bool skipped = coo.row_indices[t] < 0 || coo.columns[t] < 0;
        places[t] = skipped ? -1 : Kokkos::atomic_fetch_add(filled + coo.row_indices[t], Number{1});
      });
  const auto count = scan_sizes(
      "Lamina::assemble::scan_rows", exec, coo.rows, KOKKOS_LAMBDA(Index row) { return Index{filled[row]}; },
      StoreIn{Indices::of(starts)});
  auto* numbers = temporary.allocate<Number>("Lamina::assemble::numbers", count + 1);
  for_each_index(
      "Lamina::assemble::place", exec, coo.nnz, KOKKOS_LAMBDA(Index t) {
        if (places[t] >= 0) numbers[starts[coo.row_indices[t]] + places[t]] = static_cast<Number>(t);
      });
  const Index longest = longest_row_of(exec, Indices::of(starts), coo.rows);
  const Number* sorted = sort_segments(exec, numbers, places, count, coo.rows, longest, TripletOrder{coo, starts});
  return {Indices::of(sorted), Indices::of(sorted == numbers ? places : numbers), starts, count};
}

// From checked triplets, in the memory space of `memory`.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Pattern assemble(const Exec& exec, const Arena& memory, const CooLayout& coo) {
  Pattern pattern{{}, 0, {}, memory.sibling(), memory.sibling()};
  Arena temporary = memory.sibling();
  const SortedTriplets sorted = coo.nnz > max_int32 ? sort_triplets<Index>(exec, temporary, coo)
                                                    : sort_triplets<std::int32_t>(exec, temporary, coo);
  const Indices numbers = sorted.numbers;
  const Indices entries_before = sorted.spare;
  const auto nnz = scan_sizes(
      "Lamina::assemble::scan_entries", exec, sorted.count,
      KOKKOS_LAMBDA(Index place) {
        const bool repeats = place > 0 && coo.columns[numbers[place]] == coo.columns[numbers[place - 1]] &&
                             coo.row_indices[numbers[place]] == coo.row_indices[numbers[place - 1]];
        return Index{repeats ? 0 : 1};
      },
      StoreIn{entries_before});
  const auto farthest = max_over(
      "Lamina::assemble::farthest", exec, sorted.count,
      KOKKOS_LAMBDA(Index place) { return larger(numbers[place] - place, place - numbers[place]); });

  ValueMap map = ValueMap::identity(coo.nnz);
  if (farthest > INT16_MAX) {
    map.order = pattern.map_arrays.allocate_indices("Lamina::value_map::order", sorted.count, coo.nnz);
  } else if (farthest > 0) {
    map.shifts = pattern.map_arrays.allocate<std::int16_t>("Lamina::value_map::shifts", sorted.count);
  }
  if (nnz < sorted.count)
    map.starts = pattern.map_arrays.allocate_indices("Lamina::value_map::starts", nnz + 1, coo.nnz);
  const Indices row_map = pattern.arrays.allocate_indices("Lamina::pattern::row_map", coo.rows + 1, nnz);
  const Indices columns = pattern.arrays.allocate_indices("Lamina::pattern::columns", nnz, coo.cols);
  for_each_index(
      "Lamina::assemble::columns", exec, sorted.count, KOKKOS_LAMBDA(Index place) {
        if (map.order) map.order.set(place, numbers[place]);
        if (map.shifts != nullptr) map.shifts[place] = static_cast<std::int16_t>(numbers[place] - place);
        if (map.starts && place == 0) map.starts.set(nnz, sorted.count);
        const Index entry = entries_before[place];
        if (entries_before[place + 1] == entry) return;
        columns.set(entry, coo.columns[numbers[place]]);
        if (map.starts) map.starts.set(entry, place);
      });
  for_each_index(
      "Lamina::assemble::row_map", exec, coo.rows + 1,
      KOKKOS_LAMBDA(Index row) { row_map.set(row, entries_before[sorted.row_starts[row]]); });

  pattern.csr = scheduled<Exec>(CsrLayout::of(coo.rows, coo.cols, nnz, row_map, columns));
  pattern.map = map;
  pattern.longest_row = longest_row_of(exec, row_map, coo.rows);
  fence(exec);
  return pattern;
}

// Checks the caller's arrays, and uses them as they are if they are canonical.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Pattern canonical_pattern(const char* operation, const Exec& exec, const Arena& memory,
                                               const CsrLayout& layout) {
  const CsrLayout csr = scheduled<Exec>(layout);
  const RowSummary summary = check_csr(operation, exec, csr);
  if (summary.canonical)
    return {csr, summary.longest_row, ValueMap::identity(csr.nnz), memory.sibling(), memory.sibling()};
  Arena temporary = memory.sibling();
  const Indices rows = temporary.allocate_indices("Lamina::pattern::rows", csr.nnz, csr.rows);
  for_each_index(
      "Lamina::pattern::rows", exec, csr.pieces(),
      KOKKOS_LAMBDA(Index piece) { csr.for_each_entry(piece, [&](const Entry& e) { rows.set(e.number, e.row); }); });
  return assemble(exec, memory, CooLayout{csr, rows, csr.columns});
}

// Layouts keep the row map, to find each row's values in an update.
template <class Exec>
Indices keep_row_map(const Exec& exec, Arena& arrays, const CsrLayout& csr) {
  const Indices row_map = arrays.allocate_indices("Lamina::row_map", csr.rows + 1, csr.nnz);
  copy_indices(exec, row_map, csr.row_map, csr.rows + 1);
  return row_map;
}

template <class Exec, class Layout>
void touch_columns([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Layout& layout) {
  if constexpr (has_host_threads<Exec>)
    touch_slots(threads_of(exec), layout, layout.columns.data, layout.columns.width());
}

template <class Exec>
LAMINA_HOLDS_LAMBDAS BuiltLayout<CsrLayout> build_csr(const Exec& exec, const Pattern& pattern) {
  const CsrLayout csr = pattern.csr;
  BuiltLayout<CsrLayout> built{csr, pattern.arrays.sibling()};
  built.layout.longest_row = pattern.longest_row;
  built.layout.row_map = keep_row_map(exec, built.arrays, csr);
  built.layout.columns = built.arrays.allocate_indices("Lamina::csr::columns", csr.nnz, csr.cols);
  touch_columns(exec, built.layout);
  copy_indices(exec, built.layout.columns, csr.columns, csr.nnz);
  if (!gpu_schedule<Exec>() || csr.nnz == 0 || csr.rows + csr.nnz > GpuTuning::CsrProduct::most_small_positions)
    return built;
  const Index count = divide_up(csr.rows + csr.nnz, CsrLayout::small_tile) + 1;
  auto* starts = built.layout.tile_starts = built.arrays.allocate<CsrLayout::TileStart>("Lamina::csr::tiles", count);
  for_each_index(
      "Lamina::csr::tiles", exec, count, KOKKOS_LAMBDA(Index tile) {
        const Index row =
            first_where(0, csr.rows, [&](Index r) { return csr.row_map[r + 1] + r >= tile * CsrLayout::small_tile; });
        starts[tile] = {static_cast<std::int32_t>(row), static_cast<std::int32_t>(csr.row_map[row])};
      });
  return built;
}

extern template Pattern assemble(const DefaultExec&, const Arena&, const CooLayout&);
extern template Pattern canonical_pattern(const char*, const DefaultExec&, const Arena&, const CsrLayout&);
extern template BuiltLayout<CsrLayout> build_csr(const DefaultExec&, const Pattern&);

}  // namespace Lamina::Impl
