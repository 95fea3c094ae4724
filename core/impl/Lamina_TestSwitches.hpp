// Switches by which the tests force paths that the machine or a small input would not take. This header is not
// installed: code in other headers asks the functions of Lamina_Spaces.hpp.
#pragma once

#include "core/impl/Lamina_Indices.hpp"
#include "core/impl/Lamina_InstructionSet.hpp"

struct cudaDeviceProp;

namespace Lamina::Impl {

struct TestSwitches {
  bool portable = false;      // no tuned kernel is taken
  bool gpu_schedule = false;  // a CPU runs the portable kernels in a GPU's order
  bool staging = false;       // a CPU copies small operands as a GPU would
  bool wide_warps = false;    // slices are chosen for AMD's wavefronts of 64 threads
  InstructionSet widest_instructions = InstructionSet::avx512;
  Index shares = 0;                     // if not zero, any matrix is shared among this many CPU threads
  Prefetch prefetch = Prefetch::none;   // unless none, small matrices are prefetched as large ones are
  const cudaDeviceProp* gpu = nullptr;  // if not null, CUDA kernels are planned for this GPU and not the real one
};

extern TestSwitches test_switches;

}  // namespace Lamina::Impl
