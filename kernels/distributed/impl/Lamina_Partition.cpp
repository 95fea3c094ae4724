#include "kernels/distributed/impl/Lamina_Partition.hpp"

#include <algorithm>
#include <map>

namespace Lamina::Impl {
namespace {

// Where rows are numbered at random, a rank has very many ghosts, but in a range that a bitmap sorts far sooner.
void sort_without_repeats(std::vector<Index>& numbers) {
  if (numbers.empty()) return;
  const auto [least, largest] = std::minmax_element(numbers.begin(), numbers.end());
  const Index first = *least, range = *largest - first + 1;
  if (range > 16 * static_cast<Index>(numbers.size())) {
    std::sort(numbers.begin(), numbers.end());
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    return;
  }
  std::vector<bool> occurs(range);
  for (const Index number : numbers) occurs[number - first] = true;
  numbers.clear();
  for (Index i = 0; i < range; ++i) {
    if (occurs[i]) numbers.push_back(first + i);
  }
}

}  // namespace

Partition Partition::of(const char* operation, const Ranks& ranks, Index own_count) {
  Partition partition{{0}, ranks.rank()};
  for (const Index count : ranks.gather(operation, {own_count})) partition.starts.push_back(partition.total() + count);
  return partition;
}

int Partition::owner_of(Index number) const {
  return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), number) - starts.begin() - 1);
}

Partition Partition::times(Index factor) const {
  Partition result = *this;
  for (Index& start : result.starts) start *= factor;
  return result;
}

Partition Partition::gathered(Index least) const {
  // A boundary stays if it leaves enough on both sides. Any other moves up to the next one that stays.
  std::vector<bool> stays(starts.size(), true);
  Index last = 0;
  for (std::size_t i = 1; i + 1 < starts.size(); ++i) {
    stays[i] = starts[i] == last || (starts[i] - last >= least && total() - starts[i] >= least);
    if (stays[i]) last = starts[i];
  }
  Partition result = *this;
  for (std::size_t i = starts.size() - 1; i-- > 0;) {
    if (!stays[i]) result.starts[i] = result.starts[i + 1];
  }
  return result;
}

MatrixPartition MatrixPartition::of(const Ranks& ranks, Index own_rows, const std::optional<Index>& own_cols,
                                    Index global_cols, const std::optional<Index>& global_rows) {
  const char* const operation = "DistributedMatrix";
  enum Field { its_rows, names_cols, its_cols, its_global_cols, its_global_rows, fields };
  const std::vector<Index> all = ranks.gather(
      operation, {own_rows, own_cols ? 1 : 0, own_cols.value_or(0), global_cols, global_rows.value_or(-1)});
  const auto of = [&](int rank, Field field) { return all[rank * Index{fields} + field]; };

  // From here on all ranks check the same numbers, so either all of them throw or none does.
  Partition rows{{0}, ranks.rank()}, cols = rows;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const auto& [field, name] : {std::pair(its_global_cols, "columns"), std::pair(its_global_rows, "rows")}) {
      if (of(rank, field) == of(0, field)) continue;
      fail(operation, global_rows ? "the triplets' matrix" : "my_rows", " has ", of(0, field), " ", name,
           " on rank 0 but ", of(rank, field), " on rank ", rank, "; every rank must give the ", name,
           " of the whole matrix");
    }
    if (of(rank, names_cols) != of(0, names_cols))
      fail(operation, "DistributedOptions::own_cols is set on only one of ranks 0 and ", rank);
    if (of(rank, its_rows) < 0 || of(rank, its_rows) > INT64_MAX - rows.total())
      fail(operation, "own_rows is ", of(rank, its_rows), " on rank ", rank);
    rows.starts.push_back(rows.total() + of(rank, its_rows));
  }
  if (global_rows && *global_rows != rows.total())
    fail(operation, "own_rows adds up to ", rows.total(), " over the ranks, but the triplets' matrix has ",
         *global_rows, " rows");
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const Index even_share = global_cols / ranks.size() + (rank < global_cols % ranks.size() ? 1 : 0);
    const Index by_default = rows.total() == global_cols ? of(rank, its_rows) : even_share;
    const Index count = own_cols ? of(rank, its_cols) : by_default, left = global_cols - cols.total();
    if (count < 0 || count > left || (rank + 1 == ranks.size() && count != left)) {
      fail(operation, "DistributedOptions::own_cols is ", count, " on rank ", rank, ", where ", left, " of the ",
           global_cols, " columns are left; over all ranks it must add up to them");
    }
    cols.starts.push_back(cols.total() + count);
  }
  return {rows, cols};
}

void MatrixPartition::require_columns_like_rows(const char* operation, const char* needed_by) const {
  if (rows.total() != cols.total())
    fail(operation, needed_by, " needs a square matrix, but this one is ", rows.total(), " x ", cols.total());
  if (!is_split_alike)
    fail(operation, needed_by, " needs the columns split like the rows, but DistributedOptions::own_cols differs");
}

void require_same_partition(const char* operation, const char* name, const Partition& partition, const char* other_name,
                            const Partition& other) {
  if (partition.starts.size() != other.starts.size() || partition.rank != other.rank)
    fail(operation, "the matrices must lie on the same ranks, in the same order");
  if (partition.total() != other.total())
    fail(operation, "there are ", partition.total(), " ", name, " but ", other.total(), " ", other_name);
  if (partition.count() != other.count()) {
    fail(operation, "this rank has ", partition.count(), " ", name, " but ", other.count(), " ", other_name,
         "; split them alike, by DistributedOptions::own_cols");
  }
}

std::vector<Index> sorted_in_whole_nodes(std::vector<Index> numbers, Index node_size) {
  if (node_size > 1)
    std::transform(numbers.begin(), numbers.end(), numbers.begin(), [&](Index i) { return i / node_size; });
  sort_without_repeats(numbers);
  std::vector<Index> unknowns;
  unknowns.reserve(numbers.size() * node_size);
  for (const Index node : numbers) {
    for (Index unknown = 0; unknown < node_size; ++unknown) unknowns.push_back(node * node_size + unknown);
  }
  return unknowns;
}

std::vector<Neighbour> sort_by_owner(const Partition& partition, const std::vector<Index>& numbers,
                                     std::vector<Index>& items) {
  std::map<int, std::vector<Index>> lists;
  for (std::size_t i = 0; i < items.size(); ++i) lists[partition.owner_of(numbers[i])].push_back(items[i]);
  std::vector<Neighbour> owners;
  items.clear();
  for (const auto& [rank, list] : lists) {
    owners.push_back({rank, static_cast<Index>(list.size())});
    items.insert(items.end(), list.begin(), list.end());
  }
  return owners;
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

Index items_of(const std::vector<Neighbour>& neighbours) {
  Index sum = 0;
  for (const Neighbour& neighbour : neighbours) sum += neighbour.count;
  return sum;
}

}  // namespace Lamina::Impl
