// The choices that SellOptions leaves open.
#pragma once

#include <functional>

#include "formats/sell/impl/Lamina_SellLayout.hpp"

namespace Lamina::Impl {

struct SellGeometry {
  int height;
  Index window;
};

void check_options(const char* operation, const SellOptions& options);

// `count_slots` gives the slots, padding included, that a geometry needs.
SellGeometry choose_sell_geometry(const SellOptions& options, const Shape& shape, int warp_width,
                                  const std::function<Index(SellGeometry)>& count_slots);

// Sets the kernel and its tuning values in a layout whose slices are known.
void choose_sell_kernel(const SellOptions& options, Index largest_slice, SellLayout& layout);

const char* name_of(SellKernel kernel);

}  // namespace Lamina::Impl
