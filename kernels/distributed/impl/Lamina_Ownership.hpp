// Which rank has which rows and columns, and what the ranks therefore send each other. Host code, with no Kokkos.
#pragma once

#include <optional>

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

// A rank has a stretch of the rows, and the elements of x for a stretch of the columns.
struct Ownership {
  Index global_rows = 0;
  Index global_cols = 0;
  Index first_row = 0;
  Index first_col = 0;
  Index own_cols = 0;
  bool columns_like_rows = true;  // on every rank
};

struct Partition {
  Ownership own;
  std::vector<Index> col_starts;  // of each rank, and then the end
};

// Collective. If the ranks' numbers do not fit together, all throw.
Partition partition_of(const Ranks& ranks, Index rows, Index global_cols, const std::optional<Index>& own_cols);

void require_columns_like_rows(const char* operation, const Ownership& own, const char* needed_by);

struct Neighbour {
  int rank;
  Index count;
};

// The stretches of `list` that belong to the neighbours, one after another, at `bytes` for each of their counts.
std::vector<Message> messages_of(const std::vector<Neighbour>& neighbours, void* list, Index bytes);

// A rank's entries in the columns of others, as a small matrix: from the ghosts (the elements of x that it needs) to
// its boundary (the rows that need them).
struct OffRankPart {
  std::vector<Index> boundary;
  std::vector<Index> row_map;
  std::vector<Index> columns;     // places among the ghosts
  std::vector<Index> ghosts;      // global columns, rising
  std::vector<Neighbour> owners;  // of the ghosts
};

// From each such entry's row and global column. The rows must not fall.
OffRankPart off_rank_part(const Partition& partition, const std::vector<Index>& rows, std::vector<Index> columns);

// The elements of x that other ranks need.
struct SendList {
  std::vector<Neighbour> users;
  std::vector<Index> elements;  // counted on this rank
};

// Collective.
SendList send_list_of(const Ranks& ranks, const Ownership& own, OffRankPart& part);

}  // namespace Lamina::Impl
