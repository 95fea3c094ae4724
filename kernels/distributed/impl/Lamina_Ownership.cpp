// Works out the partition of a distributed matrix, and the lists for its halo exchange.
#include "kernels/distributed/impl/Lamina_Ownership.hpp"

#include <algorithm>

namespace Lamina::Impl {

Partition partition_of(const Ranks& ranks, Index rows, Index global_cols, const std::optional<Index>& own_cols) {
  const char* const operation = "DistributedMatrix";
  enum Field { its_rows, its_global_cols, names_cols, its_cols, fields };
  const std::vector<Index> all = ranks.gather(operation, {rows, global_cols, own_cols ? 1 : 0, own_cols.value_or(0)});
  const auto of = [&](int rank, Field field) { return all[rank * Index{fields} + field]; };

  // From here on all ranks check the same numbers, so either all of them throw or none does.
  Partition partition{{}, {0}};
  Ownership& own = partition.own;
  own.global_cols = of(0, its_global_cols);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (of(rank, its_global_cols) != own.global_cols) {
      fail(operation, "my_rows has ", own.global_cols, " columns on rank 0 but ", of(rank, its_global_cols),
           " on rank ", rank, "; every rank must give the columns of the whole matrix");
    }
    if (of(rank, names_cols) != of(0, names_cols))
      fail(operation, "DistributedOptions::own_cols is set on only one of ranks 0 and ", rank);
    if (rank == ranks.rank()) own.first_row = own.global_rows;
    own.global_rows += of(rank, its_rows);
  }
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const Index even_share = own.global_cols / ranks.size() + (rank < own.global_cols % ranks.size() ? 1 : 0);
    const Index by_default = own.global_rows == own.global_cols ? of(rank, its_rows) : even_share;
    const Index cols = own_cols ? of(rank, its_cols) : by_default;
    const Index left = own.global_cols - partition.col_starts.back();
    if (cols < 0 || cols > left || (rank + 1 == ranks.size() && cols != left)) {
      fail(operation, "DistributedOptions::own_cols is ", cols, " on rank ", rank, ", where ", left, " of the ",
           own.global_cols, " columns are left; over all ranks it must add up to them");
    }
    own.columns_like_rows = own.columns_like_rows && cols == of(rank, its_rows);
    partition.col_starts.push_back(partition.col_starts.back() + cols);
  }
  own.first_col = partition.col_starts[ranks.rank()];
  own.own_cols = partition.col_starts[ranks.rank() + 1] - own.first_col;
  return partition;
}

void require_columns_like_rows(const char* operation, const Ownership& own, const char* needed_by) {
  if (own.columns_like_rows) return;
  if (own.global_rows != own.global_cols)
    fail(operation, needed_by, " needs a square matrix, but this one is ", own.global_rows, " x ", own.global_cols);
  fail(operation, needed_by, " needs the columns split like the rows, but DistributedOptions::own_cols differs");
}

std::vector<Message> messages_of(const std::vector<Neighbour>& neighbours, void* list, Index bytes) {
  std::vector<Message> messages;
  messages.reserve(neighbours.size());
  auto* next = static_cast<char*>(list);
  for (const Neighbour& neighbour : neighbours) {
    messages.push_back({neighbour.rank, next, neighbour.count * bytes});
    next += neighbour.count * bytes;
  }
  return messages;
}

OffRankPart off_rank_part(const Partition& partition, const std::vector<Index>& rows, std::vector<Index> columns) {
  OffRankPart part;
  for (std::size_t entry = 0; entry < rows.size(); ++entry) {
    if (entry > 0 && rows[entry] == rows[entry - 1]) continue;
    part.boundary.push_back(rows[entry]);
    part.row_map.push_back(static_cast<Index>(entry));
  }
  part.row_map.push_back(static_cast<Index>(rows.size()));

  std::vector<Index>& ghosts = part.ghosts;
  ghosts = columns;
  std::sort(ghosts.begin(), ghosts.end());
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  for (Index& column : columns) column = std::lower_bound(ghosts.begin(), ghosts.end(), column) - ghosts.begin();
  part.columns = std::move(columns);

  const std::vector<Index>& starts = partition.col_starts;
  for (auto first = ghosts.begin(); first != ghosts.end();) {
    const auto owner_end = std::upper_bound(starts.begin(), starts.end(), *first);
    const auto last = std::lower_bound(first, ghosts.end(), *owner_end);
    part.owners.push_back({static_cast<int>(owner_end - starts.begin() - 1), last - first});
    first = last;
  }
  return part;
}

SendList send_list_of(const Ranks& ranks, const Ownership& own, OffRankPart& part) {
  const char* const operation = "DistributedMatrix";
  std::vector<Index> counts(ranks.size());
  for (const Neighbour& owner : part.owners) counts[owner.rank] = owner.count;
  counts = ranks.all_to_all(operation, counts);
  SendList sends;
  ranks.all_or_none(operation, [&] {
    Index total = 0;
    for (int rank = 0; rank < ranks.size(); ++rank) {
      if (counts[rank] > 0) sends.users.push_back({rank, counts[rank]});
      total += counts[rank];
    }
    sends.elements.resize(total);
  });
  ranks.exchange(operation, messages_of(sends.users, sends.elements.data(), sizeof(Index)),
                 messages_of(part.owners, part.ghosts.data(), sizeof(Index)), [] {});
  for (Index& element : sends.elements) element -= own.first_col;
  return sends;
}

}  // namespace Lamina::Impl
