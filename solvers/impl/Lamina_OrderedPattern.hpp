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

// Whether most rows in a sample have a column that is far from the diagonal, under a numbering. A ghost counts as far
// only before one is found, since it then follows its owner's order. Waits.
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
          if (new_of_old && column >= csr.rows) continue;
          const Index distance = new_of_old ? new_of_old[column] - new_of_old[row] : column - row;
          if (larger(distance, -distance) > far) return Index{1};
        }
        return Index{0};
      });
  return 2 * count > samples;
}

// Moves the other unknowns of each node to where its first one is in an order of the columns, and drops any ghosts.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void keep_own_nodes_together(const Exec& exec, Indices order, const Shape& shape, int node_size) {
  Scratch scratch = scratch_of(exec);
  const Indices apart = Indices::of(scratch.get<std::int32_t>(shape.cols));
  copy_indices(exec, apart, order, shape.cols);
  const auto unknowns_at = KOKKOS_LAMBDA(Index place) {
    return Index{place < shape.cols && apart[place] < shape.rows && apart[place] % node_size == 0 ? node_size : 0};
  };
  scan_sizes(
      "Lamina::renumber::nodes", exec, shape.cols, unknowns_at, KOKKOS_LAMBDA(Index place, Index first) {
        for (Index unknown = 0; unknown < unknowns_at(place); ++unknown)
          order.set(first + unknown, apart[place] + unknown);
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

// The graph of a rank's rows, in which its ghosts are vertices too. Each has one edge, to the last row that needs it,
// and so joins that row's cluster.
template <class Exec>
LAMINA_HOLDS_LAMBDAS CsrLayout with_rows_for_ghosts(const Exec& exec, Arena& arrays, const CsrLayout& csr) {
  const Index ghosts = csr.cols - csr.rows;
  const Indices row_map = arrays.allocate_indices("Lamina::renumber::row_map", csr.cols + 1, csr.nnz + ghosts);
  auto* const columns = arrays.allocate<Vertex>("Lamina::renumber::columns", csr.nnz + ghosts);
  for_each_index(
      "Lamina::renumber::row_map", exec, csr.cols + 1,
      KOKKOS_LAMBDA(Index row) { row_map.set(row, row < csr.rows ? csr.row_map[row] : csr.nnz + row - csr.rows); });
  fill_zero(exec, columns + csr.nnz, ghosts);
  visit_entries(
      "Lamina::renumber::ghost_rows", exec, scratch_of(exec), csr, KOKKOS_LAMBDA(Index row, Index entry) {
        const Vertex column = columns[entry] = static_cast<Vertex>(csr.columns[entry]);
        if (column >= csr.rows)
          Kokkos::atomic_fetch_max(columns + csr.nnz + column - csr.rows, static_cast<Vertex>(row));
      });
  return CsrLayout::of(csr.cols, csr.cols, csr.nnz + ghosts, row_map, Indices::of(columns));
}

// Returns the locality_order of the rows if that brings their columns close.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Numbering find_numbering(const Exec& exec, Arena& arrays, const Pattern& pattern, int node_size) {
  const CsrLayout csr = pattern.csr;
  if (pattern.map.starts || csr.nnz > max_int32 || !csr.fits_int32() || !most_rows_reach_far(exec, csr, {})) return {};
  Arena own = arrays.sibling(), temporary = arrays.sibling();
  const Numbering numbering{own.allocate_indices("Lamina::renumber::order", csr.cols, csr.cols),
                            own.allocate_indices("Lamina::renumber::places", csr.rows, csr.cols)};
  order_by_clusters(exec, csr.cols == csr.rows ? csr : with_rows_for_ghosts(exec, temporary, csr),
                    numbering.old_of_new);
  if (node_size > 1 || csr.cols > csr.rows) keep_own_nodes_together(exec, numbering.old_of_new, csr, node_size);
  for_each_index(
      "Lamina::renumber::places", exec, csr.rows,
      KOKKOS_LAMBDA(Index i) { numbering.new_of_old.set(numbering.old_of_new[i], i); });
  if (most_rows_reach_far(exec, csr, numbering.new_of_old)) return {};
  arrays.share(own);
  return numbering;
}

// The sorted pattern of a square matrix, or of a rank's rows of one, in the numbering that a solver works in.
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
    Pattern sorted = result.pattern;
    sorted.csr.cols = sorted.csr.rows;  // which leaves out any ghosts
    result.is_stencil = dia_fill(sorted.csr, sorted.longest_row) <= most_stencil_fill &&
                        dia_fill(sorted.csr, find_diagonals(exec, sorted).count) <= most_stencil_fill;
    return result;
  }

  // For vectors whose elements have this size. Synchronises.
  template <class Exec>
  void choose_numbering(const Exec& exec, Index element_bytes) {
    const Index least_bytes =
        on_host<Exec> ? CpuTuning::Solver::least_renumbered_bytes : GpuTuning::Solver::least_renumbered_bytes;
    numbering_arrays = pattern.arrays.sibling();
    if (!is_stencil && pattern.csr.rows > 0 && pattern.csr.cols * element_bytes >= least_bytes)
      numbering = find_numbering(exec, numbering_arrays, pattern, node_size);
  }

  // The same, and it puts the pattern into that numbering, with a map from the values of the original.
  template <class Exec>
  void renumber_if_it_pays(const Exec& exec, Index element_bytes) {
    choose_numbering(exec, element_bytes);
    if (numbering.old_of_new) pattern = permuted(exec, pattern, numbering);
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
