// How compiled code makes a CsrMatrix whose types it does not know.
#pragma once

#include <functional>

#include "core/impl/Lamina_Arena.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"

namespace Lamina::Impl {

// Call these in turn, since the number of entries is often found with the help of the row map. They throw if a size
// is past the matrix's index types or the memory.
struct NewCsr {
  std::function<Indices(Index rows, Index cols)> allocate_row_map;
  std::function<CsrLayout(Index nnz)> allocate_entries;
};

// A pattern for the library's own use. `arrays` and `csr` must outlive the calls.
inline NewCsr new_csr_in(Arena& arrays, CsrLayout& csr) {
  return {[&](Index rows, Index cols) {
            csr = {{rows, cols}, Indices::of(arrays.allocate<Index>("Lamina::plan::row_map", rows + 1)), {}};
            return csr.row_map;
          },
          [&](Index nnz) {
            const Indices columns = arrays.allocate_indices("Lamina::plan::columns", nnz, csr.cols);
            return csr = CsrLayout::of(csr.rows, csr.cols, nnz, csr.row_map, columns);
          }};
}

// What a result of the sparse algebra keeps, to compute its values again. Each operation derives its own plan.
struct RefillPlan {
  const char* operation = nullptr;
  Arena arrays;
};

}  // namespace Lamina::Impl
