#pragma once

#include "formats/packed/impl/Lamina_SortedCopy.hpp"

namespace Lamina::Impl {

// Which slices get PackedLayout::expanded, if their columns are near enough.
enum class Expansion { none, uncompressed, all };

struct PackedTuning {
  Index window = 1024;  // rows are sorted within it; a power of two from 32 to 2^16
  int width = 32;       // a longer row is shared among lanes; up to 255
  int part_width = 32;  // a row with a slice of its own is split after this many steps; up to 255
  Expansion expansion = Expansion::none;
  double least_saving_of_pages = -1;  // in bytes for each entry; negative for no pages
  bool orders_windows = false;        // by the columns that they read
  SortedCopyTuning sorted_copy = {};
};

// 32 lanes of `width` steps, holding 2^row_shift rows or one part of a long row. Lane l takes row l % 2^row_shift,
// and of it every (32 >> row_shift)-th entry, from entry first_entry + (l >> row_shift) on.
//
// Its indices are 32 first columns, counted from `base`, then for each later step the distance from the lane's
// previous column. Neighbouring lanes whose distances all agree form a group, and keep them once. That compresses
// diagonals, rows with the same pattern and runs of columns alike.
//
// Where the columns lie in distant clusters, the slice may be paged instead. Each of its slots then has 16 bits: the
// number of a page, and a column within that page. The slots' indices are followed by the pages, counted from `base`.
struct alignas(16) PackedSlice {
  static constexpr std::uint8_t wide_indices = 1;   // 32 bits, not 16
  static constexpr std::uint8_t counts_up = 2;      // the first columns are base + lane, and are not stored
  static constexpr std::uint8_t rows_in_order = 4;  // `position` is the first row, and the others follow it
  static constexpr std::uint8_t is_expanded = 8;    // its columns are in PackedLayout::expanded too
  static constexpr std::uint8_t is_paged = 16;
  static constexpr int index_unit = 16;
  static constexpr int page_shift = 8;
  static constexpr std::uint32_t page_size = 1 << page_shift;
  static constexpr int most_pages = 256;

  std::uint32_t first_step;   // its values start at slot 32 * first_step
  std::uint32_t index_start;  // in index units
  std::uint32_t leaders;      // a bit for the first lane of each group; in a paged slice, the number of pages
  std::int32_t base;
  std::int32_t position;  // of its first row, in sorted order
  std::int32_t part;      // -1 unless it is a part of a long row
  std::int32_t first_entry;
  std::uint8_t width;
  std::uint8_t row_shift;
  std::uint8_t row_count;
  std::uint8_t flags;

  LAMINA_INLINE bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
  LAMINA_INLINE int sharers() const { return lanes_per_slice >> row_shift; }
  LAMINA_INLINE int pages() const { return has(is_paged) ? static_cast<int>(leaders) : 0; }
  LAMINA_INLINE std::uint32_t leader_bits() const { return has(is_paged) ? ~0U : leaders; }
  LAMINA_INLINE int groups() const { return count_bits(leader_bits()); }
  LAMINA_INLINE int group_of(int lane) const { return count_bits(leaders << (31 - lane)) - 1; }
  LAMINA_INLINE int first_columns() const { return has(counts_up) ? 0 : lanes_per_slice; }

  // Every step reads 32 neighbouring columns.
  LAMINA_INLINE bool is_in_runs() const { return has(counts_up) && leaders == 1; }

  LAMINA_INLINE Index index_units() const {
    if (width == 0) return 0;
    return divide_up(Index{first_columns() + (width - 1) * groups()} * (has(wide_indices) ? 4 : 2) + 2 * pages(),
                     index_unit);
  }

  LAMINA_INLINE PackedSlice with_pages(int count) const {
    PackedSlice paged = *this;
    paged.flags = static_cast<std::uint8_t>((flags & rows_in_order) | is_paged);
    paged.leaders = static_cast<std::uint32_t>(count);
    return paged;
  }

  // The column that an index of a paged slice stands for, counted from the base.
  LAMINA_INLINE static std::uint32_t in_pages(const std::uint16_t* pages, std::uint32_t index) {
    return std::uint32_t{pages[index >> page_shift]} << page_shift | index % page_size;
  }
};

// Sliced storage with compressed indices, in which no slice is much longer than another. Rows are sorted by length
// within windows; the longer a row, the more lanes it gets. Both extents must fit 32 bits.
struct PackedLayout : Shape {
  Index window = 1;  // a power of two, up to 2^16
  Index slice_count = 0;
  Index steps = 0;
  Index index_units = 0;
  Index permuted_rows = 0;
  PackedSlice* slices = nullptr;
  std::uint16_t* order = nullptr;  // the row at each position, counted from the start of its window
  unsigned char* indices = nullptr;
  Indices row_map;
  Splits splits;
  std::int32_t* split_of_part = nullptr;  // for each part, the place of its row in `splits`

  std::uint16_t* expanded = nullptr;  // each slot's column, from its slice's base, which spares a CPU the decoding
  Index expansion_bytes = 0;          // what a product reads of that, less the compressed indices that it then skips

  bool has_pages = false;
  bool windows_are_reordered = false;
  SortedCopy sorted;  // its slots follow those of the lanes

  LAMINA_INLINE Index lane_slots() const { return steps * lanes_per_slice; }
  LAMINA_INLINE Index slots() const { return lane_slots() + sorted.slots; }

  // What the offsets of a slice's rows are counted from.
  LAMINA_INLINE int row_base(const PackedSlice& slice) const {
    return slice.has(PackedSlice::rows_in_order) ? slice.position : slice.position & ~static_cast<int>(window - 1);
  }

  LAMINA_INLINE int row_of(const PackedSlice& slice, int lane) const {
    const int r = lane & ((1 << slice.row_shift) - 1);
    if (r >= slice.row_count) return -1;
    return row_base(slice) + (slice.has(PackedSlice::rows_in_order) ? r : order[slice.position + r]);
  }

  // The entries of a lane are first, first + stride, ...
  struct LaneEntries {
    Index first = 0;
    int stride = 1;
    int count = 0;
  };

  LAMINA_INLINE LaneEntries entries_of(const PackedSlice& slice, int lane) const {
    const int row = row_of(slice, lane);
    if (row < 0) return {};
    const Index first = row_map[row] + slice.first_entry + (lane >> slice.row_shift);
    const Index count = (row_map[row + 1] - first + slice.sharers() - 1) >> (5 - slice.row_shift);
    return {first, slice.sharers(), static_cast<int>(smaller<Index>(count, slice.width))};
  }

  template <class Distance>
  LAMINA_INLINE Distance* indices_of(const PackedSlice& slice) const {
    return reinterpret_cast<Distance*>(indices + Index{slice.index_start} * PackedSlice::index_unit);
  }

  LAMINA_INLINE std::uint16_t* pages_of(const PackedSlice& slice) const {
    return indices_of<std::uint16_t>(slice) + slice.width * lanes_per_slice;
  }

  struct PagedColumns {
    const std::uint16_t* indices;
    const std::uint16_t* pages;
    std::uint32_t base;

    template <class Loads>
    LAMINA_INLINE std::uint32_t index(int k) const {
      return Loads::matrix(indices + k * lanes_per_slice);
    }
    LAMINA_INLINE std::uint32_t column(std::uint32_t index) const { return base + PackedSlice::in_pages(pages, index); }
  };

  template <class Distance>
  struct Columns {
    const Distance* distances;
    std::uint32_t groups;
    std::uint32_t previous;

    template <class Loads>
    LAMINA_INLINE std::uint32_t index(int k) const {
      // Unsigned, or the compiler keeps a 64-bit pointer for each step of a batch.
      const std::uint32_t place = static_cast<std::uint32_t>(k - 1) * groups;
      return k == 0 ? 0 : Loads::matrix(distances + place);
    }
    LAMINA_INLINE std::uint32_t column(std::uint32_t distance) { return previous += distance; }
  };

  template <class Values, class LaneColumns>
  struct Cursor : LaneColumns {
    Values values;
    int steps;

    template <class Loads>
    LAMINA_INLINE auto value(int k) const {
      return values.template load<Loads>(Index{k} * lanes_per_slice);
    }
  };

  struct Lane : LanePlace {
    const PackedLayout& layout;
    PackedSlice slice;
    int number;

    LAMINA_INLINE Index first_slot() const { return Index{slice.first_step} * lanes_per_slice + number; }

    template <class Distance>
    LAMINA_INLINE Columns<Distance> columns() const {
      const Distance* own = layout.indices_of<Distance>(slice);
      const std::uint32_t first = slice.has(PackedSlice::counts_up) ? number : own[number];
      return {own + slice.first_columns() + slice.group_of(number), static_cast<std::uint32_t>(slice.groups()),
              slice.base + first};
    }

    template <class Use>
    LAMINA_INLINE void with_columns(const Use& use) const {
      if (slice.width == 0) return;
      if (slice.has(PackedSlice::is_paged)) {
        use(PagedColumns{layout.indices_of<std::uint16_t>(slice) + number, layout.pages_of(slice),
                         static_cast<std::uint32_t>(slice.base)});
      } else if (slice.has(PackedSlice::wide_indices)) {
        use(columns<std::uint32_t>());
      } else {
        use(columns<std::uint16_t>());
      }
    }

    template <class Values, class Use>
    LAMINA_INLINE void with_cursor(const Values& values, const Use& use) const {
      with_columns([&](auto own) { use(Cursor<Values, decltype(own)>{own, values.from(first_slot()), slice.width}); });
    }
  };

  LAMINA_INLINE Index lanes() const { return slice_count * lanes_per_slice; }
  LAMINA_INLINE static bool shares_rows() { return true; }
  Splits lane_splits() const { return splits; }

  LAMINA_INLINE Lane lane(Index number) const {
    const int within = static_cast<int>(number & (lanes_per_slice - 1));
    const PackedSlice slice = number < lanes() ? slices[number >> 5] : PackedSlice{};
    const int spacing = 1 << slice.row_shift;
    return {{row_of(slice, within), slice.sharers(), spacing, within < spacing, slice.part}, *this, slice, within};
  }

  LAMINA_INLINE Index pieces() const { return lanes(); }

  template <class Visit>
  LAMINA_INLINE void for_each_entry(Index piece, const Visit& visit) const {
    const Lane own = lane(piece);
    const LaneEntries entries = entries_of(own.slice, own.number);
    own.with_columns([&](auto cursor) {
      for (int k = 0; k < entries.count; ++k) {
        visit(Entry{own.row, cursor.column(cursor.template index<PlainLoads>(k)),
                    entries.first + Index{k} * entries.stride, own.first_slot() + Index{k} * lanes_per_slice});
      }
    });
  }

  // CPUs load the distances of a step in whole vectors, which may reach past the last one.
  Index index_bytes() const { return index_units * PackedSlice::index_unit + lanes_per_slice * sizeof(std::uint32_t); }

  Index lane_index_bytes() const {
    return slice_count * static_cast<Index>(sizeof(PackedSlice)) + index_units * PackedSlice::index_unit +
           permuted_rows * 2 + expansion_bytes;
  }
  Index index_bytes_read() const { return sorted.blocks > 0 ? sorted.index_bytes_read() : lane_index_bytes(); }

  // Whether the indices take 3.5 bytes a slot or more, so that few columns are near each other.
  bool is_scattered() const { return 2 * index_units * PackedSlice::index_unit >= 7 * lane_slots(); }

  template <class Use>
  void with_pointers(const Use& use) {
    use(slices, order, indices, row_map.data, splits.rows, split_of_part, expanded, sorted.round_starts,
        sorted.first_outputs, sorted.outputs, sorted.splits.rows, sorted.words, sorted.bytes, sorted.entries);
  }
};

}  // namespace Lamina::Impl
