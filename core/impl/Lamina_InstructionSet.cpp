#include "core/impl/Lamina_InstructionSet.hpp"

#include "core/impl/Lamina_TestSwitches.hpp"

namespace Lamina::Impl {

InstructionSet instruction_set() {
  static const InstructionSet supported = [] {
#ifdef LAMINA_HAS_AVX
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
#endif
#ifdef LAMINA_HAS_NEON
    return InstructionSet::neon;
#else
    return InstructionSet::baseline;
#endif
  }();
  return smaller(supported, test_switches.widest_instructions);
}

}  // namespace Lamina::Impl
