#pragma once

#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

// Entry (row, row + offsets[d]) lies in slot d * stride + row. The offsets rise.
struct DiaLayout : Shape {
  static constexpr Index alignment = 32;

  Index diagonals = 0;
  Index stride = 0;
  Indices offsets;
  Indices row_map;
  std::uint32_t* masks = nullptr;  // which positions are stored: bit d % 32 of word (d / 32) * rows + row

  LAMINA_INLINE Index slots() const { return diagonals * stride; }
  LAMINA_INLINE Index mask_words() const { return divide_up(diagonals, 32); }
  LAMINA_INLINE std::uint32_t& mask(Index row, Index d) const { return masks[(d >> 5) * rows + row]; }
  LAMINA_INLINE bool is_stored(Index row, Index d) const { return ((mask(row, d) >> (d & 31)) & 1U) != 0; }
  LAMINA_INLINE Index slot(Index row, Index d) const { return d * stride + row; }

  // These three hold for a symmetric pattern, whose offsets are symmetric about the middle of their list.
  LAMINA_INLINE Index lower_diagonals() const { return diagonals / 2; }
  Index lower_triangle_slots() const { return lower_diagonals() * stride; }
  LAMINA_INLINE Index mirror_slot(Index column, Index d) const { return slot(column, diagonals - 1 - d); }

  // The value in a row on diagonal d, where its column is `column`.
  template <class Loads = PlainLoads, class Values>
  LAMINA_INLINE auto value(const Values& values, Index row, [[maybe_unused]] Index column, Index d) const {
    if constexpr (Values::is_half) {
      if (d < lower_diagonals())
        return column < 0 ? typename Values::Value{} : values.mirror_of(mirror_slot(column, d));
    }
    if constexpr (Values::is_table) {
      if (values.row_codes != nullptr) return values.in_row(row, d);
    }
    return values.template load<Loads>(slot(row, d));
  }

  LAMINA_INLINE Index first_diagonal_from(Index offset) const {
    return first_where(0, diagonals, [&](Index d) { return offsets[d] >= offset; });
  }

  // The number of the row's first entry on diagonal d or a later one.
  LAMINA_INLINE Index number_from(Index row, Index d) const {
    Index number = row_map[row] + count_bits(mask(row, d) & ((1U << (d & 31)) - 1));
    for (Index earlier = d - 32; earlier >= 0; earlier -= 32) number += count_bits(mask(row, earlier));
    return number;
  }

  // The number of an entry, or -1.
  LAMINA_INLINE Index find(Index row, Index column) const {
    const Index d = first_diagonal_from(column - row);
    return d < diagonals && offsets[d] == column - row && is_stored(row, d) ? number_from(row, d) : -1;
  }

  // A piece is a few diagonals of one row. The pieces of a group of rows are neighbours, so that under the GPU
  // schedule they read values in compressed-row order while those are in the cache.
  LAMINA_INLINE Index piece_diagonals() const { return coalesce && diagonals <= 256 ? 8 : larger<Index>(diagonals, 1); }
  LAMINA_INLINE Index pieces_per_row() const { return divide_up(diagonals, piece_diagonals()); }
  LAMINA_INLINE Index pieces() const { return stride * pieces_per_row(); }

  template <class Visit>
  LAMINA_INLINE void for_each_entry(Index piece, const Visit& visit) const {
    const Index group = piece / alignment / pieces_per_row();
    const Index row = group * alignment + piece % alignment;
    const Index first = (piece / alignment - group * pieces_per_row()) * piece_diagonals();
    if (row >= rows) return;
    Index number = number_from(row, first);
    std::uint32_t bits = 0;
    for (Index d = first; d < smaller(first + piece_diagonals(), diagonals); ++d, bits >>= 1) {
      if (d == first || (d & 31) == 0) bits = mask(row, d) >> (d & 31);
      if ((bits & 1U) == 0) continue;
      const Index column = row + offsets[d];
      visit(Entry{row, column, number++, slot(row, d), mirror_slot(column, d)});
    }
  }

  template <class Values>
  struct Cursor {
    const DiaLayout& layout;
    Values values;
    Index row;
    Index steps;

    template <class Loads>
    LAMINA_INLINE Index index(Index d) const {
      return row + layout.offsets[d];
    }
    template <class Loads>
    LAMINA_INLINE auto value(Index d) const {
      return layout.value<Loads>(values, row, Values::is_half ? index<Loads>(d) : 0, d);
    }
    LAMINA_INLINE Index column(Index index) const { return smaller(larger<Index>(index, 0), layout.cols - 1); }
  };

  struct Lane : LanePlace {
    const DiaLayout& layout;

    template <class Values, class Use>
    LAMINA_INLINE void with_cursor(const Values& values, const Use& use) const {
      use(Cursor<Values>{layout, values, row, layout.diagonals});
    }
  };

  LAMINA_INLINE Index lanes() const { return rows; }
  LAMINA_INLINE static bool shares_rows() { return false; }
  static Splits lane_splits() { return {}; }
  LAMINA_INLINE Lane lane(Index row) const { return {{row < rows ? row : -1}, *this}; }

  Index index_bytes_read() const { return diagonals * offsets.width(); }

  template <class Use>
  void with_pointers(const Use& use) {
    use(offsets.data, row_map.data, masks);
  }
};

}  // namespace Lamina::Impl
