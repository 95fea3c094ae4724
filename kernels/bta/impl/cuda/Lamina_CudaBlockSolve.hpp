#pragma once

#include "core/impl/cuda/Lamina_CudaQueue.hpp"
#include "kernels/bta/impl/Lamina_BtaLayout.hpp"

namespace Lamina::Impl::Cuda {

// Substitutes through all diagonal blocks of the factor L, forwards or with its adjoint backwards. x has the rows of
// those blocks; the arrow is left to the caller.
template <class T>
void substitute_blocks(const Queue& queue, const BtaBlocks<T>& L, const Strided<T>& x, bool forwards);

}  // namespace Lamina::Impl::Cuda
