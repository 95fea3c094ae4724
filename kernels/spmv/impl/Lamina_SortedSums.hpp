// One team's share of a product with the column-sorted copy of a packed matrix. The portable kernel and the CUDA one
// both run this; only the CUDA one can have more than 48 KiB of shared memory.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl {

// The slots of a thread in one batch. Their loads come in stages, and each stage runs a batch ahead of the next, since
// with so much shared memory there are too few threads to hide any wait.
template <int Batch, class Loads, class Values, class V>
struct SortedBatch {
  using Stored = std::conditional_t<Values::is_table, std::uint32_t, typename Values::Value>;

  std::uint32_t word[Batch] = {}, byte[Batch] = {};
  Stored a[Batch] = {};
  V x[Batch] = {};
  std::uint32_t next_accumulator[Batch] = {}, accumulator[Batch] = {};
  V term[Batch] = {};

  // The thread's slots are first, first + step, ..., as far as they lie below `end`.
  LAMINA_INLINE void load_indices(const SortedCopy& copy, int first, int step, int end) {
    LAMINA_UNROLL
    for (int b = 0, slot = first; b < Batch; ++b, slot += step) {
      word[b] = slot < end ? Loads::matrix(copy.words + slot) : 0;
      byte[b] = slot < end ? Loads::matrix(copy.bytes + slot) : 0;
    }
  }

  template <class Gather>
  LAMINA_INLINE void load_factors(const Values& values, const Gather& gather, int first, int step, int end) {
    LAMINA_UNROLL
    for (int b = 0, slot = first; b < Batch; ++b, slot += step) {
      x[b] = gather(SortedCopy::column_of(word[b])).of[0];
      next_accumulator[b] = SortedCopy::accumulator_of(word[b], byte[b]);
      if constexpr (Values::is_table) {
        a[b] = slot < end ? values.template load_code<Loads>(slot) : 0;
      } else {
        a[b] = slot < end ? values.template load<Loads>(slot) : Stored{};
      }
    }
  }

  LAMINA_INLINE void multiply([[maybe_unused]] const Values& values, int first, int step) {
    LAMINA_UNROLL
    for (int b = 0, slot = first; b < Batch; ++b, slot += step) {
      accumulator[b] = next_accumulator[b];
      if constexpr (Values::is_table) {
        term[b] = masked_product(values.decode(a[b], slot), x[b]);
      } else {
        term[b] = masked_product(a[b], x[b]);
      }
    }
  }

  LAMINA_INLINE void add(V* sums, int first, int step, int round_start, int round_end) const {
    LAMINA_UNROLL
    for (int b = 0, slot = first; b < Batch; ++b, slot += step) {
      if (slot >= round_start && slot < round_end) sums[accumulator[b]] += term[b];
    }
  }
};

template <int Batch, class Loads, class Team, class Values, class Gather, class V>
LAMINA_INLINE void add_rounds(const Team& team, const SortedCopy& copy, const Values& values, const Gather& gather,
                              const std::int32_t* round_starts, V* sums) {
  const int step = team.team_size();
  const int batch_slots = Batch * step;
  const int end = round_starts[copy.rounds];
  int first = round_starts[0] / lanes_per_slice * lanes_per_slice;  // so that the loads of a warp are aligned
  int own = first + team.team_rank();
  SortedBatch<Batch, Loads, Values, V> batch;
  batch.load_indices(copy, own, step, end);
  batch.load_factors(values, gather, own, step, end);
  batch.load_indices(copy, own + batch_slots, step, end);
  LAMINA_NO_UNROLL
  for (int round = 0; first < end; first += batch_slots, own += batch_slots) {
    batch.multiply(values, own, step);
    batch.load_factors(values, gather, own + batch_slots, step, end);
    batch.load_indices(copy, own + 2 * batch_slots, step, end);
    const int batch_end = smaller(end, first + batch_slots);
    LAMINA_NO_UNROLL
    for (int round_end = -1; round_end < batch_end;) {
      round_end = round_starts[round + 1];
      batch.add(sums, own, step, round_starts[round], round_end);
      if (round_end > batch_end) break;
      team.team_barrier();
      ++round;
    }
  }
}

// Returns the thread's share of the epilogue's total. `values` are counted from the copy's first slot.
template <class Loads, class Team, class Values, class V, class Epilogue, class Gather>
LAMINA_INLINE typename Epilogue::Total multiply_sorted_block(const Team& team, void* shared_memory,
                                                             const SortedCopy& copy, const Values& values,
                                                             const Gather& gather,
                                                             const Product<V, Epilogue>& product) {
  const int block = team.league_rank();
  const int step = team.team_size();
  V* sums = static_cast<V*>(shared_memory);
  auto* round_starts = reinterpret_cast<std::int32_t*>(sums + copy.most_accumulators);
  for (int i = team.team_rank(); i <= copy.rounds; i += step)
    round_starts[i] = copy.round_starts[Index{block} * copy.rounds + i];
  for (int i = team.team_rank(); i < copy.most_accumulators; i += step) sums[i] = V{};
  const int first_accumulator = copy.first_accumulator(block);
  const int first_output = copy.first_outputs[block];
  const int end_of_outputs = copy.first_outputs[block + 1];
  team.team_barrier();
  if (product.needs_sums())
    add_rounds<GpuTuning::SortedProduct::batch, Loads>(team, copy, values, gather, round_starts, sums);
  team.team_barrier();

  constexpr int outputs_at_once = 4;
  typename Epilogue::Total subtotal{};
  for (int first = first_output + team.team_rank(); first < end_of_outputs; first += outputs_at_once * step) {
    SortedCopy::Output outputs[outputs_at_once];
    int ends[outputs_at_once];
    LAMINA_UNROLL
    for (int b = 0; b < outputs_at_once; ++b) {
      const int number = smaller(first + b * step, end_of_outputs - 1);
      outputs[b] = copy.outputs[number];
      ends[b] = copy.outputs[number + 1].first_accumulator;
    }
    LAMINA_UNROLL
    for (int b = 0; b < outputs_at_once; ++b) {
      if (first + b * step >= end_of_outputs) continue;
      V sum{};
      for (int i = outputs[b].first_accumulator; i < ends[b]; ++i) sum += sums[i - first_accumulator];
      const int target = outputs[b].target;
      target < 0 ? product.keep_part(~target, 0, sum) : product.finish_row(target, 0, sum, subtotal);
    }
  }
  return subtotal;
}

}  // namespace Lamina::Impl
