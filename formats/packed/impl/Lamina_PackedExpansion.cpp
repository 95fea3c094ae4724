#include "formats/packed/impl/Lamina_PackedExpansion.hpp"

#include <algorithm>

#include "formats/impl/Lamina_HostShares.hpp"

namespace Lamina::Impl {
namespace {

// Calls visit(slot, column), with the column counted from the slice's base.
template <class Visit>
void for_each_slot(const PackedLayout& layout, const PackedSlice& slice, const Visit& visit) {
  for (int lane = 0; lane < lanes_per_slice; ++lane) {
    const PackedLayout::Lane own{{}, layout, slice, lane};
    own.with_columns([&](auto cursor) {
      for (int k = 0; k < slice.width; ++k) {
        const std::uint32_t column = cursor.column(cursor.template index<PlainLoads>(k)) - slice.base;
        visit(own.first_slot() + Index{k} * lanes_per_slice, column);
      }
    });
  }
}

Index slots_of(const PackedSlice& slice) { return Index{slice.width} * lanes_per_slice; }

Index added_bytes(const PackedSlice& slice) {
  return 2 * slots_of(slice) - slice.index_units() * PackedSlice::index_unit;
}

bool can_expand(const PackedLayout& layout, const PackedSlice& slice, Expansion expansion) {
  if (slice.is_in_runs() || slice.has(PackedSlice::wide_indices | PackedSlice::is_paged)) return false;
  if (expansion == Expansion::uncompressed && 2 * added_bytes(slice) > slots_of(slice)) return false;
  std::uint32_t farthest = 0;
  for_each_slot(layout, slice, [&](Index /*slot*/, std::uint32_t column) { farthest = larger(farthest, column); });
  return farthest <= UINT16_MAX;
}

}  // namespace

void expand_slices(const HostThreads& threads, Arena& arrays, Expansion expansion, PackedLayout& layout) {
  if (expansion == Expansion::none) return;
  const auto for_each_slice = [&](const char* label, const auto& visit) {
    for_each_span(label, threads, layout,
                  [&](Span span) { std::for_each(layout.slices + span.first, layout.slices + span.last, visit); });
  };
  for_each_slice("Lamina::packed::reach", [&](PackedSlice& slice) {
    if (can_expand(layout, slice, expansion)) slice.flags |= PackedSlice::is_expanded;
  });
  Index slots = 0;
  Index bytes = 0;
  std::for_each(layout.slices, layout.slices + layout.slice_count, [&](const PackedSlice& slice) {
    if (!slice.has(PackedSlice::is_expanded)) return;
    slots += slots_of(slice);
    bytes += added_bytes(slice);
  });

  // The array has room for every slice, which a few would not repay in a large matrix.
  if (slots <= (expansion == Expansion::all ? 0 : layout.slots() / 2)) {
    return for_each_slice("Lamina::packed::reach",
                          [](PackedSlice& slice) { slice.flags &= ~PackedSlice::is_expanded; });
  }
  layout.expanded = arrays.allocate<std::uint16_t>("Lamina::packed::expanded", layout.slots());
  layout.expansion_bytes = bytes;
  for_each_slice("Lamina::packed::expand", [&](const PackedSlice& slice) {
    if (!slice.has(PackedSlice::is_expanded)) return;
    for_each_slot(layout, slice, [&](Index slot, std::uint32_t column) {
      layout.expanded[slot] = static_cast<std::uint16_t>(column);
    });
  });
}

}  // namespace Lamina::Impl
