#pragma once

#include "core/impl/cuda/Lamina_CudaQueue.hpp"
#include "solvers/krylov/impl/Lamina_Pass.hpp"

namespace Lamina::Impl::Cuda {

// One launch does all right-hand sides, and concludes the pass.
template <class Pass>
void run_pass(const Queue& queue, const PassTask<Pass>& task);

}  // namespace Lamina::Impl::Cuda
