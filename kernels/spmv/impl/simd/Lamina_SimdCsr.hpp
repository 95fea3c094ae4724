// CSR times vectors. Threads that meet in a long row each sum a part of it.
#pragma once

#include "kernels/spmv/impl/simd/Lamina_SimdRowMajor.hpp"

namespace Lamina::Impl::Simd {

template <class Values, class V>
auto plain_slots(const Operands<CsrLayout, Values, V>& A, const CsrShare& own) {
  return plain_slots(A, A.layout.row_map[A.layout.rows], {own.head.first, own.tail.last});
}

// Calls whole_rows(rows, first row) for up to 32 rows at a time, and part(rows, its number) for the parts of long rows.
template <class Values, class V, class WholeRows, class Part>
LAMINA_INLINE void for_each_stretch(const Operands<CsrLayout, Values, V>& A, const CsrShare& own, Index share,
                                    const WholeRows& whole_rows, const Part& part) {
  for (Index first = own.rows.first; first < own.rows.last; first += lanes_per_slice)
    whole_rows(RowStarts(A.layout.row_map, first, lanes_between(first, own.rows.last)), first);
  if (A.split_rows == nullptr) return;
  part(RowStarts(own.head), 2 * share);
  part(RowStarts(own.tail), 2 * share + 1);
  A.split_rows[share] = own.split;
}

template <int Bytes, class Values, class V>
LAMINA_INLINE void multiply_share(const Operands<CsrLayout, Values, V>& A, Share share, Output<V>& output) {
  const CsrShare own = share_of(A.layout, share);
  const auto slots = plain_slots(A, own);
  alignas(64) V sums[lanes_per_slice];
  for_each_stretch(
      A, own, share.number,
      [&](const RowStarts& rows, Index first) __attribute__((always_inline)) {
        for (Index vector = 0; vector < A.x.cols; ++vector) {
          sum_rows(slots, rows, A.vector(vector), sums);
          output.template finish<Bytes>(sums, Rows<std::uint16_t>{first, nullptr, rows.count}, vector);
        }
      },
      [&](const RowStarts& rows, Index part) __attribute__((always_inline)) {
        for (Index vector = 0; vector < A.x.cols; ++vector) {
          sum_rows(slots, rows, A.vector(vector), sums);
          output.keep_part(part, vector, sums[0]);
        }
      });
}

template <int Count, class Values, class V>
void multiply_share(const Operands<CsrLayout, Values, V>& A, Share share, RowMajorSums<Count, V>& sums) {
  const CsrShare own = share_of(A.layout, share);
  const auto slots = plain_slots(A, own);
  for_each_stretch(
      A, own, share.number,
      [&](const RowStarts& rows, Index first) {
        sums.for_each_block([&] {
          sums.sum_rows(slots, rows);
          sums.finish(Rows<std::uint16_t>{first, nullptr, rows.count});
        });
      },
      [&](const RowStarts& rows, Index part) {
        sums.for_each_block([&] {
          sums.sum_rows(slots, rows);
          sums.keep_part(part);
        });
      });
}

}  // namespace Lamina::Impl::Simd
