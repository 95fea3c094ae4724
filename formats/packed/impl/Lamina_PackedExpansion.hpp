#pragma once

#include "core/impl/Lamina_Arena.hpp"
#include "core/impl/Lamina_HostThreads.hpp"
#include "formats/packed/impl/Lamina_PackedLayout.hpp"

namespace Lamina::Impl {

// Fills in layout.expanded for the slices that gather x, as far as 16 bits hold their columns.
void expand_slices(const HostThreads& threads, Arena& arrays, Expansion expansion, PackedLayout& layout);

}  // namespace Lamina::Impl
