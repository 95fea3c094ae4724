// A layout in words, for Matrix::describe.
#pragma once

#include <string>

#include "formats/impl/Lamina_Formats.hpp"

namespace Lamina::Impl {

struct Summary {
  const char* cuda_kernel = nullptr;  // null if there is none
  std::string details;
};

// `fill` says how many values are stored for each entry, which is all that a layout needs to tell.
inline Summary summarize(const Shape& /*layout*/, const std::string& fill) { return {nullptr, fill}; }

Summary summarize(const CsrLayout& layout, const std::string& fill);
Summary summarize(const SellLayout& layout, const std::string& fill);
Summary summarize(const DiaLayout& layout, const std::string& fill);
Summary summarize(const PackedLayout& layout, const std::string& fill);

}  // namespace Lamina::Impl
