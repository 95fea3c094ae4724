// Every conversion starts from a canonical pattern: compressed rows whose columns rise strictly.
#pragma once

#include "core/impl/Lamina_Marks.hpp"
#include "formats/csr/impl/Lamina_SortRows.hpp"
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

// Triplets in the order of their rows and columns, without those that have a negative index.
template <class Number>
struct SortedTriplets {
  SortKey<Number>* keys;  // the first of each row has the bits of its column inverted

  KOKKOS_FUNCTION Index triplet(Index place) const { return keys[place].item; }
  KOKKOS_FUNCTION Number column(Index place) const { return larger<Number>(keys[place].column, ~keys[place].column); }
  KOKKOS_FUNCTION bool repeats(Index place) const {
    return keys[place].column >= 0 && keys[place].column == column(place - 1);
  }
};

// Number is the narrowest type that counts both the triplets and the columns.
template <class Number, class Exec>
LAMINA_HOLDS_LAMBDAS Pattern assemble_with(const Exec& exec, const Arena& memory, const CooLayout& coo) {
  using Key = SortKey<Number>;
  Pattern pattern{{}, 0, {}, memory.sibling(), memory.sibling()};
  Arena temporary = memory.sibling();
  Scratch scratch = scratch_of(exec);
  auto* const keys = temporary.allocate<Key>("Lamina::assemble::keys", 2 * coo.nnz);
  const SortedTriplets<Number> sorted{keys + coo.nnz};
  const Indices starts = Indices::of(scratch.get<Number>(coo.rows + 1));
  const auto count = group_into_rows(
      exec, scratch, coo.nnz, KOKKOS_LAMBDA(Index t) { return coo.columns[t] < 0 ? Index{-1} : coo.row_indices[t]; },
      KOKKOS_LAMBDA(Index t) { return Key::of(coo.columns[t], t); },
      Indices::of(reinterpret_cast<Number*>(sorted.keys)), coo.rows, starts, keys);
  sort_rows(
      exec, scratch, temporary, CsrLayout::of(coo.rows, coo.cols, count, starts, {}), keys,
      KOKKOS_LAMBDA(Index row, Index place, Key key) {
        sorted.keys[place] = {place == starts[row] ? ~key.column : key.column, key.item};
      });

  const Marks repeats{scratch.get<Marks::Word>(Marks::words_for(count))};
  const auto farthest = max_over(
      "Lamina::assemble::repeats", exec, Marks::words_for(count), KOKKOS_LAMBDA(Index word) {
        Index distance = 0;
        std::uint32_t bits = 0;
        for (Index place = word * Marks::word_size; place < smaller((word + 1) * Marks::word_size, count); ++place) {
          if (sorted.repeats(place)) bits |= Marks::bit_of(place);
          distance = larger(distance, larger(sorted.triplet(place) - place, place - sorted.triplet(place)));
        }
        repeats.words[word].bits = bits;
        return distance;
      });
  const Index nnz = count - count_marks(exec, repeats, count);

  ValueMap map = ValueMap::identity(coo.nnz);
  if (farthest > INT16_MAX) {
    map.order = pattern.map_arrays.allocate_indices("Lamina::value_map::order", count, coo.nnz);
  } else if (farthest > 0) {
    map.shifts = pattern.map_arrays.allocate<std::int16_t>("Lamina::value_map::shifts", count);
  }
  if (nnz < count) map.starts = pattern.map_arrays.allocate_indices("Lamina::value_map::starts", nnz + 1, coo.nnz);
  const Indices row_map = pattern.arrays.allocate_indices("Lamina::pattern::row_map", coo.rows + 1, nnz);
  const Indices columns = pattern.arrays.allocate_indices("Lamina::pattern::columns", nnz, coo.cols);
  for_each_index(
      "Lamina::assemble::columns", exec, count, KOKKOS_LAMBDA(Index place) {
        if (map.order) map.order.set(place, sorted.triplet(place));
        if (map.shifts != nullptr) map.shifts[place] = static_cast<std::int16_t>(sorted.triplet(place) - place);
        if (map.starts && place == 0) map.starts.set(nnz, count);
        if (repeats.has(place)) return;
        const Index entry = place - repeats.before(place);
        columns.set(entry, sorted.column(place));
        if (map.starts) map.starts.set(entry, place);
      });
  for_each_index(
      "Lamina::assemble::row_map", exec, coo.rows + 1,
      KOKKOS_LAMBDA(Index row) { row_map.set(row, starts[row] - repeats.before(starts[row])); });

  pattern.csr = scheduled<Exec>(CsrLayout::of(coo.rows, coo.cols, nnz, row_map, columns));
  pattern.map = map;
  pattern.longest_row = longest_row_of(exec, row_map, coo.rows);
  fence(exec);
  return pattern;
}

// From checked triplets, in the memory space of `memory`. Repeats are added in the order of their triplets.
template <class Exec>
Pattern assemble(const Exec& exec, const Arena& memory, const CooLayout& coo) {
  if (larger(coo.nnz, coo.cols) > max_int32) return assemble_with<Index>(exec, memory, coo);
  return assemble_with<std::int32_t>(exec, memory, coo);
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
