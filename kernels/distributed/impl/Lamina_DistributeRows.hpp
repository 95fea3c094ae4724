// Distributes the rows of a matrix on rank 0 among all ranks. This is host code, with no Kokkos.
#pragma once

#include <optional>

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

struct WholeMatrix {
  Index rows = 0;
  Index cols = 0;
  const Index* row_map = nullptr;
  const Index* columns = nullptr;
  const void* values = nullptr;
};

struct ReceivedRows {
  Index cols = 0;
  std::vector<Index> row_map;
  std::vector<Index> columns;
  std::vector<char> values;
};

// Collective. `whole` is read on rank 0 only. Without `own_rows`, the ranks get about equal numbers of entries.
ReceivedRows distribute_rows(const Ranks& ranks, const std::string& file, const WholeMatrix& whole, Index value_bytes,
                             const std::optional<Index>& own_rows);

}  // namespace Lamina::Impl
