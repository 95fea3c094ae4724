#pragma once

#include "core/impl/Lamina_Arena.hpp"
#include "core/impl/Lamina_HostThreads.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"
#include "formats/impl/Lamina_Values.hpp"

namespace Lamina::Impl {

template <class T>
using StoredCsr = StoredMatrix<CsrLayout, ValueArray<T>>;

// Fills the arrays of `result` with A's transpose, and the order of its map with the entry of A that each one comes
// from. The columns and that order have 32 bits, and there is at least one entry.
template <class T>
void transpose_on_host(const HostThreads& threads, Arena& temporary, const StoredCsr<T>& A, const StoredCsr<T>& result);

}  // namespace Lamina::Impl
