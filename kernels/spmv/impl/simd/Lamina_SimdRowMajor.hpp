// Products with vectors that lie side by side, as in LayoutRight. A register holds one row of several vectors.
#pragma once

#include <algorithm>

#include "kernels/spmv/impl/simd/Lamina_SimdRows.hpp"

namespace Lamina::Impl::Simd {

inline constexpr int least_side_by_side = 4;

// Lanes of one length with a column for each slot. The steps of a lane lie `stride` slots apart.
template <class ValueType>
struct GatheredLanes {
  using Value = ValueType;

  const Value* values;
  const std::uint32_t* columns;
  Index steps;
  Index stride;
  GatherPrefetches prefetches;

  // Adds step k of Lanes lanes, from `lane` on, to as many tiles.
  template <int Lanes, class Own, class V>
  LAMINA_INLINE void add_step(Index k, int lane, const V* x, Index x_stride, Own* tiles) const {
    const Index slot = k * stride + lane;
    prefetch_always(values + slot), prefetch_always(columns + slot);
    if (prefetches.x) prefetch_gathered<Lanes>(x, columns + slot + Ahead::gathered_slots, x_stride);
    LAMINA_UNROLL_TILE
    for (int l = 0; l < Lanes; ++l) tiles[l].add_scaled(values[slot + l], x + columns[slot + l] * x_stride);
  }
};

// The sums of up to 32 lanes, for a block of Count vectors at a time, and their way to the epilogue.
template <int Count, class V>
class RowMajorSums {
 public:
  explicit RowMajorSums(const Product<V>& product)
      : product_(product),
        alpha_(product.epilogue.alpha.get()),
        stores_rows_(is_zero(product.epilogue.beta.get()) && product.epilogue.z.col_stride == 1 &&
                     product.held.words == nullptr) {}

  // Calls multiply() for each block. The last overlaps with the one before, so that it reads nothing past a row of x.
  template <class Multiply>
  LAMINA_INLINE void for_each_block(const Multiply& multiply) {
    for (done_ = 0; done_ < product_.vectors(); done_ += Count) {
      first_ = smaller(done_, product_.vectors() - Count);
      multiply();
    }
  }

  // Sets these sums from the first lanes of `from`, an even number of them. Padding is not masked: see `repair`.
  template <class Lanes>
  void sum_lanes(const Lanes& from, Span lanes) {
    run_with<SumLanes, 32>(instructions_, from, static_cast<int>(lanes.last - lanes.first), x(), x_stride(),
                           of_lane_ + lanes.first * Count, &suspect_);
  }

  // Sums again, with padding masked, those of the layout's lanes from `first` on that came out as NaN.
  template <class Layout, class Values>
  void repair(const Operands<Layout, Values, V>& A, Index first, int count) {
    if (std::exchange(suspect_, false)) sum_masked(A, first, count);
  }

  // Sets the sums from the layout's lanes, slowly and with padding masked.
  template <class Layout, class Values>
  __attribute__((noinline)) void sum_masked(const Operands<Layout, Values, V>& A, Index first, int count) {
    for (int i = 0; i < count; ++i) {
      RegisterArray<V, Count> own{};
      sum_lane(A.layout.lane(first + i), A.values, StridedGather<V, Count>::from(A.x, first_), own);
      std::copy_n(own.of, Count, of_lane_ + i * Count);
    }
  }

  template <class Value>
  void sum_rows(const PlainSlots<Value>& A, const RowStarts& rows) {
    run_with<SumWholeRows, 32>(instructions_, A, rows, x(), x_stride(), +of_lane_, &suspect_);
    if (!std::exchange(suspect_, false)) return;
    for (int j = 0; j < Count; ++j) repair_rows(A, rows, x() + j, x_stride(), of_lane_ + j, Count);
  }

  // Adds up the sums of the lanes that share a row: lane l belongs to row l % rows.
  void fold(int rows) {
    if (rows < lanes_per_slice) run_with<Fold, 32>(instructions_, +of_lane_, rows);
  }

  // The stores of `finish` come in a burst, which would otherwise wait for memory with nothing else to do.
  template <class Offset>
  void prefetch_results(const Rows<Offset>& rows) const {
    for (int r = 0; r < rows.count; ++r) __builtin_prefetch(&z()(rows[r]), 1, 2);
  }

  template <class Offset>
  void finish(const Rows<Offset>& rows) {
    if (stores_rows_) return run_with<StoreRows, 32>(instructions_, this, rows);
    V no_total{};
    for (int r = 0; r < rows.count; ++r) {
      for (Index vector = done_; vector < first_ + Count; ++vector)
        product_.finish_row(rows[r], vector, of_lane_[r * Count + vector - first_], no_total);
    }
  }

  void keep_part(Index part) {
    for (int j = 0; j < Count; ++j) product_.keep_part(part, first_ + j, of_lane_[j]);
  }

  const Strided<V>& z() const { return product_.epilogue.z; }

 private:
  struct SumLanes {
    template <int Bytes, class Lanes>
    static LAMINA_INLINE void run(const Lanes from, int count, const V* x, Index x_stride, V* sums, bool* suspect) {
      using Own = Tile<typename Lanes::Value, V, Bytes, Count>;
      // Several lanes at once hide the time that an addition takes.
      constexpr int together = Own::registers_used <= 4 ? 2 : 1;
      Own all;
      for (int lane = 0; lane < count; lane += together) {
        Own tiles[together];
        for (Index k = 0; k < from.steps; ++k) from.template add_step<together>(k, lane, x, x_stride, tiles);
        LAMINA_UNROLL_TILE
        for (int l = 0; l < together; ++l) all.add(tiles[l]), tiles[l].store(sums + (lane + l) * Count);
      }
      *suspect |= all.has_nan();
    }
  };

  struct SumWholeRows {
    template <int Bytes, class Value>
    static LAMINA_INLINE void run(const PlainSlots<Value> A, const RowStarts& rows, const V* x, Index x_stride, V* sums,
                                  bool* suspect) {
      using Own = Tile<Value, V, Bytes, Count>;
      const GatheredLanes<Value> slots{A.values, A.columns, 0, 1, A.prefetches_before(rows.starts[rows.count])};
      Own all;
      for (int r = 0; r < rows.count; ++r) {
        Own tile;
        for (Index slot = rows.starts[r]; slot < rows.starts[r + 1]; ++slot)
          slots.template add_step<1>(slot, 0, x, x_stride, &tile);
        all.add(tile), tile.store(sums + r * Count);
      }
      *suspect = all.has_nan();
    }
  };

  struct Fold {
    template <int Bytes>
    static LAMINA_INLINE void run(V* sums, int rows) {
      fold_lanes<lanes_per_slice * Count>(sums, rows * Count);
    }
  };

  struct StoreRows {
    template <int Bytes, class Offset>
    static LAMINA_INLINE void run(const RowMajorSums* self, const Rows<Offset> rows) {
      const V alpha = self->alpha_;
      const Strided<V> z = self->z().columns(self->first_, Count);
      for (int r = 0; r < rows.count; ++r) {
        V own[Count];
        for (int j = 0; j < Count; ++j) own[j] = scaled(alpha, self->of_lane_[r * Count + j]);
        std::memcpy(&z(rows[r], 0), own, sizeof(own));
      }
    }
  };

  const V* x() const { return product_.x.data + first_; }
  Index x_stride() const { return product_.x.row_stride; }

  alignas(64) V of_lane_[lanes_per_slice * Count];
  const Product<V>& product_;
  V alpha_;
  bool stores_rows_;  // with contiguous rows and nothing to read but the sums, the epilogue is a vector store
  bool suspect_ = false;
  Index done_ = 0;   // the vectors before this one are finished
  Index first_ = 0;  // the block's first vector
  InstructionSet instructions_ = instruction_set();
};

}  // namespace Lamina::Impl::Simd
