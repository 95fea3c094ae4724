#pragma once

#include "core/impl/Lamina_Arena.hpp"
#include "core/impl/Lamina_HostThreads.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"

namespace Lamina::Impl {

// Fills the pattern T with that of A's transpose, and `sources` with the entry of A that each of T's comes from. Both
// have 32-bit columns, and at least one entry.
void transpose_on_host(const HostThreads& threads, Arena& temporary, const CsrLayout& A, const CsrLayout& T,
                       std::int32_t* sources);

}  // namespace Lamina::Impl
