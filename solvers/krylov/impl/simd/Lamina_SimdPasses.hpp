#pragma once

#include "core/impl/Lamina_HostThreads.hpp"
#include "core/impl/Lamina_Scratch.hpp"
#include "solvers/krylov/impl/Lamina_Pass.hpp"

namespace Lamina::Impl::Simd {

// One parallel region does all right-hand sides, and the calling thread concludes the pass.
template <class Pass>
void run_pass(const HostThreads& threads, const Scratch& scratch, const PassTask<Pass>& task);

}  // namespace Lamina::Impl::Simd
