// Lossless storage for values that repeat, as Options::compress_values asks for.
#pragma once

#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

// It has one of three encodings:
//
//   a constant        `data` is zero and the constant, and a bit of `words` says which of them a slot has
//   repeated values   `data` is the common values and then the odd ones, and a slot has a byte in `codes`
//   repeated rows     `data` is the distinct rows of a DIA matrix, diagonal after diagonal, and a row has a number in
//                     `row_codes`; a main diagonal that varies follows them, with a value for each row
//
// Its values cannot be stored one by one: an update makes a new table.
template <class T>
struct ValueTable {
  using Value = T;
  static constexpr bool is_half = false;
  static constexpr bool is_table = true;
  static constexpr Index first_kept = 0;

  // A word serves this many neighbouring slots. The codes that are not those of common values count the odd values
  // among these slots, and the word then says how many come before.
  static constexpr int slots_per_word = 32;
  static constexpr std::uint32_t common_values = 256 - slots_per_word;

  T* data = nullptr;
  Index count = 0;  // of `data`
  std::uint32_t* words = nullptr;
  std::uint8_t* codes = nullptr;
  Index first_slot = 0;             // what slots are counted from
  Index constant_from = INT64_MAX;  // all later slots have the constant

  std::uint16_t* row_codes = nullptr;
  Index distinct_rows = 0;
  Index stride = 0;             // that of the layout
  Index varying_diagonal = -1;  // its number, if there is one

  // A slot is read in two steps, so that a kernel can load its code long before it needs the value.
  template <class Loads = PlainLoads>
  LAMINA_INLINE std::uint32_t load_code(Index slot) const {
    return codes != nullptr ? Loads::matrix(codes + (first_slot + slot)) : words[(first_slot + slot) >> 5];
  }

  LAMINA_INLINE T decode(std::uint32_t code, Index slot) const {
    if (codes == nullptr) code = (code >> ((first_slot + slot) & 31)) & 1U;
    if (code >= common_values) code += words[(first_slot + slot) >> 5];
    return data[code];
  }

  template <class Loads = PlainLoads>
  LAMINA_INLINE T load(Index slot) const {
    return decode(load_code<Loads>(slot), slot);
  }

  LAMINA_INLINE ValueTable from(Index slot) const {
    ValueTable later = *this;
    later.first_slot += slot;
    return later;
  }

  // These two are for repeated rows.
  LAMINA_INLINE T* varying_values() const { return data + (count - stride); }
  LAMINA_INLINE T in_row(Index row, Index diagonal) const {
    return diagonal == varying_diagonal ? varying_values()[row] : data[diagonal * distinct_rows + row_codes[row]];
  }

  LAMINA_INLINE T of(const Entry& entry) const {
    return row_codes != nullptr ? in_row(entry.row, entry.slot / stride) : load(entry.slot);
  }

  // The bytes that a product reads for this many slots, of `all_slots`.
  Index bytes_read(Index slots, Index all_slots) const {
    constexpr Index size = sizeof(T);
    if (row_codes != nullptr) return count * size + stride * Index{sizeof(*row_codes)};
    if (codes == nullptr) return count * size + slots / 8;
    const double share = static_cast<double>(slots) / static_cast<double>(all_slots);
    const auto odd = static_cast<Index>(share * static_cast<double>(count - common_values));
    return (common_values + odd) * size + slots + smaller(odd, slots / slots_per_word) * Index{sizeof(*words)};
  }

  template <class Use>
  void with_pointers(const Use& use) {
    use(data, words, codes, row_codes);
  }
};

}  // namespace Lamina::Impl
