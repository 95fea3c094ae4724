// Which rank owns which rows or columns. This is host code, with no Kokkos.
#pragma once

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

// Each rank owns a contiguous range of the global numbers, in the order of the ranks.
struct Partition {
  std::vector<Index> starts = {0, 0};  // of each rank, and then the end
  int rank = 0;                        // this process

  // Collective.
  static Partition of(const char* operation, const Ranks& ranks, Index own_count);

  Index first() const { return starts[rank]; }
  Index count() const { return starts[rank + 1] - first(); }
  Index total() const { return starts.back(); }
  int owner_of(Index number) const;

  // With each number standing for `factor` of them.
  Partition times(Index factor) const;

  // Neighbouring ranks give theirs to the first of them, until that has at least `least`, or has all.
  Partition gathered(Index least) const;
};

// That of the rows and that of the columns. The owner of a column has that element of x, in y = A x.
struct MatrixPartition {
  Partition rows;
  Partition cols;
  bool is_split_alike = rows.starts == cols.starts;  // kept, since products ask for it

  // Collective. If the ranks' numbers do not fit together, all throw. Only triplets state the number of all rows.
  static MatrixPartition of(const Ranks& ranks, Index own_rows, const std::optional<Index>& own_cols, Index global_cols,
                            const std::optional<Index>& global_rows);

  void require_columns_like_rows(const char* operation, const char* needed_by) const;
};

// Throws unless the two are the same. The names are such as "the columns of A".
void require_same_partition(const char* operation, const char* name, const Partition& partition, const char* other_name,
                            const Partition& other);

// Returns the numbers in rising order and once each, together with the other unknowns of their nodes.
std::vector<Index> sorted_in_whole_nodes(std::vector<Index> numbers, Index node_size);

// Sorts `items` by the owners of their numbers, stably, and returns those ranks.
std::vector<Neighbour> sort_by_owner(const Partition& partition, const std::vector<Index>& numbers,
                                     std::vector<Index>& items);

// Cuts `list` into one message for each neighbour, in order, with `count` items of `bytes` bytes each.
std::vector<Message> messages_of(const std::vector<Neighbour>& neighbours, void* list, Index bytes);

Index items_of(const std::vector<Neighbour>& neighbours);

}  // namespace Lamina::Impl
