// A second copy of the entries of a packed matrix, for products with one vector where the columns are scattered.
#pragma once

#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

struct SortedCopyTuning {
  Index teams = 0;          // that run at once; zero for no copy
  Index accumulators = 0;   // that a team's shared memory holds; from SortedCopy::accumulators_per_output to 2^15
  Index round_entries = 0;  // about what a team adds between two barriers

  // An estimate, for one accumulator in each row.
  Index entries_per_block(const Shape& shape) const {
    return shape.nnz / (teams * divide_up(shape.rows, teams * accumulators));
  }
};

// The rows are cut into blocks, and the entries of a block are nearly sorted by column, so that a team of threads reads
// x in order. It adds the products to accumulators in its shared memory. A short row has one accumulator, and a longer
// one has several, which take its entries in turn.
//
// A block's entries come in rounds, with a barrier after each. No accumulator occurs twice in a round, so there are no
// atomics, and every accumulator adds its entries in the order of their columns.
struct SortedCopy {
  static constexpr int column_bits = 25;
  static constexpr int accumulator_bits = 15;
  static constexpr int most_rounds = 256;
  static constexpr int accumulators_per_output = 32;

  // What one thread adds up at the end: the accumulators of a row, or of a part of a long row.
  struct Output {
    std::int32_t first_accumulator;
    std::int32_t target;  // the row, or ~part
  };

  Index blocks = 0;
  Index slots = 0;
  Index output_count = 0;
  int rounds = 0;             // in each block
  int most_accumulators = 0;  // of any block
  std::int32_t* round_starts = nullptr;
  std::int32_t* first_outputs = nullptr;
  Output* outputs = nullptr;  // and one past the last
  Splits splits;

  // For each slot: its column and its accumulator in 40 bits, and its entry's number, which updates need. The slots
  // past the last round repeat entry 0, and are never added.
  std::uint32_t* words = nullptr;
  std::uint8_t* bytes = nullptr;
  std::int32_t* entries = nullptr;

  LAMINA_INLINE void set_index(Index slot, Index column, Index accumulator) const {
    words[slot] = static_cast<std::uint32_t>(column | accumulator >> 8 << column_bits);
    bytes[slot] = static_cast<std::uint8_t>(accumulator);
  }
  LAMINA_INLINE static std::uint32_t column_of(std::uint32_t word) { return word & ((1U << column_bits) - 1); }
  LAMINA_INLINE static std::uint32_t accumulator_of(std::uint32_t word, std::uint32_t byte) {
    return word >> column_bits << 8 | byte;
  }

  LAMINA_INLINE int first_accumulator(Index block) const { return outputs[first_outputs[block]].first_accumulator; }

  // What a team needs for accumulators of this size, and then for the starts of its rounds. Kokkos 3 rounds up a
  // request.
  LAMINA_INLINE std::size_t shared_bytes(std::size_t size) const {
    return (most_accumulators * size + (rounds + 1) * sizeof(std::int32_t) + 15) / 16 * 16;
  }

  Index index_bytes_read() const {
    return slots * Index{sizeof(*words) + sizeof(*bytes)} + output_count * Index{sizeof(Output)};
  }

  static bool can_index(const Shape& shape) {
    // The margin lets kernels count past the last slot with 32 bits.
    return shape.nnz > 0 && shape.cols <= Index{1} << column_bits && shape.rows + shape.nnz < max_int32 - (1 << 20);
  }
};

}  // namespace Lamina::Impl
