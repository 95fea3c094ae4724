// Chooses each rank's range of rows, and sends it from rank 0.
#include "kernels/distributed/impl/Lamina_DistributeRows.hpp"

#include <algorithm>

namespace Lamina::Impl {
namespace {

// Each cut falls on the boundary between rows that is nearest to an even share of the entries.
std::vector<Index> cuts_by_entries(const WholeMatrix& whole, int ranks) {
  const Index* const row_map = whole.row_map;
  const Index nnz = row_map[whole.rows];
  std::vector<Index> cuts{0};
  for (int rank = 1; rank < ranks; ++rank) {
    const Index goal = nnz / ranks * rank + nnz % ranks * rank / ranks;
    const Index row = std::lower_bound(row_map, row_map + whole.rows, goal) - row_map;
    const bool one_less = row > 0 && goal - row_map[row - 1] < row_map[row] - goal;
    cuts.push_back(nnz == 0 ? whole.rows * rank / ranks : one_less ? row - 1 : row);
  }
  cuts.push_back(whole.rows);
  return cuts;
}

// Returns each rank's first row. `requests` has two numbers for each rank: whether it gave own_rows, and that value.
std::vector<Index> requested_cuts(const std::string& file, const WholeMatrix& whole,
                                  const std::vector<Index>& requests) {
  std::vector<Index> cuts{0};
  for (std::size_t rank = 0; 2 * rank < requests.size(); ++rank) {
    const Index rows = requests[2 * rank + 1];
    if (requests[2 * rank] != requests[0]) fail("read_rows", "own_rows is given on only one of ranks 0 and ", rank);
    if (rows < 0 || rows > INT64_MAX - cuts.back()) fail("read_rows", "own_rows is ", rows, " on rank ", rank);
    cuts.push_back(cuts.back() + rows);
  }
  if (requests[0] == 0) return cuts_by_entries(whole, static_cast<int>(requests.size() / 2));
  if (cuts.back() != whole.rows)
    fail("read_rows", file, " has ", whole.rows, " rows, but ", cuts.back(), " are wanted");
  return cuts;
}

}  // namespace

ReceivedRows distribute_rows(const Ranks& ranks, const std::string& file, const WholeMatrix& whole, Index value_bytes,
                             const std::optional<Index>& own_rows) {
  const char* const operation = "read_rows";
  const bool is_root = ranks.rank() == 0;
  const std::vector<Index> requests = ranks.gather(operation, {own_rows ? 1 : 0, own_rows.value_or(0)});
  std::vector<Index> cuts;
  std::vector<Index> row_counts(ranks.size());
  std::vector<Index> entry_counts(ranks.size());
  ranks.all_or_none(operation, [&] {
    if (!is_root) return;
    cuts = requested_cuts(file, whole, requests);
    for (int rank = 0; rank < ranks.size(); ++rank) {
      row_counts[rank] = cuts[rank + 1] - cuts[rank];
      entry_counts[rank] = whole.row_map[cuts[rank + 1]] - whole.row_map[cuts[rank]];
    }
  });
  ReceivedRows local;
  local.cols = ranks.gather(operation, {whole.cols}).front();
  const Index rows = ranks.all_to_all(operation, row_counts).front();
  const Index nnz = ranks.all_to_all(operation, entry_counts).front();
  ranks.all_or_none(operation, [&] {
    local.row_map.resize(rows + 1);
    local.columns.resize(nnz);
    local.values.resize(nnz * value_bytes);
  });

  constexpr auto index_bytes = static_cast<Index>(sizeof(Index));
  std::vector<Message> receives{{0, local.row_map.data(), (rows + 1) * index_bytes},
                                {0, local.columns.data(), nnz * index_bytes},
                                {0, local.values.data(), nnz * value_bytes}};
  std::vector<Message> sends;
  for (int rank = 0; is_root && rank < ranks.size(); ++rank) {
    const auto send = [&](const void* array, Index first, Index count, Index bytes) {
      sends.push_back({rank, const_cast<char*>(static_cast<const char*>(array)) + first * bytes, count * bytes});
    };
    send(whole.row_map, cuts[rank], row_counts[rank] + 1, index_bytes);
    send(whole.columns, whole.row_map[cuts[rank]], entry_counts[rank], index_bytes);
    send(whole.values, whole.row_map[cuts[rank]], entry_counts[rank], value_bytes);
  }
  if (is_root) {  // rank 0 copies its own three arrays, and sends no message to itself
    for (std::size_t i = 0; i < receives.size(); ++i)
      std::copy_n(static_cast<const char*>(sends[i].data), sends[i].bytes, static_cast<char*>(receives[i].data));
    sends.erase(sends.begin(), sends.begin() + 3);
    receives.clear();
  }
  ranks.exchange(operation, receives, sends, [] {});
  const Index first_entry = local.row_map.front();
  for (Index& offset : local.row_map) offset -= first_entry;
  return local;
}

}  // namespace Lamina::Impl
