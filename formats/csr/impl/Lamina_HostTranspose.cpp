// A counting sort by column. Each thread counts a part of the entries for itself, so none needs an atomic, and the new
// rows come out sorted.
#include "formats/csr/impl/Lamina_HostTranspose.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Lamina::Impl {

void transpose_on_host(const HostThreads& threads, Arena& temporary, const CsrLayout& A, const CsrLayout& T,
                       std::int32_t* sources) {
  // The counters of all parts together take no more memory than the columns do.
  const Index most_parts = A.nnz / larger(A.cols, CpuTuning::Algebra::least_entries_per_thread);
  const Index parts =
      test_switches.shares > 0 ? test_switches.shares : std::clamp<Index>(most_parts, 1, threads.count());
  auto* const counters = temporary.allocate<std::int32_t>("Lamina::transpose::counters", parts * A.cols);
  const std::int32_t* const old_columns = A.columns.narrow();
  auto* const columns = static_cast<std::int32_t*>(T.columns.data);
  const auto first_entry = [&](Index part) { return A.nnz * part / parts; };
  const auto first_column = [&](Index part) { return A.cols * part / parts; };

  std::vector<Index> totals(static_cast<std::size_t>(parts) + 1);
  threads.run("Lamina::transpose::count", parts, [&](Index part) {
    std::int32_t* const counts = counters + part * A.cols;
    std::fill_n(counts, A.cols, 0);
    for (Index entry = first_entry(part), last = first_entry(part + 1); entry < last; ++entry)
      ++counts[old_columns[entry]];
  });
  threads.run("Lamina::transpose::totals", parts, [&](Index range) {
    Index total = 0;
    for (Index part = 0; part < parts; ++part) {
      const std::int32_t* const counts = counters + part * A.cols;
      total = std::accumulate(counts + first_column(range), counts + first_column(range + 1), total);
    }
    totals[range + 1] = total;
  });
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
  threads.run("Lamina::transpose::offsets", parts, [&](Index range) {
    auto offset = static_cast<std::int32_t>(totals[range]);
    for (Index column = first_column(range), last = first_column(range + 1); column < last; ++column) {
      T.row_map.set(column, offset);
      for (Index part = 0; part < parts; ++part) offset += std::exchange(counters[part * A.cols + column], offset);
    }
  });
  T.row_map.set(T.rows, T.nnz);

  threads.run("Lamina::transpose::place", parts, [&](Index part) {
    std::int32_t* const next = counters + part * A.cols;
    const Index last = first_entry(part + 1);
    Index entry = first_entry(part);
    for (Index row = A.row_of(entry); entry < last; ++row) {
      for (const Index end = smaller(A.row_map[row + 1], last); entry < end; ++entry) {
        const std::int32_t place = next[old_columns[entry]]++;
        columns[place] = static_cast<std::int32_t>(row);
        sources[place] = static_cast<std::int32_t>(entry);
      }
    }
  });
}

}  // namespace Lamina::Impl
