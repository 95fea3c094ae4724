// Builds the column-sorted copy of a packed matrix.
#pragma once

#include "core/impl/Lamina_Hash.hpp"
#include "formats/impl/Lamina_Pattern.hpp"
#include "formats/packed/impl/Lamina_PackedLayout.hpp"

namespace Lamina::Impl {

// For each row and one past the last, how many of these come before it.
struct SortedRows {
  CsrLayout csr;
  std::uint32_t depth;  // the most entries of one accumulator
  std::int32_t* accumulators_before;
  std::int32_t* outputs_before;
  std::int32_t* splits_before;

  KOKKOS_FUNCTION Index accumulators(Index row) const {
    return (static_cast<std::uint32_t>(csr.length(row)) + depth - 1) / depth;  // a GPU is slow to divide 64 bits
  }
  KOKKOS_FUNCTION Index outputs(Index row) const {
    return larger<Index>(1, divide_up(accumulators(row), SortedCopy::accumulators_per_output));
  }

  // An accumulator or a row costs a team about as much as this many entries.
  KOKKOS_FUNCTION Index work_before(Index row) const { return csr.row_map[row] + accumulators_before[row] + row; }

  // The first output of a block, if all have equal work.
  KOKKOS_FUNCTION Index first_output(Index block, Index blocks) const {
    const Index work = work_before(csr.rows) * block / blocks;
    const Index row = first_where(0, csr.rows, [&](Index r) { return work_before(r + 1) > work; });
    if (row == csr.rows) return outputs_before[row];
    return outputs_before[row] + outputs(row) * (work - work_before(row)) / (work_before(row + 1) - work_before(row));
  }
};

// The share of all entries that lie left of a column, estimated from a sample. Rounds that get equal shares are about
// equally large, even where some columns have far more entries than others.
struct ColumnShares {
  static constexpr Index buckets = 4096;
  static constexpr Index most_samples = 1 << 18;

  int shift;  // a bucket has 2^shift columns
  Index samples;
  std::int32_t* samples_before;

  // As a whole number below `steps`.
  KOKKOS_FUNCTION int left_of(Index column, int steps) const {
    const Index bucket = column >> shift;
    const auto within = static_cast<float>(column - (bucket << shift)) / static_cast<float>(1 << shift);
    const auto before = static_cast<float>(samples_before[bucket]);
    const float left = before + within * (static_cast<float>(samples_before[bucket + 1]) - before);
    return smaller(static_cast<int>(left * (static_cast<float>(steps) / static_cast<float>(samples))), steps - 1);
  }
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS ColumnShares sample_columns(const Exec& exec, Arena& temporary, const CsrLayout& csr) {
  constexpr Index buckets = ColumnShares::buckets;
  auto* counts = temporary.allocate<std::int32_t>("Lamina::sorted_copy::columns", 2 * buckets + 1);
  const ColumnShares shares{log2_up(divide_up(csr.cols, buckets)), smaller(csr.nnz, +ColumnShares::most_samples),
                            counts + buckets};
  fill_zero(exec, counts, buckets);
  for_each_index(
      "Lamina::sorted_copy::sample", exec, shares.samples, KOKKOS_LAMBDA(Index i) {
        Kokkos::atomic_add(counts + (csr.columns[static_cast<Index>(hash_of(0, i) % csr.nnz)] >> shares.shift), 1);
      });
  scan_sizes(
      "Lamina::sorted_copy::shares", exec, buckets, KOKKOS_LAMBDA(Index bucket) { return Index{counts[bucket]}; },
      StoreIn{Indices::of(shares.samples_before)});
  return shares;
}

// Where an entry goes.
struct alignas(8) SortedPlace {
  std::int32_t bin;
  std::uint16_t rank;  // in the bin, which has no accumulator twice
  std::uint16_t accumulator;
};

// The first pass of a counting sort, with a thread for each accumulator. A round is a run of bins, each for a range of
// columns. The order within a bin varies from run to run, which changes no sum.
struct ChooseBins {
  SortedRows rows;
  ColumnShares shares;
  SortedCopy copy;
  int bin_shift;  // a round has 2^bin_shift bins
  std::int32_t* bin_sizes;
  SortedPlace* places;

  KOKKOS_FUNCTION void operator()(Index accumulator) const {
    const CsrLayout& csr = rows.csr;
    const Index row = first_where(0, csr.rows, [&](Index r) { return rows.accumulators_before[r + 1] > accumulator; });
    const Index block =
        first_where(0, copy.blocks, [&](Index b) { return copy.first_accumulator(b + 1) > accumulator; });
    const auto in_block = static_cast<std::uint16_t>(accumulator - copy.first_accumulator(block));
    const int bins = copy.rounds << bin_shift;
    const Index stride = rows.accumulators(row);
    Index entry = csr.row_map[row] + (accumulator - rows.accumulators_before[row]);
    int round = -1;
    for (auto left = static_cast<int>(divide_up(csr.row_map[row + 1] - entry, stride)); left > 0;
         --left, entry += stride) {
      const int wanted = shares.left_of(csr.columns[entry], bins);
      // An entry must come after the accumulator's previous one, and leave a round for each that follows.
      round = smaller(larger(wanted >> bin_shift, round + 1), copy.rounds - left);
      const auto bin = static_cast<std::int32_t>(
          block * bins + smaller(larger(wanted, round << bin_shift), ((round + 1) << bin_shift) - 1));
      places[entry] = {bin, static_cast<std::uint16_t>(Kokkos::atomic_fetch_add(bin_sizes + bin, 1)), in_block};
    }
  }
};

// Sets the outputs and the split rows, and returns the number of accumulators.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Index list_outputs(const Exec& exec, Arena& arrays, const SortedRows& rows, SortedCopy& result) {
  const Index count = rows.csr.rows;
  const auto accumulators = scan_sizes(
      "Lamina::sorted_copy::accumulators", exec, count, KOKKOS_LAMBDA(Index row) { return rows.accumulators(row); },
      StoreIn{Indices::of(rows.accumulators_before)});
  const auto outputs = scan_sizes(
      "Lamina::sorted_copy::count_outputs", exec, count, KOKKOS_LAMBDA(Index row) { return rows.outputs(row); },
      StoreIn{Indices::of(rows.outputs_before)});
  const auto splits = scan_sizes(
      "Lamina::sorted_copy::count_splits", exec, count,
      KOKKOS_LAMBDA(Index row) { return Index{rows.outputs(row) > 1 ? 1 : 0}; },
      StoreIn{Indices::of(rows.splits_before)});
  result.output_count = outputs;
  result.outputs = arrays.allocate<SortedCopy::Output>("Lamina::sorted_copy::outputs", outputs + 1);
  result.splits = {arrays.allocate<SplitRow>("Lamina::sorted_copy::splits", splits), splits, outputs - count + splits};
  const SortedCopy copy = result;
  for_each_index(
      "Lamina::sorted_copy::outputs", exec, count + 1, KOKKOS_LAMBDA(Index row) {
        const Index parts = row < count ? rows.outputs(row) : 1;
        const Index first_part = rows.outputs_before[row] - row + rows.splits_before[row];
        if (parts > 1) copy.splits.rows[rows.splits_before[row]] = {row, first_part, parts};
        for (Index part = 0; part < parts; ++part) {
          copy.outputs[rows.outputs_before[row] + part] = {
              static_cast<std::int32_t>(rows.accumulators_before[row] + part * SortedCopy::accumulators_per_output),
              static_cast<std::int32_t>(parts > 1 ? ~(first_part + part) : row)};
        }
      });
  return accumulators;
}

// Takes the fewest waves of teams with which every block's accumulators fit.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void cut_into_blocks(const Exec& exec, Arena& arrays, const SortedRows& rows, Index accumulators,
                                          const SortedCopyTuning& tuning, SortedCopy& copy) {
  const SortedCopy::Output* outputs = copy.outputs;
  for (Index waves = divide_up(accumulators, tuning.teams * tuning.accumulators);; waves += 1 + waves / 8) {
    const Index blocks = copy.blocks = waves * tuning.teams;
    const auto most = max_over(
        "Lamina::sorted_copy::largest_block", exec, blocks, KOKKOS_LAMBDA(Index block) {
          return Index{outputs[rows.first_output(block + 1, blocks)].first_accumulator -
                       outputs[rows.first_output(block, blocks)].first_accumulator};
        });
    copy.most_accumulators = static_cast<int>(most);
    if (most <= tuning.accumulators) break;
  }
  const Index blocks = copy.blocks;
  auto* first_outputs = copy.first_outputs = arrays.allocate<std::int32_t>("Lamina::sorted_copy::blocks", blocks + 1);
  for_each_index(
      "Lamina::sorted_copy::blocks", exec, blocks + 1, KOKKOS_LAMBDA(Index block) {
        first_outputs[block] = static_cast<std::int32_t>(rows.first_output(block, blocks));
      });
}

template <class Exec>
LAMINA_HOLDS_LAMBDAS SortedCopy build_sorted_copy(const Exec& exec, Arena& arrays, const CsrLayout& csr,
                                                  const SortedCopyTuning& tuning) {
  Arena temporary = arrays.sibling();
  SortedCopy copy;
  copy.rounds = static_cast<int>(
      smaller<Index>(larger<Index>(tuning.entries_per_block(csr) / tuning.round_entries, 8), SortedCopy::most_rounds));
  // With twice as many rounds as an accumulator has entries, few have to leave the round of their column.
  auto* counts = temporary.allocate<std::int32_t>("Lamina::sorted_copy::rows", 3 * (csr.rows + 1));
  const SortedRows rows{csr, static_cast<std::uint32_t>(copy.rounds / 2), counts, counts + csr.rows + 1,
                        counts + 2 * (csr.rows + 1)};
  const Index accumulators = list_outputs(exec, arrays, rows, copy);
  cut_into_blocks(exec, arrays, rows, accumulators, tuning, copy);

  const Index all_rounds = copy.blocks * copy.rounds;
  copy.slots = round_up(csr.nnz, 4 * lanes_per_slice);  // so that all three arrays begin a cache line
  copy.round_starts = arrays.allocate<std::int32_t>("Lamina::sorted_copy::rounds", all_rounds + 1);
  copy.words = arrays.allocate<std::uint32_t>("Lamina::sorted_copy::slots", 2 * copy.slots + copy.slots / 4);
  copy.entries = reinterpret_cast<std::int32_t*>(copy.words + copy.slots);
  copy.bytes = reinterpret_cast<std::uint8_t*>(copy.entries + copy.slots);

  // A bin holds at most half as many entries as a warp reads at once, on average.
  const int bin_shift = log2_up(2 * csr.nnz / all_rounds / lanes_per_slice);
  const Index bins = all_rounds << bin_shift;
  auto* places = temporary.allocate<SortedPlace>("Lamina::sorted_copy::places", csr.nnz + bins + 1);
  auto* sizes = reinterpret_cast<std::int32_t*>(places + csr.nnz);
  std::int32_t* starts = sizes + bins;
  fill_zero(exec, sizes, bins);
  for_each_index("Lamina::sorted_copy::choose_bins", exec, accumulators,
                 ChooseBins{rows, sample_columns(exec, temporary, csr), copy, bin_shift, sizes, places});
  scan_sizes(
      "Lamina::sorted_copy::rounds", exec, bins, KOKKOS_LAMBDA(Index bin) { return Index{sizes[bin]}; },
      KOKKOS_LAMBDA(Index bin, Index start) {
        starts[bin] = static_cast<std::int32_t>(start);
        if (bin >> bin_shift << bin_shift == bin) copy.round_starts[bin >> bin_shift] = starts[bin];
      });
  // Scattered stores cost far more than scattered loads, so only the entries' numbers are scattered.
  for_each_index(
      "Lamina::sorted_copy::place", exec, copy.slots, KOKKOS_LAMBDA(Index entry) {
        if (entry < csr.nnz) {
          copy.entries[starts[places[entry].bin] + places[entry].rank] = static_cast<std::int32_t>(entry);
        } else {
          copy.entries[entry] = 0;
        }
      });
  for_each_index(
      "Lamina::sorted_copy::indices", exec, copy.slots, KOKKOS_LAMBDA(Index slot) {
        copy.set_index(slot, csr.columns[copy.entries[slot]], places[copy.entries[slot]].accumulator);
      });
  fence(exec);
  return copy;
}

extern template SortedCopy build_sorted_copy(const DefaultExec&, Arena&, const CsrLayout&, const SortedCopyTuning&);

}  // namespace Lamina::Impl
