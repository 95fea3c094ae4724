#include "Lamina_PackedExpansion.hpp"

#include "Lamina_HostShares.hpp"

namespace Lamina::Impl {
namespace {

bool expand_slice(const PackedLayout& layout, Index number) {
  const PackedSlice& slice = layout.slices[number];
  std::uint32_t farthest = 0;
  for (int lane = 0; lane < lane_group; ++lane) {
    const PackedLayout::Lane own{{}, layout, slice, lane};
    own.with_columns([&](auto cursor) {
      for (int k = 0; k < slice.width; ++k) {
        const std::uint32_t offset = cursor.column(cursor.template index<PlainLoads>(k)) - slice.base;
        layout.expanded[own.first_slot() + Index{k} * lane_group] = static_cast<std::uint16_t>(offset);
        farthest = larger(farthest, offset);
      }
    });
  }
  return farthest <= UINT16_MAX;
}

Index slots_of(const PackedSlice& slice) { return Index{slice.width} * lane_group; }

Index added_bytes(const PackedSlice& slice) {
  return 2 * slots_of(slice) - slice.index_units() * PackedSlice::index_unit;
}

bool is_candidate(const PackedSlice& slice, Expansion expansion) {
  if (slice.is_in_runs() || slice.has(PackedSlice::wide_indices)) return false;
  return expansion == Expansion::all || 2 * added_bytes(slice) <= slots_of(slice);
}

// The array has room for every slice, which a few would not repay in a large matrix.
bool repays_memory(const PackedLayout& layout, Expansion expansion) {
  if (expansion != Expansion::uncompressed) return expansion == Expansion::all;
  Index slots = 0;
  for (Index number = 0; number < layout.slice_count; ++number) {
    if (is_candidate(layout.slices[number], expansion)) slots += slots_of(layout.slices[number]);
  }
  return 2 * slots > layout.slots();
}

}  // namespace

void expand_slices(const HostThreads& threads, Arena& arrays, Expansion expansion, PackedLayout& layout) {
  if (!repays_memory(layout, expansion)) return;
  layout.expanded = arrays.allocate<std::uint16_t>("Lamina::packed::expanded", layout.slots());
  for_each_span("Lamina::packed::expand", threads, layout, [&](Span span) {
    for (Index number = span.first; number < span.last; ++number) {
      PackedSlice& slice = layout.slices[number];
      if (is_candidate(slice, expansion) && expand_slice(layout, number)) slice.flags |= PackedSlice::is_expanded;
    }
  });
  for (Index number = 0; number < layout.slice_count; ++number) {
    if (layout.slices[number].has(PackedSlice::is_expanded))
      layout.expansion_bytes += added_bytes(layout.slices[number]);
  }
}

}  // namespace Lamina::Impl
