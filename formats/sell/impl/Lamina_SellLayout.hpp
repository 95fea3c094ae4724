#pragma once

#include "formats/impl/Lamina_Layout.hpp"
#include "formats/sell/Lamina_SellOptions.hpp"

namespace Lamina::Impl {

// Entry k of the row at sorted position s * height + r lies in slot starts[s] + k * height + r.
//
// Chunks cut the work into equal stretches. A slice's work is its slots and a fixed overhead, so that a long run of
// empty slices is spread out too. A slice longer than a chunk is cut at chunk boundaries; any other belongs whole to
// the chunk in which it starts.
struct SellLayout : Shape {
  int height_shift = 5;
  int warp_shift = 5;  // the slices were chosen for warps of 2^warp_shift threads
  Index window = 1;
  Index slices = 0;
  Index slot_count = 0;
  Index* starts = nullptr;
  Indices columns;
  Indices order;  // the row at each position; none if unsorted
  Indices row_map;

  Index chunk_size = 1;
  Index chunks = 0;
  Index* chunk_slices = nullptr;  // for each chunk, the first slice that starts in or after it
  Index* first_parts = nullptr;   // for each slice, where the parts of its rows begin; only with splits
  Splits splits;

  SellKernel kernel = SellKernel::thread_per_row;
  int team_shift = 5;  // 2^team_shift threads work on a slice
  int chunks_per_block = 1;

  struct Range {
    Index first;
    Index last;
  };

  LAMINA_INLINE Index slots() const { return slot_count; }
  LAMINA_INLINE int height() const { return 1 << height_shift; }

  LAMINA_INLINE Index row_at(Index position) const {
    if (position >= rows) return -1;
    return order ? order[position] : position;
  }

  LAMINA_INLINE Index overhead_before(Index slice) const { return slice * larger(height(), +lanes_per_slice); }
  LAMINA_INLINE Index work_before(Index slice) const { return starts[slice] + overhead_before(slice); }
  LAMINA_INLINE Index first_chunk(Index slice) const { return work_before(slice) / chunk_size; }

  // The number of parts of each row of a slice that is cut; else zero.
  LAMINA_INLINE Index parts_of(Index slice) const {
    const Index size = starts[slice + 1] - starts[slice];
    return size <= chunk_size ? 0 : (work_before(slice) + size - 1) / chunk_size - first_chunk(slice) + 1;
  }

  LAMINA_INLINE Range slots_in_chunk(Index slice, Index chunk) const {
    const Index first = chunk * chunk_size - overhead_before(slice);
    return {larger(first, starts[slice]), smaller(first + chunk_size, starts[slice + 1])};
  }

  LAMINA_INLINE Index pieces_per_chunk() const { return coalesce ? lanes_per_slice : 1; }
  LAMINA_INLINE Index pieces() const { return chunks * pieces_per_chunk(); }

  // Calls visit(slot, row or -1, k), padding included.
  template <class Visit>
  LAMINA_INLINE void for_each_slot(Index piece, const Visit& visit) const {
    const Index stride = pieces_per_chunk();
    const Index chunk = piece / stride;
    for (Index slice = larger<Index>(chunk_slices[chunk] - 1, 0); slice < chunk_slices[chunk + 1]; ++slice) {
      const Range range = slots_in_chunk(slice, chunk);
      const Index start = starts[slice];
      for (Index slot = range.first + piece % stride; slot < range.last; slot += stride) {
        visit(slot, row_at((slice << height_shift) + (slot & (height() - 1))), (slot - start) >> height_shift);
      }
    }
  }

  template <class Visit>
  LAMINA_INLINE void for_each_entry(Index piece, const Visit& visit) const {
    for_each_slot(piece, [&](Index slot, Index row, Index k) {
      if (row >= 0 && row_map[row] + k < row_map[row + 1]) visit(Entry{row, columns[slot], row_map[row] + k, slot});
    });
  }

  // Under the GPU schedule a low slice still gets a whole warp.
  LAMINA_INLINE int lane_shift() const { return coalesce ? larger(height_shift, warp_shift) : height_shift; }
  LAMINA_INLINE Index lanes() const { return slices << lane_shift(); }
  LAMINA_INLINE bool shares_rows() const { return lane_shift() > height_shift; }
  static Splits lane_splits() { return {}; }

  LAMINA_INLINE ArrayLane lane(Index number) const {
    const Index slice = number >> lane_shift();
    if (slice >= slices) return {};
    const Index within = number - (slice << lane_shift());
    const Index row = row_at((slice << height_shift) + (within & (height() - 1)));
    return {{row, 1 << (lane_shift() - height_shift), height(), within < height()},
            columns,
            starts[slice] + within,
            starts[slice + 1],
            lane_shift()};
  }

  Index index_bytes_read() const {
    return slot_count * columns.width() + slices * 8 + (order ? rows * order.width() : 0);
  }

  template <class Use>
  void with_pointers(const Use& use) {
    use(starts, columns.data, order.data, row_map.data, chunk_slices, first_parts, splits.rows);
  }
};

}  // namespace Lamina::Impl
