// Checks of index arrays. They wait for their results.
#pragma once

#include "core/impl/Lamina_Parallel.hpp"
#include "formats/coo/impl/Lamina_CooLayout.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"

namespace Lamina::Impl {

template <class Exec, class Layout>
Layout scheduled(Layout layout) {
  layout.coalesce = gpu_schedule<Exec>();
  return layout;
}

struct RowSummary {
  Index longest_row = 0;
  bool canonical = true;  // the columns of each row rise strictly
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS RowSummary check_csr(const char* operation, const Exec& exec, const CsrLayout& layout) {
  const CsrLayout csr = scheduled<Exec>(layout);
  if (!csr.row_map) {
    if (csr.nnz != 0) fail(operation, "there are ", csr.nnz, " entries but no rows");
    return {};
  }
  // One pass finds the longest row, or else the first fault, which is coded above every length.
  const auto found = max_over(
      "Lamina::check::row_map", exec, csr.rows + 1, KOKKOS_LAMBDA(Index i) {
        const Index offset = csr.row_map[i];
        const bool valid = offset >= 0 && offset <= csr.nnz && (i == 0 ? offset == 0 : offset >= csr.row_map[i - 1]) &&
                           (i < csr.rows || offset == csr.nnz);
        if (!valid) return nowhere - i;
        return i == 0 ? Index{0} : offset - larger<Index>(csr.row_map[i - 1], 0);
      });
  if (found > csr.nnz) {
    const Index i = nowhere - found;
    const Index offset = read_index(exec, csr.row_map, i);
    if (i > 0 && offset < read_index(exec, csr.row_map, i - 1)) {
      fail(operation, "row_map falls from ", read_index(exec, csr.row_map, i - 1), " to ", offset, " at row ", i - 1);
    }
    fail(operation, "row_map(", i, ") is ", offset, ", but it must run from 0 to the number of entries, ", csr.nnz);
  }
  const auto bad = min_over(
      "Lamina::check::entries", exec, csr.pieces(), KOKKOS_LAMBDA(Index piece) {
        Index first = nowhere;
        csr.for_each_entry(piece, [&](const Entry& e) {
          if (e.column < 0 || e.column >= csr.cols) first = smaller(first, e.number);
          if (e.number > csr.row_map[e.row] && e.column <= csr.columns[e.number - 1]) first = smaller(first, csr.nnz);
        });
        return first;
      });
  if (bad < csr.nnz) {
    const auto row = sum_over(
        "Lamina::check::row_of", exec, 1, KOKKOS_LAMBDA(Index) { return csr.row_of(bad); });
    fail(operation, "entries(", bad, ") in row ", row, " is column ", read_index(exec, csr.columns, bad),
         ", but the matrix has ", csr.cols, " columns");
  }
  return {found, bad == nowhere};
}

// Returns whether any index is negative, which only `allow_negative` permits.
template <class Exec>
LAMINA_HOLDS_LAMBDAS bool check_coo(const char* operation, const Exec& exec, const CooLayout& coo,
                                    bool allow_negative) {
  const auto bad = min_over(
      "Lamina::check::triplets", exec, coo.nnz, KOKKOS_LAMBDA(Index t)->Index {
        if (coo.row_indices[t] >= coo.rows || coo.columns[t] >= coo.cols) return t;
        if (coo.row_indices[t] >= 0 && coo.columns[t] >= 0) return nowhere;
        return allow_negative ? coo.nnz : t;
      });
  if (bad < coo.nnz) {
    const Index row = read_index(exec, coo.row_indices, bad);
    const Index column = read_index(exec, coo.columns, bad);
    fail(operation, "triplet ", bad, " at (", row, ", ", column, ") lies outside the ", coo.rows, " x ", coo.cols,
         " matrix", row < coo.rows && column < coo.cols ? "; AssemblyOptions::skip_negative leaves such ones out" : "");
  }
  return bad == coo.nnz;
}

extern template RowSummary check_csr(const char*, const DefaultExec&, const CsrLayout&);
extern template bool check_coo(const char*, const DefaultExec&, const CooLayout&, bool);

}  // namespace Lamina::Impl
