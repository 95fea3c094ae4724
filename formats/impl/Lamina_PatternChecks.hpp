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
  Index longest_row = 0;  // known only if it is canonical
  bool canonical = true;  // the columns of each row rise strictly
};

// Checks the offsets and the entries in one pass. Each gives a number, and the largest tells what was
// found. From the least, they are: the length of a row; columns that do not rise; an entry whose column is out of
// range; and a bad offset. Earlier faults of a kind give larger numbers.
struct CheckCsr {
  CsrLayout csr;
  Index offsets_per_item = divide_up(csr.rows + 1, items());

  KOKKOS_FUNCTION Index unsorted() const { return csr.nnz + 1; }
  KOKKOS_FUNCTION Index bad_entry(Index number) const { return unsorted() + (csr.nnz - number); }
  KOKKOS_FUNCTION static Index bad_offset(Index i) { return nowhere - i; }

  KOKKOS_FUNCTION Index check_offset(Index i) const {
    const Index offset = csr.row_map[i];
    const bool valid = offset >= 0 && offset <= csr.nnz && (i == 0 ? offset == 0 : offset >= csr.row_map[i - 1]) &&
                       (i < csr.rows || offset == csr.nnz);
    if (!valid) return bad_offset(i);
    return i == 0 ? Index{0} : offset - larger<Index>(csr.row_map[i - 1], 0);
  }

  KOKKOS_FUNCTION Index check_piece(Index piece) const {
    Index found = 0;
    // With the last offset right, the walk through the rows stays within the arrays, whatever the others are.
    if (csr.rows == 0 || csr.row_map[csr.rows] != csr.nnz) return found;
    csr.for_each_entry(piece, [&](const Entry& e) {
      if (e.column < 0 || e.column >= csr.cols) found = larger(found, bad_entry(e.number));
      if (e.number > larger<Index>(csr.row_map[e.row], 0) && e.column <= csr.columns[e.number - 1])
        found = larger(found, unsorted());
    });
    return found;
  }

  // An item takes a piece and an equal share of the offsets.
  Index items() const { return larger(csr.pieces(), divide_up(csr.rows + 1, csr.piece_size())); }

  KOKKOS_FUNCTION Index operator()(Index item) const {
    Index found = item < csr.pieces() ? check_piece(item) : 0;
    for (Index i = item * offsets_per_item; i < smaller((item + 1) * offsets_per_item, csr.rows + 1); ++i)
      found = larger(found, check_offset(i));
    return found;
  }
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS RowSummary check_csr(const char* operation, const Exec& exec, const CsrLayout& layout) {
  const CsrLayout csr = scheduled<Exec>(layout);
  if (!csr.row_map) {
    if (csr.nnz != 0) fail(operation, "there are ", csr.nnz, " entries but no rows");
    return {};
  }
  const CheckCsr check{csr};
  const Index found = max_over("Lamina::check::csr", exec, check.items(), check);
  if (found <= check.unsorted()) return {found, found < check.unsorted()};
  if (found > check.bad_entry(0)) {
    const Index i = check.bad_offset(0) - found;
    const Index offset = read_index(exec, csr.row_map, i);
    if (i > 0 && offset < read_index(exec, csr.row_map, i - 1)) {
      fail(operation, "row_map falls from ", read_index(exec, csr.row_map, i - 1), " to ", offset, " at row ", i - 1);
    }
    fail(operation, "row_map(", i, ") is ", offset, ", but it must run from 0 to the number of entries, ", csr.nnz);
  }
  const Index bad = check.bad_entry(0) - found;
  const auto row = sum_over(
      "Lamina::check::row_of", exec, 1, KOKKOS_LAMBDA(Index) { return csr.row_of(bad); });
  fail(operation, "entries(", bad, ") in row ", row, " is column ", read_index(exec, csr.columns, bad),
       ", but the matrix has ", csr.cols, " columns");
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
