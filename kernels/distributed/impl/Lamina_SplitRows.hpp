// Splits the pattern of a rank's rows into its own columns and the rest. Only the rest visits the host.
#pragma once

#include "core/impl/Lamina_Staging.hpp"
#include "formats/impl/Lamina_Pattern.hpp"
#include "kernels/distributed/impl/Lamina_Halo.hpp"

namespace Lamina::Impl {

// Both patterns take their values from those of the whole rows.
struct SplitPattern {
  Pattern own;
  Pattern off_rank;
  Halo halo;
};

// Some entries of a matrix, as a matrix.
struct Selection {
  CsrLayout csr;
  Indices sources;  // each entry's number in the whole
  Arena arrays;     // those of csr
};

struct IsOffRank {
  Indices columns;
  Index first;
  Index count;

  KOKKOS_FUNCTION Index operator()(Index entry) const {
    return columns[entry] < first || columns[entry] - first >= count ? 1 : 0;
  }
};

struct Separated {
  Selection own;
  Indices off_sources;
  std::vector<Index> off_rows;
  std::vector<Index> off_columns;
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS Separated separate_entries(const Exec& exec, Arena& temporary, const CsrLayout& csr,
                                                const IsOffRank& is_off_rank, Index off_count) {
  const Index own_count = csr.nnz - off_count;
  Arena arrays = temporary.sibling();
  const Indices row_map = arrays.allocate_indices("Lamina::split::row_map", csr.rows + 1, own_count);
  const Indices columns = arrays.allocate_indices("Lamina::split::columns", own_count, is_off_rank.count);
  const Indices sources = temporary.allocate_indices("Lamina::split::sources", own_count, csr.nnz);
  const Indices off_sources = temporary.allocate_indices("Lamina::split::off_sources", off_count, csr.nnz);
  auto* off_rows = temporary.allocate<Index>("Lamina::split::off_rows", off_count);
  auto* off_columns = temporary.allocate<Index>("Lamina::split::off_columns", off_count);
  scan_sizes(
      "Lamina::split::entries", exec, csr.nnz, is_off_rank, KOKKOS_LAMBDA(Index entry, Index off_before) {
        if (entry == csr.nnz) return;
        if (is_off_rank(entry) == 0) {
          sources.set(entry - off_before, entry);
          columns.set(entry - off_before, csr.columns[entry] - is_off_rank.first);
        } else {
          off_sources.set(off_before, entry);
          off_rows[off_before] = csr.row_of(entry);
          off_columns[off_before] = csr.columns[entry];
        }
      });
  for_each_index(
      "Lamina::split::row_map", exec, csr.rows + 1, KOKKOS_LAMBDA(Index row) {
        row_map.set(row, csr.row_map[row] - first_where(0, off_count, [&](Index e) { return off_rows[e] >= row; }));
      });
  Separated result{{CsrLayout::of(csr.rows, is_off_rank.count, own_count, row_map, columns), sources, arrays},
                   off_sources,
                   std::vector<Index>(off_count),
                   std::vector<Index>(off_count)};
  using Memory = typename Exec::memory_space;
  copy_bytes<Kokkos::HostSpace, Memory>(exec, result.off_rows.data(), off_rows, off_count * sizeof(Index));
  copy_bytes<Kokkos::HostSpace, Memory>(exec, result.off_columns.data(), off_columns, off_count * sizeof(Index));
  fence(exec);
  return result;
}

template <class Exec>
LAMINA_HOLDS_LAMBDAS Pattern pattern_of(const Exec& exec, const Selection& part, Index whole_count) {
  Pattern pattern = canonical_pattern("DistributedMatrix", exec, part.arrays, part.csr);
  pattern.arrays.share(part.arrays);
  // Its map starts from the selection, and must start from the whole.
  const ValueMap inner = pattern.map;
  const Indices sources = part.sources;
  Arena map_arrays = part.arrays.sibling();
  ValueMap map = ValueMap::identity(whole_count);
  map.order = map_arrays.allocate_indices("Lamina::value_map::order", part.csr.nnz, whole_count);
  for_each_index(
      "Lamina::split::order", exec, part.csr.nnz,
      KOKKOS_LAMBDA(Index place) { map.order.set(place, sources[inner.source(place)]); });
  if (inner.starts) {
    map.starts = map_arrays.allocate_indices("Lamina::value_map::starts", pattern.csr.nnz + 1, part.csr.nnz);
    copy_indices(exec, map.starts, inner.starts, pattern.csr.nnz + 1);
  }
  fence(exec);
  pattern.map = map;
  pattern.map_arrays = map_arrays;
  return pattern;
}

template <class Exec>
RowList upload_rows(const Exec& exec, Arena& arrays, const std::vector<Index>& list, Index largest) {
  return {upload_indices("Lamina::halo::indices", exec, arrays, list, largest), static_cast<Index>(list.size())};
}

// The rows must be in ascending order.
template <class Exec>
const HeldWord* upload_bitmap(const Exec& exec, Arena& arrays, const std::vector<Index>& rows, Index row_count) {
  if (rows.empty()) return nullptr;
  std::vector<HeldWord> words(divide_up(row_count, 32));
  for (const Index row : rows) words[row / 32].bits |= 1U << (row % 32);
  for (std::size_t i = 1; i < words.size(); ++i)
    words[i].held_before = words[i - 1].held_before + count_bits(words[i - 1].bits);
  auto* copy = arrays.allocate<HeldWord>("Lamina::halo::bitmap", static_cast<Index>(words.size()));
  copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, copy, words.data(), words.size() * sizeof(HeldWord));
  fence(exec);
  return copy;
}

// The part of the work that needs no messages: everything but the list of elements to send.
template <class Exec>
OffRankPart split_own_rows(const Exec& exec, const CsrLayout& csr, const Partition& partition, SplitPattern& split) {
  const Ownership& own = partition.own;
  const Arena& memory = split.halo.arrays;
  const IsOffRank is_off_rank{csr.columns, own.first_col, own.own_cols};
  const Index off_count = sum_over("Lamina::split::count", exec, csr.nnz, is_off_rank);
  if (off_count == 0 && (own.first_col == 0 || csr.nnz == 0)) {
    split.own = canonical_pattern("DistributedMatrix", exec, memory,
                                  CsrLayout::of(csr.rows, own.own_cols, csr.nnz, csr.row_map, csr.columns));
    return {};
  }
  check_csr("DistributedMatrix", exec, csr);
  Arena temporary = memory.sibling();
  Separated entries = separate_entries(exec, temporary, csr, is_off_rank, off_count);
  split.own = pattern_of(exec, entries.own, csr.nnz);

  OffRankPart part = off_rank_part(partition, entries.off_rows, std::move(entries.off_columns));
  split.halo.owners = part.owners;
  split.halo.ghosts = static_cast<Index>(part.ghosts.size());
  split.halo.boundary = upload_rows(exec, split.halo.arrays, part.boundary, csr.rows);
  split.halo.is_boundary = upload_bitmap(exec, split.halo.arrays, part.boundary, csr.rows);
  Selection off_rank{{}, entries.off_sources, memory.sibling()};
  off_rank.csr = CsrLayout::of(split.halo.boundary.count, split.halo.ghosts, off_count,
                               upload_rows(exec, off_rank.arrays, part.row_map, off_count).rows,
                               upload_rows(exec, off_rank.arrays, part.columns, split.halo.ghosts).rows);
  split.off_rank = pattern_of(exec, off_rank, csr.nnz);
  return part;
}

// Collective. The results lie in the memory space of `memory`, and may point into the arrays of `csr`.
template <class Exec>
SplitPattern split_rows(const Exec& exec, const Arena& memory, const Communicator& communicator,
                        const Partition& partition, const CsrLayout& csr) {
  const Ranks& ranks = communicator.impl_ranks();
  SplitPattern split;
  Halo& halo = split.halo;
  halo.communicator = communicator;
  halo.own = partition.own;
  halo.arrays = memory.sibling();
  OffRankPart part;
  ranks.all_or_none("DistributedMatrix", [&] { part = split_own_rows(exec, csr, partition, split); });
  const SendList send_list = send_list_of(ranks, halo.own, part);
  ranks.all_or_none("DistributedMatrix", [&] {
    halo.users = send_list.users;
    halo.sent = upload_rows(exec, halo.arrays, send_list.elements, halo.own.own_cols);
  });
  return split;
}

extern template SplitPattern split_rows(const DefaultExec&, const Arena&, const Communicator&, const Partition&,
                                        const CsrLayout&);

}  // namespace Lamina::Impl
