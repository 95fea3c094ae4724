// A counting sort by column. Each thread counts a part of the entries for itself, so none needs an atomic, and the new
// rows come out sorted.
#include "formats/csr/impl/Lamina_HostTranspose.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_TestSwitches.hpp"

namespace Lamina::Impl {
namespace {

Index first_of_part(Index count, Index part, Index parts) { return count * part / parts; }

// Fills the new row map. `places` gets, for each part and each column, where the first of those entries goes.
void find_places(const HostThreads& threads, Index parts, const CsrLayout& A, Indices row_map, std::int32_t* places) {
  const Index cols = A.cols;
  threads.run("Lamina::transpose::count", parts, [&](Index part) {
    std::int32_t* const counts = places + part * cols;
    std::fill_n(counts, cols, 0);
    std::for_each(A.columns.narrow() + first_of_part(A.nnz, part, parts),
                  A.columns.narrow() + first_of_part(A.nnz, part + 1, parts),
                  [=](std::int32_t column) { ++counts[column]; });
  });
  // For the prefix sum, each thread takes a range of the columns, across all parts.
  std::vector<Index> totals(static_cast<std::size_t>(parts) + 1);
  threads.run("Lamina::transpose::totals", parts, [&](Index range) {
    for (const std::int32_t* counts = places; counts != places + parts * cols; counts += cols)
      totals[range + 1] += std::accumulate(counts + first_of_part(cols, range, parts),
                                           counts + first_of_part(cols, range + 1, parts), 0);
  });
  std::partial_sum(totals.begin(), totals.end(), totals.begin());
  threads.run("Lamina::transpose::offsets", parts, [&](Index range) {
    auto offset = static_cast<std::int32_t>(totals[range]);
    for (Index column = first_of_part(cols, range, parts), last = first_of_part(cols, range + 1, parts); column < last;
         ++column) {
      row_map.set(column, offset);
      for (Index part = 0; part < parts; ++part) offset += std::exchange(places[part * cols + column], offset);
    }
  });
  row_map.set(cols, A.nnz);
}

}  // namespace

template <class T>
void transpose_on_host(const HostThreads& threads, Arena& temporary, const StoredCsr<T>& A,
                       const StoredCsr<T>& result) {
  using Tuning = CpuTuning::Algebra;
  // The counters of all parts together take no more memory than the columns do.
  const Index most_parts = A.layout.nnz / larger(A.layout.cols, Tuning::least_entries_per_thread);
  const Index parts =
      test_switches.shares > 0 ? test_switches.shares : std::clamp<Index>(most_parts, 1, threads.count());
  auto* const places = temporary.allocate<std::int32_t>("Lamina::transpose::places", parts * A.layout.cols);
  find_places(threads, parts, A.layout, result.layout.row_map, places);
  threads.run("Lamina::transpose::place", parts, [&](Index part) {
    const CsrLayout old = A.layout;
    const std::int32_t* const old_columns = old.columns.narrow();
    const T* const old_values = A.values.data;
    std::int32_t* const next = places + part * old.cols;
    auto* const columns = static_cast<std::int32_t*>(result.layout.columns.data);
    auto* const sources = static_cast<std::int32_t*>(result.map.order.data);
    T* const values = result.values.data;
    const bool conjugates = result.map.conjugate;
    const Index last = first_of_part(old.nnz, part + 1, parts);
    Index entry = first_of_part(old.nnz, part, parts);
    for (Index row = old.row_of(entry); entry < last; ++row) {
      for (const Index end = smaller(old.row_map[row + 1], last); entry < end; ++entry) {
        // Stores leave a core in order, so each one that missed the cache would hold up all others.
        if (entry + 2 * Tuning::stores_ahead < last) {
          __builtin_prefetch(next + old_columns[entry + 2 * Tuning::stores_ahead]);
          const std::int32_t ahead = next[old_columns[entry + Tuning::stores_ahead]];
          __builtin_prefetch(columns + ahead), __builtin_prefetch(sources + ahead), __builtin_prefetch(values + ahead);
        }
        const std::int32_t place = next[old_columns[entry]]++;
        columns[place] = static_cast<std::int32_t>(row);
        sources[place] = static_cast<std::int32_t>(entry);
        values[place] = conjugate_if(conjugates, old_values[entry]);
      }
    }
  });
}

#define LAMINA_COMPILE(T) \
  template void transpose_on_host(const HostThreads&, Arena&, const StoredCsr<T>&, const StoredCsr<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)
#undef LAMINA_COMPILE

}  // namespace Lamina::Impl
