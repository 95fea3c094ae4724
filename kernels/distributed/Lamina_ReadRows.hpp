#pragma once

#include "core/Lamina_Communicator.hpp"
#include "formats/io/Lamina_Files.hpp"
#include "kernels/distributed/impl/Lamina_DistributeRows.hpp"

namespace Lamina {

/// Reads a file that read_matrix() takes, and returns this rank's rows with all their columns, ready for a
/// DistributedMatrix. By default the ranks get about equally many entries. Each may instead give its number of rows in
/// `own_rows`, for example to split a second matrix like the first. Only rank 0 opens the file, and holds all of it in
/// host memory during the call.
///
/// The call is collective, and synchronises all instances. Throws Error on all ranks for a bad file, or if `own_rows`
/// do not add up to its rows.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace>
CsrMatrix<Scalar, Device, std::int64_t> read_rows(const Communicator& communicator, const std::filesystem::path& path,
                                                  const std::optional<std::int64_t>& own_rows = {},
                                                  const ReadOptions& options = {}) {
  using namespace Impl;
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Result = CsrMatrix<Scalar, Device, Index>;
  const Ranks& ranks = communicator.impl_ranks();
  CsrMatrix<Scalar, Host, Index> whole;
  ranks.all_or_none("read_rows", [&] {
    if (ranks.rank() == 0) whole = read_matrix<Scalar, Host, Index>(path, options);
  });
  const ReceivedRows received = distribute_rows(
      ranks, path.string(),
      {whole.rows(), whole.cols(), whole.row_map().data(), whole.entries().data(), whole.values().data()},
      sizeof(Scalar), own_rows);
  whole = {};
  Result result;
  ranks.all_or_none("read_rows", [&] {
    const typename Device::execution_space exec;
    const auto bring = [&](auto element, const auto& array) {
      using Array = Kokkos::View<decltype(element)*, typename Result::device_type>;
      const std::size_t bytes = array.size() * sizeof(array.front());
      auto copy = allocate_view<Array>("Lamina::read_rows", static_cast<Index>(bytes / sizeof(element)));
      copy_bytes<typename Device::memory_space, Kokkos::HostSpace>(exec, copy.data(), array.data(), bytes);
      return copy;
    };
    result = Result(static_cast<Index>(received.row_map.size()) - 1, received.cols, bring(Index{}, received.row_map),
                    bring(Index{}, received.columns), bring(Scalar{}, received.values));
  });
  return result;
}

}  // namespace Lamina
