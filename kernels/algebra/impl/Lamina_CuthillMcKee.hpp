#pragma once

#include <cstdint>
#include <vector>

#include "formats/csr/impl/Lamina_CsrLayout.hpp"

namespace Lamina::Impl {

// The vertices in reverse Cuthill-McKee order, one connected component after another. An edge counts in both
// directions. The graph is in host memory.
std::vector<std::int32_t> reverse_cuthill_mckee(const CsrLayout& graph);

}  // namespace Lamina::Impl
