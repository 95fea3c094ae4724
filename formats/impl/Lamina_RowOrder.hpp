#pragma once

#include "formats/impl/Lamina_Pattern.hpp"

namespace Lamina::Impl {

// Rows by falling length within windows; rows of one length keep their order, and with it their locality.
struct RowOrder {
  // A key holds a row in its low bits, below its length, negated and capped.
  static constexpr int row_bits = 39;
  static constexpr Index length_cap = (Index{1} << 24) - 1;

  Index window;
  Index rows;

  KOKKOS_FUNCTION static Index key(Index row, Index length) {
    return ((length_cap - smaller(length, +length_cap)) << row_bits) | row;
  }
  KOKKOS_FUNCTION static Index row(Index key) { return key & ((Index{1} << row_bits) - 1); }
  KOKKOS_FUNCTION static Index capped_length(Index key) { return length_cap - (key >> row_bits); }

  KOKKOS_FUNCTION static bool less(Index a, Index b) { return a < b; }
  KOKKOS_FUNCTION Index start(Index segment) const { return smaller(segment * window, rows); }
  KOKKOS_FUNCTION Index segment_of(Index position, Index /*key*/) const {
    return is_power_of_two(window) && window <= max_int32
               ? position >> count_bits(static_cast<std::uint32_t>(window - 1))
               : position / window;
  }
};

// Returns the sorted keys, which lie in `space`, an array of 2 * rows items.
template <class Exec>
LAMINA_HOLDS_LAMBDAS const Index* sort_rows(const Exec& exec, const CsrLayout& csr, Index window, Index* space) {
  for_each_index(
      "Lamina::sort_rows::keys", exec, csr.rows,
      KOKKOS_LAMBDA(Index row) { space[row] = RowOrder::key(row, csr.length(row)); });
  return sort_segments(exec, space, space + csr.rows, csr.rows, divide_up(csr.rows, window), smaller(window, csr.rows),
                       RowOrder{window, csr.rows});
}

}  // namespace Lamina::Impl
