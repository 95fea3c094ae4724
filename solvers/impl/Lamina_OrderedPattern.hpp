// A solver owns its vectors, so it can renumber a CSR matrix out of sight, to bring its columns close together.
#pragma once

#include "formats/dia/impl/Lamina_DiaBuilder.hpp"
#include "formats/impl/Lamina_Source.hpp"
#include "kernels/algebra/impl/Lamina_Clustering.hpp"

namespace Lamina::Impl {

// Both are null for the user's numbering.
struct Numbering {
  Indices old_of_new;
  Indices new_of_old;
};

// Whether most rows in a sample have a column that is far from the diagonal, under a numbering. Waits.
template <class Exec>
LAMINA_HOLDS_LAMBDAS bool most_rows_reach_far(const Exec& exec, const CsrLayout& csr, Indices new_of_old) {
  constexpr Index samples = 1024;
  const Index far = csr.rows / 16;
  const auto count = sum_over(
      "Lamina::renumber::reach", exec, samples, KOKKOS_LAMBDA(Index sample) {
        const auto row = static_cast<Index>(hash_of(0, sample) % csr.rows);
        const Index begin = csr.row_map[row];
        for (Index entry = begin; entry < begin + smaller<Index>(csr.length(row), 64); ++entry) {
          const Index column = csr.columns[entry];
          const Index distance = new_of_old ? new_of_old[column] - new_of_old[row] : column - row;
          if (larger(distance, -distance) > far) return Index{1};
        }
        return Index{0};
      });
  return 2 * count > samples;
}

// Moves the other unknowns of each node to where its first one is in an order.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void keep_nodes_together(const Exec& exec, Indices order, Index rows, int node_size) {
  Scratch scratch = scratch_of(exec);
  const Indices apart = Indices::of(scratch.get<std::int32_t>(rows));
  copy_indices(exec, apart, order, rows);
  scan_sizes(
      "Lamina::renumber::nodes", exec, rows,
      KOKKOS_LAMBDA(Index place) { return Index{apart[place] % node_size == 0 ? node_size : 0}; },
      KOKKOS_LAMBDA(Index place, Index first) {
        if (place == rows || apart[place] % node_size != 0) return;
        for (int unknown = 0; unknown < node_size; ++unknown) order.set(first + unknown, apart[place] + unknown);
      });
}

// For a pattern whose entries 32 bits can count, and each of which has one source. Waits.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Pattern permuted(const Exec& exec, const Pattern& pattern, const Numbering& numbering) {
  using Key = SortKey<std::int32_t>;
  const CsrLayout old = pattern.csr;
  const ValueMap map = pattern.map;
  Arena arrays = pattern.arrays.sibling(), map_arrays = arrays.sibling(), temporary = arrays.sibling();
  CsrLayout csr = old;
  csr.row_map = arrays.allocate_indices("Lamina::pattern::row_map", old.rows + 1, old.nnz);
  csr.columns = arrays.allocate_indices("Lamina::pattern::columns", old.nnz, old.cols);
  ValueMap sources = ValueMap::identity(map.sources);
  sources.order = map_arrays.allocate_indices("Lamina::value_map::order", old.nnz, old.nnz);
  scan_sizes(
      "Lamina::renumber::row_map", exec, old.rows,
      KOKKOS_LAMBDA(Index row) { return old.length(numbering.old_of_new[row]); }, StoreIn{csr.row_map});
  auto* const keys = temporary.allocate<Key>("Lamina::renumber::keys", old.nnz);
  const Scratch scratch = scratch_of(exec);
  // The old entries are read in their order, since a scattered store does not hold a thread up as a load does.
  visit_entries(
      "Lamina::renumber::keys", exec, scratch, old, KOKKOS_LAMBDA(Index row, Index entry) {
        keys[csr.row_map[numbering.new_of_old[row]] + entry - old.row_map[row]] =
            Key::of(numbering.new_of_old[old.columns[entry]], map.source(entry));
      });
  sort_rows(
      exec, scratch, temporary, csr, keys, KOKKOS_LAMBDA(Index, Index entry, Key key) {
        csr.columns.set(entry, key.column);
        sources.order.set(entry, key.item);
      });
  fence(exec);
  return {csr, pattern.longest_row, sources, arrays, map_arrays};
}

// Puts `pattern` into locality_order, with a map from the values of the original, if that brings its columns close.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Numbering renumber(const Exec& exec, Arena& arrays, Pattern& pattern, int node_size) {
  const CsrLayout csr = pattern.csr;
  if (pattern.map.starts || csr.nnz > max_int32 || !csr.fits_int32() || !most_rows_reach_far(exec, csr, {})) return {};
  Arena own = arrays.sibling();
  const Numbering numbering{own.allocate_indices("Lamina::renumber::order", csr.rows, csr.rows),
                            own.allocate_indices("Lamina::renumber::places", csr.rows, csr.rows)};
  order_by_clusters(exec, csr, numbering.old_of_new);
  if (node_size > 1) keep_nodes_together(exec, numbering.old_of_new, csr.rows, node_size);
  for_each_index(
      "Lamina::renumber::places", exec, csr.rows,
      KOKKOS_LAMBDA(Index i) { numbering.new_of_old.set(numbering.old_of_new[i], i); });
  if (most_rows_reach_far(exec, csr, numbering.new_of_old)) return {};

  pattern = permuted(exec, pattern, numbering);
  arrays.share(own);
  return numbering;
}

// The sorted pattern of a square matrix, in the numbering that a solver works in.
struct OrderedPattern {
  // With more slots than this for each entry, a matrix is no stencil.
  static constexpr double most_stencil_fill = 1.5;

  Pattern pattern;
  bool is_stencil = false;
  int node_size = 1;  // so many unknowns in turn stay together
  Numbering numbering = {};
  Arena numbering_arrays = {};

  // In the user's numbering. Synchronises.
  template <class Exec>
  static OrderedPattern of(const Exec& exec, const CsrLayout& csr) {
    OrderedPattern result{canonical_pattern("Solver", exec, arena_in<typename Exec::memory_space>(exec), csr)};
    const Pattern& sorted = result.pattern;
    result.is_stencil = dia_fill(sorted.csr, sorted.longest_row) <= most_stencil_fill &&
                        dia_fill(sorted.csr, find_diagonals(exec, sorted).count) <= most_stencil_fill;
    return result;
  }

  // For vectors whose elements have this size. Synchronises.
  template <class Exec>
  void renumber_if_it_pays(const Exec& exec, Index element_bytes) {
    const Index least_bytes =
        on_host<Exec> ? CpuTuning::Solver::least_renumbered_bytes : GpuTuning::Solver::least_renumbered_bytes;
    if (is_stencil || pattern.csr.rows * element_bytes < least_bytes) return;
    numbering_arrays = pattern.arrays.sibling();
    numbering = renumber(exec, numbering_arrays, pattern, node_size);
  }

  // The matrix may lie in other arrays than the one that this was made from, which may be gone.
  template <class T>
  Source<T> source(const Sparse<const T>& matrix) const {
    Source<T> result{pattern, matrix.all_values()};
    if (pattern.arrays.blocks().empty()) {
      result.pattern.csr.row_map = matrix.csr.row_map;
      result.pattern.csr.columns = matrix.csr.columns;
    }
    return result;
  }
};

}  // namespace Lamina::Impl
