#pragma once

#include "kernels/spmv/impl/simd/Lamina_SimdRowMajor.hpp"

namespace Lamina::Impl::Simd {

using Passes = CpuTuning::DiaProduct;

// Adds to 32 rows those diagonals that leave the matrix part of the way down them.
template <class Values, class V>
__attribute__((noinline)) void add_cut_diagonals(const DiaLayout& layout, const Values values, const V* x, Index first,
                                                 Span diagonals, V* sums) {
  for (Index d = diagonals.first; d < diagonals.last; ++d) {
    const Index column = first + layout.offsets[d];
    const Index end = smaller<Index>(lanes_per_slice, layout.cols - column);
    for (Index lane = larger<Index>(0, -column); lane < end; ++lane)
      multiply_add(sums[lane], layout.value(values, first + lane, column + lane, d), x[column + lane]);
  }
}

// The diagonals must lie within the matrix in all 32 rows. A tile gives all its rows the values of the middle one,
// and those rows that have other values are then summed again, one by one.
template <int Bytes, class Value, class V>
LAMINA_INLINE bool sum_diagonals(const Operands<DiaLayout, ValueTable<Value>, V>& A, const V* x, Index first,
                                 Span diagonals, bool /*adds*/, V* sums) {
  using Own = Tile<Value, V, Bytes, lanes_per_slice>;
  const ValueTable<Value>& table = A.values;
  const std::int32_t* offsets = A.layout.offsets.narrow();
  const std::uint16_t* codes = table.row_codes + first;
  const std::uint16_t usual = codes[lanes_per_slice / 2];
  bool suspect = false;
  LAMINA_KEEP_LOOP
  for (Index row = first; row < first + lanes_per_slice; row += Own::lanes) {
    Own tile;
    for (Index d = diagonals.first; d < diagonals.last; ++d) {
      if (d == table.varying_diagonal) {
        tile.add_run(table.varying_values() + row, x + (row + offsets[d]));
      } else {
        tile.add_scaled(table.data[d * table.distinct_rows + usual], x + (row + offsets[d]));
      }
    }
    suspect |= tile.store(sums + (row - first));
  }
  // Each code equals the next if the array equals itself moved by one.
  if (std::memcmp(codes, codes + 1, (lanes_per_slice - 1) * sizeof(*codes)) == 0) return suspect;
  for (int lane = 0; lane < lanes_per_slice; ++lane) {
    if (codes[lane] == usual) continue;
    V sum{};
    for (Index d = diagonals.first; d < diagonals.last; ++d)
      multiply_add(sum, table.in_row(first + lane, d), x[first + lane + offsets[d]]);
    sums[lane] = sum;
  }
  return suspect;
}

// The same for an array of values.
template <int Bytes, class Values, class V>
LAMINA_INLINE bool sum_diagonals(const Operands<DiaLayout, Values, V>& A, const V* x, Index first, Span diagonals,
                                 bool adds, V* sums) {
  using Own = Tile<typename Values::Value, V, Bytes, lanes_per_slice>;
  const DiaLayout& layout = A.layout;
  const std::int32_t* offsets = layout.offsets.narrow();
  const Index first_stored = Values::is_half ? larger(diagonals.first, layout.lower_diagonals()) : diagonals.first;
  bool suspect = false;
  LAMINA_KEEP_LOOP
  for (Index row = first; row < first + lanes_per_slice; row += Own::lanes) {
    Own tile;
    if constexpr (Values::is_half) {
      for (Index d = diagonals.first; d < smaller(first_stored, diagonals.last); ++d) {
        const auto* values = A.values.data + (layout.mirror_slot(row + offsets[d], d) - A.values.first_kept);
        if (is_complex<typename Values::Value> && A.values.conjugates()) {
          tile.template add_run<true>(values, x + (row + offsets[d]));
        } else {
          tile.add_run(values, x + (row + offsets[d]));
        }
      }
    }
    Index slot = layout.slot(row, first_stored) - A.values.first_kept;
    for (Index d = first_stored; d < diagonals.last; ++d, slot += layout.stride) {
      // With narrower loads, the hardware keeps ahead by itself.
      if (Bytes == 64 && A.streams()) prefetch<Own::lanes>(A.values.data + slot, Ahead::diagonal_bytes);
      tile.add_run(A.values.data + slot, x + (row + offsets[d]));
    }
    suspect |= tile.store(sums + (row - first), adds);
  }
  return suspect;
}

// The diagonals that have a column in the matrix in any of 32 rows, and in all.
struct Crossing {
  Span any;
  Span all;

  // They move left as the rows go down.
  LAMINA_INLINE void move_to(const DiaLayout& layout, Index first) {
    const auto move = [&](Index& d, Index column) {
      while (d > 0 && first + layout.offsets.narrow()[d - 1] >= column) --d;
    };
    move(any.first, 1 - lanes_per_slice);
    move(all.first, 0);
    move(all.last, larger<Index>(0, layout.cols + 1 - lanes_per_slice));
    move(any.last, layout.cols);
  }
};

// Completes the sums of 32 rows over the diagonals that cross them all, and hands them to the epilogue.
template <int Bytes, class Values, class V>
LAMINA_INLINE void finish_group(const Operands<DiaLayout, Values, V>& A, Index vector, Index first,
                                const Crossing& crossing, bool suspect, V* sums, Output<V>& output) {
  const auto& [any, all] = crossing;
  const V* x = A.vector(vector);
  if (any.first < all.first) add_cut_diagonals(A.layout, A.values, x, first, {any.first, all.first}, sums);
  if (all.last < any.last) add_cut_diagonals(A.layout, A.values, x, first, {all.last, any.last}, sums);
  const auto count = lanes_between(first, A.layout.rows);
  if (suspect) repair_lanes(A, vector, first, count, sums);
  output.template finish<Bytes>(sums, Rows<std::uint16_t>{first, nullptr, count}, vector);
}

template <int Bytes, class Values, class V>
LAMINA_INLINE void multiply_span(const Operands<DiaLayout, Values, V>& A, Span span, Output<V>& output) {
  constexpr Index most_groups = Passes::block_sum_bytes / (lanes_per_slice * sizeof(V));
  const DiaLayout& layout = A.layout;
  const bool in_passes = A.streams() && A.x.cols == 1 && !Values::is_table;
  const Index per_pass =
      divide_up(layout.diagonals, in_passes ? divide_up(layout.diagonals, Passes::diagonals_per_pass) : 1);
  const Index block_groups = A.x.cols == 1 ? most_groups : 1;
  alignas(64) V block_sums[most_groups][lanes_per_slice];
  Crossing crossing{{layout.diagonals, layout.diagonals}, {layout.diagonals, layout.diagonals}};
  for (Index block = span.first; block < span.last; block += block_groups) {
    crossing.move_to(layout, block * lanes_per_slice);
    const Crossing at_top = crossing;
    for (Index vector = 0; vector < A.x.cols; ++vector) {
      for (Span pass{0, per_pass}; pass.first < layout.diagonals; pass = {pass.last, pass.last + per_pass}) {
        crossing = at_top;
        for (Index group = block; group < smaller(block + block_groups, span.last); ++group) {
          const Index first = group * lanes_per_slice;
          crossing.move_to(layout, first);
          V* sums = block_sums[in_passes ? group - block : 0];
          const Span whole{larger(crossing.all.first, pass.first), smaller(crossing.all.last, pass.last)};
          const bool suspect = sum_diagonals<Bytes>(A, A.vector(vector), first, whole, pass.first > 0, sums);
          if (pass.last >= layout.diagonals) finish_group<Bytes>(A, vector, first, crossing, suspect, sums, output);
        }
      }
    }
  }
}

// The rows from `first` on, as lanes whose steps are diagonals that lie within the matrix.
template <class Values>
struct DiagonalLanes {
  using Value = typename Values::Value;

  const DiaLayout& layout;
  Values values;
  Index first;
  Index first_diagonal;
  Index steps;

  template <int Lanes, class Own, class V>
  LAMINA_INLINE void add_step(Index k, int lane, const V* x, Index x_stride, Own* tiles) const {
    const Index d = first_diagonal + k;
    const Index row = first + lane;
    const Index column = row + layout.offsets.narrow()[d];
    if (!Values::is_table && (!Values::is_half || d >= layout.lower_diagonals()))
      prefetch<1, 2>(values.data + (layout.slot(row, d) - values.first_kept), Ahead::diagonal_bytes);
    LAMINA_UNROLL_TILE
    for (int l = 0; l < Lanes; ++l)
      tiles[l].add_scaled(layout.value(values, row + l, column + l, d), x + (column + l) * x_stride);
  }
};

template <int Count, class Values, class V>
void multiply_span(const Operands<DiaLayout, Values, V>& A, Span span, RowMajorSums<Count, V>& sums) {
  const DiaLayout& layout = A.layout;
  Crossing crossing{{layout.diagonals, layout.diagonals}, {layout.diagonals, layout.diagonals}};
  for (Index first = span.first * lanes_per_slice; first < span.last * lanes_per_slice; first += lanes_per_slice) {
    crossing.move_to(layout, first);
    const Span whole = crossing.all;
    const int count = lanes_between(first, layout.rows);
    const Rows<std::uint16_t> rows{first, nullptr, count};
    if (A.streams()) sums.prefetch_results(rows);
    sums.for_each_block([&] {
      // A diagonal leaves the matrix part of the way down in at most two groups of rows.
      if (crossing.any.first < whole.first || whole.last < crossing.any.last) {
        sums.sum_masked(A, first, count);
      } else {
        sums.sum_lanes(DiagonalLanes<Values>{layout, A.values, first, whole.first, whole.last - whole.first},
                       {0, lanes_per_slice});
        sums.repair(A, first, count);
      }
      sums.finish(rows);
    });
  }
}

}  // namespace Lamina::Impl::Simd
