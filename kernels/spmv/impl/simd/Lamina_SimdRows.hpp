// The sums of rows whose entries lie one after another: those of CSR, and of SELL with slices of one row.
#pragma once

#include <algorithm>

#include "kernels/spmv/impl/simd/Lamina_SimdSums.hpp"

namespace Lamina::Impl::Simd {

// Row r has the slots from starts[r] to starts[r + 1].
struct RowStarts {
  Index starts[lanes_per_slice + 1];
  int count;

  LAMINA_INLINE RowStarts(const Indices& all, Index first, int rows) : count(rows) {
    if (all.wide) {
      std::memcpy(starts, static_cast<const Index*>(all.data) + first, (count + 1) * sizeof(Index));
      return;
    }
    const auto* narrow = static_cast<const std::uint32_t*>(all.data) + first;
    starts[count] = narrow[count];
    if (count == lanes_per_slice) {
      std::copy_n(narrow, lanes_per_slice, starts);  // a length that the compiler knows makes vector instructions
    } else {
      std::copy_n(narrow, count, starts);
    }
  }

  explicit RowStarts(Span slots) : count(1) { starts[0] = slots.first, starts[1] = slots.last; }
};

// Returns the total of the sums. A row's first entries are added one by one, so that the others fill whole tiles.
template <int Bytes, bool FetchesX, class Value, class V>
LAMINA_INLINE V sum_unmasked_rows(const Value* values, const std::uint32_t* columns, const RowStarts& rows, const V* x,
                                  V* sums) {
  using Own = Tile<Value, V, Bytes, smaller<int>(8, 64 / sizeof(V))>;
  V total{};
  Index slot = rows.starts[0];
  const Index* next_start = rows.starts + 1;
  for (const V* past_sums = sums + rows.count; sums < past_sums; ++sums) {
    const Index end = *next_start++;
    prefetch_always(values + slot), prefetch_always(columns + slot);
    V sum{};
    LAMINA_KEEP_LOOP
    for (const Index first_tile = slot + ((end - slot) & (Own::lanes - 1)); slot < first_tile; ++slot) {
      if constexpr (FetchesX) prefetch_gathered<1>(x, columns + slot + Ahead::gathered_slots);
      sum += times(values[slot], x[columns[slot]]);
    }
    if (slot < end) {
      Own tile;
      for (; slot < end; slot += Own::lanes) {
        prefetch_always(values + slot), prefetch_always(columns + slot);
        if constexpr (FetchesX) prefetch_gathered<Own::lanes>(x, columns + slot + Ahead::gathered_slots);
        tile.add_gathered(values + slot, x, columns + slot);
      }
      sum += tile.total();
    }
    slot = end;  // as it is already; but so the next row need not wait for these loops
    total += * sums = sum;
  }
  return total;
}

// Sums again those rows that came out as Inf or NaN, with stored zeros masked. Element j of x is x[j * x_stride].
template <class Value, class V>
__attribute__((noinline, cold)) void repair_rows(const PlainSlots<Value>& A, const RowStarts& rows, const V* x,
                                                 Index x_stride, V* sums, Index sum_stride) {
  for (int r = 0; r < rows.count; ++r, sums += sum_stride) {
    if (is_finite(*sums)) continue;
    *sums = {};
    for (Index slot = rows.starts[r]; slot < rows.starts[r + 1]; ++slot)
      multiply_add(*sums, A.values[slot], x[A.columns[slot] * x_stride]);
  }
}

struct SumRows {
  template <int Bytes, class Value, class V>
  static LAMINA_INLINE void run(const PlainSlots<Value>& A, const RowStarts& rows, const V* x, V* sums) {
    const V total = A.prefetches_before(rows.starts[rows.count]).x
                        ? sum_unmasked_rows<Bytes, true>(A.values, A.columns, rows, x, sums)
                        : sum_unmasked_rows<Bytes, false>(A.values, A.columns, rows, x, sums);
    if (!is_finite(total)) repair_rows(A, rows, x, 1, sums, 1);
  }
};

// A row is too short for wider registers to gain anything.
template <class Value, class V>
LAMINA_INLINE void sum_rows(const PlainSlots<Value>& A, const RowStarts& rows, const V* x, V* sums) {
  run_with<SumRows, 32>(InstructionSet::avx2, A, rows, x, sums);
}

}  // namespace Lamina::Impl::Simd
