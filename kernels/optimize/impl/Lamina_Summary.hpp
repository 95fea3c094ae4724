// A layout in words, for Matrix::describe.
#pragma once

#include <string>

#include "formats/Lamina_Options.hpp"
#include "formats/impl/Lamina_CompiledTypes.hpp"

namespace Lamina::Impl {

struct Summary {
  Format format;
  const char* cuda_kernel;  // null if there is none
  std::string details;
};

Summary summarize(const CsrLayout& layout);
Summary summarize(const SellLayout& layout);
Summary summarize(const DiaLayout& layout);
Summary summarize(const PackedLayout& layout);

}  // namespace Lamina::Impl
