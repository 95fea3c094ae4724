// Makes a ValueTable for a constant, or for values that repeat.
#pragma once

#include <algorithm>
#include <optional>

#include "core/impl/Lamina_Hash.hpp"
#include "core/impl/Lamina_Parallel.hpp"
#include "core/impl/Lamina_Staging.hpp"
#include "formats/tables/impl/Lamina_ValueBits.hpp"
#include "formats/tables/impl/Lamina_ValueTable.hpp"

namespace Lamina::Impl {

template <class T>
struct CommonValues {
  std::vector<T> values = {T{}};  // in the order of their bits, so zero comes first
  double odd_share = 0;           // of the sample
};

// A value that a sample has only once counts as odd, but still gets a place if one is left.
template <class T>
CommonValues<T> most_common(std::vector<T> sample) {
  const auto by_bits = [](const T& a, const T& b) { return bits_of(a) < bits_of(b); };
  std::sort(sample.begin(), sample.end(), by_bits);
  std::vector<std::pair<Index, T>> counted;
  auto first = std::upper_bound(sample.begin(), sample.end(), T{}, by_bits);
  Index odd = sample.end() - first;
  while (first != sample.end()) {
    const auto last = std::upper_bound(first, sample.end(), *first, by_bits);
    counted.emplace_back(last - first, *first);
    first = last;
  }
  std::sort(counted.begin(), counted.end(), [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : by_bits(a.second, b.second);
  });
  counted.resize(smaller<std::size_t>(counted.size(), ValueTable<T>::common_values - 1));
  CommonValues<T> common;
  for (const auto& [count, value] : counted) {
    common.values.push_back(value);
    if (count > 1) odd -= count;
  }
  std::sort(common.values.begin(), common.values.end(), by_bits);
  common.odd_share = static_cast<double>(odd) / static_cast<double>(sample.size());
  return common;
}

template <class T, class Exec, class ValueInSlot>
LAMINA_HOLDS_LAMBDAS std::vector<T> sample_values(const Exec& exec, Index slots, const ValueInSlot& value_in) {
  // A value that fills one slot in 200 is then nearly sure to be drawn.
  const Index count = smaller<Index>(slots, 2048);
  Scratch scratch = scratch_of(exec);
  T* drawn = scratch.get<T>(count);
  for_each_index(
      "Lamina::table::sample", exec, count,
      KOKKOS_LAMBDA(Index i) { drawn[i] = value_in(count == slots ? i : static_cast<Index>(hash_of(0, i) % slots)); });
  return download(exec, drawn, count);
}

// Gives the odd values of a word's slots their codes, and stores them.
template <class T, class ValueInSlot>
struct NumberOddValues {
  ValueTable<T> table;
  ValueInSlot value_in;

  KOKKOS_FUNCTION void operator()(Index word) const {
    std::uint32_t code = table.common_values;
    for (Index slot = word * table.slots_per_word; slot < (word + 1) * table.slots_per_word; ++slot) {
      if (table.codes[slot] < table.common_values) continue;
      table.data[table.words[word] + code] = value_in(slot);
      table.codes[slot] = static_cast<std::uint8_t>(code++);
    }
  }
};

// Returns nothing if the table would take more than `most_bytes`. The slots must fill whole words.
template <class T, class Exec, class ValueInSlot>
LAMINA_HOLDS_LAMBDAS std::optional<ValueTable<T>> table_of_values(const Exec& exec, Arena& arrays, Index slots,
                                                                  const ValueInSlot& value_in, Index most_bytes) {
  using Table = ValueTable<T>;
  constexpr Index size = sizeof(T);
  const CommonValues<T> common = most_common(sample_values<T>(exec, slots, value_in));
  if (common.odd_share * static_cast<double>(slots * size) > static_cast<double>(most_bytes)) return {};

  Scratch scratch = scratch_of(exec);
  const auto count = static_cast<Index>(common.values.size());
  T* listed = scratch.get<T>(count);
  copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, listed, common.values.data(), count * size);
  Arena code_array = arrays.sibling();
  const Index word_count = slots / Table::slots_per_word;
  auto* codes = code_array.allocate<std::uint8_t>("Lamina::table::codes", slots);
  auto* words = arrays.allocate<std::uint32_t>("Lamina::table::words", word_count);
  for_each_index(
      "Lamina::table::codes", exec, slots, KOKKOS_LAMBDA(Index slot) {
        const ValueBits own = bits_of(value_in(slot));
        const Index place = first_where(0, count - 1, [&](Index i) { return !(bits_of(listed[i]) < own); });
        codes[slot] = static_cast<std::uint8_t>(bits_of(listed[place]) == own ? place : Index{Table::common_values});
      });
  const auto slots_with_code = KOKKOS_LAMBDA(Index word, std::uint32_t code) {
    std::uint32_t bits = 0;
    for (int i = 0; i < Table::slots_per_word; ++i)
      bits |= (codes[word * Table::slots_per_word + i] == code ? 1U : 0U) << i;
    return bits;
  };
  const auto odd = scan_sizes(
      "Lamina::table::count_odd", exec, word_count,
      KOKKOS_LAMBDA(Index word) { return Index{count_bits(slots_with_code(word, Table::common_values))}; },
      KOKKOS_LAMBDA(Index word, Index before) {
        if (word < word_count) words[word] = static_cast<std::uint32_t>(before);
      });

  const bool is_constant = odd == 0 && count <= 2;
  Table table{nullptr, is_constant ? 2 : Table::common_values + odd, words, is_constant ? nullptr : codes};
  if (table.bytes_read(slots, slots) > most_bytes || table.count > UINT32_MAX) return {};
  table.data = arrays.allocate<T>("Lamina::table::values", table.count);
  for_each_index(
      "Lamina::table::common", exec, table.count - odd,
      KOKKOS_LAMBDA(Index i) { table.data[i] = i < count ? listed[i] : T{}; });
  if (is_constant) {
    const auto words_with_zeros = max_over(
        "Lamina::table::bits", exec, word_count, KOKKOS_LAMBDA(Index word) {
          words[word] = slots_with_code(word, 1);
          return words[word] == ~0U ? Index{0} : word + 1;
        });
    table.constant_from = words_with_zeros * Table::slots_per_word;
  } else {
    arrays.share(code_array);
    for_each_index("Lamina::table::odd", exec, word_count, NumberOddValues<T, ValueInSlot>{table, value_in});
  }
  fence(exec);
  return table;
}

}  // namespace Lamina::Impl
