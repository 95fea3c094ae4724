// Any layout times vectors that lie side by side, as in LayoutRight. A register holds one row of several vectors.
#pragma once

#include "kernels/spmv/impl/simd/Lamina_SimdSums.hpp"

namespace Lamina::Impl::Simd {

inline constexpr int least_side_by_side = 4;

// The lanes in a unit of a Span.
inline Index lanes_per_unit(const CsrLayout& /*layout*/) { return 1; }
inline Index lanes_per_unit(const SellLayout& layout) { return layout.height(); }
inline Index lanes_per_unit(const DiaLayout& /*layout*/) { return lanes_per_slice; }
inline Index lanes_per_unit(const PackedLayout& /*layout*/) { return lanes_per_slice; }

// Inlined, its addresses would be worked out for every row, and slow down the rows that do not come here.
template <class V>
__attribute__((noinline)) void finish_vectors(const Product<V>& product, LanePlace place, Span vectors, const V* sums) {
  V no_total{};
  for (Index vector = vectors.first; vector < vectors.last; ++vector)
    product.finish_lane(place, vector, sums[vector - vectors.first], no_total);
}

// Count vectors at a time. The last of them overlap with those before, so that none reads past a row of x.
template <int Bytes, int Count, class Layout, class Values, class V>
LAMINA_INLINE void multiply_side_by_side(const Operands<Layout, Values, V> A, const Product<V>& product, Span lanes) {
  // With contiguous rows and nothing to read but the sums, the compiler makes the epilogue a vector store.
  Axpby<V> scale_only = product.epilogue;
  scale_only.alpha = {scale_only.alpha.get()};
  const bool stores_rows = is_zero(scale_only.beta.get()) && scale_only.z.col_stride == 1 && !product.held.words;
  scale_only.beta = {};
  for (Index number = lanes.first; number < lanes.last; ++number) {
    const auto leader = A.layout.lane(number);
    if (leader.row < 0 || !leader.leads) continue;
    for (Index done = 0; done < A.x.cols; done += Count) {
      const Index first = smaller(done, A.x.cols - Count);
      Tile<typename Values::Value, V, Bytes, Count> tile;
      const auto add_entries = [&](auto cursor) __attribute__((always_inline)) {
        for (Index k = 0; k < cursor.steps; ++k) {
          const Index column = cursor.column(cursor.template index<PlainLoads>(k));
          const auto value = cursor.template value<PlainLoads>(k);
          if (!is_zero(value)) tile.add_scaled(value, A.x.data + column * A.x.row_stride + first);
        }
      };
      for (int sharer = 0; sharer < leader.sharers; ++sharer)
        A.layout.lane(number + sharer * leader.spacing).with_cursor(A.values, add_entries);
      V sums[Count];
      tile.store(sums);
      if (stores_rows && leader.part < 0) {
        V* z = &scale_only.z(leader.row, first);
        for (int j = 0; j < Count; ++j) z[j] = scale_only.value(leader.row, first + j, sums[j]);
      } else {
        finish_vectors(product, leader, {done, first + Count}, sums + (done - first));
      }
    }
  }
}

struct MultiplyRowMajorShare {
  template <int Bytes, class Layout, class Values, class V>
  static LAMINA_INLINE void run(const Operands<Layout, Values, V>& A, const Product<V>& product, Share share) {
    const Index unit = lanes_per_unit(A.layout);
    for (const Span& span : spans_of(A.layout, share)) {
      const Span lanes{span.first * unit, span.last * unit};
      A.x.cols >= 2 * least_side_by_side ? multiply_side_by_side<Bytes, 2 * least_side_by_side>(A, product, lanes)
                                         : multiply_side_by_side<Bytes, least_side_by_side>(A, product, lanes);
    }
  }
};

}  // namespace Lamina::Impl::Simd
