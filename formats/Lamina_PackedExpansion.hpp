#pragma once

#include "Lamina_Arena.hpp"
#include "Lamina_HostThreads.hpp"
#include "Lamina_PackedLayout.hpp"

namespace Lamina::Impl {

// Fills in layout.expanded for the slices that gather x, as far as 16 bits hold their columns.
void expand_slices(const HostThreads& threads, Arena& arrays, Expansion expansion, PackedLayout& layout);

}  // namespace Lamina::Impl
