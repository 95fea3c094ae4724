// Which rank owns which rows and columns, and what the ranks must send each other. This is host code, with no Kokkos.
#pragma once

#include <optional>

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

// A rank owns a contiguous range of rows, and the elements of x for a contiguous range of columns.
struct Ownership {
  Index global_rows = 0;
  Index global_cols = 0;
  Index first_row = 0;
  Index first_col = 0;
  Index own_cols = 0;
  bool columns_like_rows = true;  // whether the two ranges are the same on every rank
};

struct Partition {
  Ownership own;
  std::vector<Index> col_starts;  // the first column of each rank, and then the number of columns
};

// Collective. If the ranks' numbers do not fit together, all throw.
Partition partition_of(const Ranks& ranks, Index rows, Index global_cols, const std::optional<Index>& own_cols);

void require_columns_like_rows(const char* operation, const Ownership& own, const char* needed_by);

struct Neighbour {
  int rank;
  Index count;
};

// Cuts `list` into one message for each neighbour, in order, with `count` items of `bytes` bytes each.
std::vector<Message> messages_of(const std::vector<Neighbour>& neighbours, void* list, Index bytes);

// A rank's entries in columns that other ranks own, as a small CSR matrix. Its columns are the ghosts (the elements of
// x that must be received), and its rows are the boundary (the local rows that use them).
struct OffRankPart {
  std::vector<Index> boundary;
  std::vector<Index> row_map;
  std::vector<Index> columns;     // indices into `ghosts`
  std::vector<Index> ghosts;      // global columns, in ascending order
  std::vector<Neighbour> owners;  // of the ghosts
};

// Builds it from the row and the global column of each such entry. The entries must be sorted by row.
OffRankPart off_rank_part(const Partition& partition, const std::vector<Index>& rows, std::vector<Index> columns);

// The elements of x that this rank must send, and the ranks that need them.
struct SendList {
  std::vector<Neighbour> users;
  std::vector<Index> elements;  // local indices, for one user after another
};

// Collective.
SendList send_list_of(const Ranks& ranks, const Ownership& own, OffRankPart& part);

}  // namespace Lamina::Impl
