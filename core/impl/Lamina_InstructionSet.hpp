// Host kernels are compiled from one source for several instruction sets, and chosen at run time.
#pragma once

#include "core/impl/Lamina_Macros.hpp"

#define LAMINA_UNROLL_TILE _Pragma("GCC unroll 16")
#define LAMINA_KEEP_LOOP _Pragma("GCC unroll 1")

// For a loop in which no row depends on another, though the compiler cannot tell its arrays apart.
#ifdef __clang__
#define LAMINA_INDEPENDENT_ROWS _Pragma("clang loop vectorize(assume_safety)")
#else
#define LAMINA_INDEPENDENT_ROWS _Pragma("GCC ivdep")
#endif

namespace Lamina::Impl {

// In the order of their widths. The baseline has no kernels for sparse products.
enum class InstructionSet { baseline, neon, avx2, avx512 };

// Returns the widest that the processor has.
InstructionSet instruction_set();

// How a kernel asks for an array before it needs it.
enum class Prefetch { none, into_caches, past_caches };

// A SIMD vector anywhere in an array. With AVX2, GCC makes memcpy of one into two halves that go through the stack,
// which takes several times as long.
template <class Vector>
struct __attribute__((packed, may_alias)) Unaligned {
  Vector value;
};

template <class Vector>
LAMINA_INLINE void load_vector(Vector& to, const void* from) {
  to = static_cast<const Unaligned<Vector>*>(from)->value;
}

template <class Vector>
LAMINA_INLINE void store_vector(void* to, const Vector& from) {
  static_cast<Unaligned<Vector>*>(to)->value = from;
}

#if defined(__x86_64__) && !defined(__CUDACC__)
#define LAMINA_HAS_AVX
#elif defined(__AARCH64EL__) && !defined(__CUDACC__)
#define LAMINA_HAS_NEON
#endif

// These functions call Kernel::run<bytes in a vector register>, which must be LAMINA_INLINE, as must all that it calls.
#ifdef LAMINA_HAS_AVX

template <class Kernel, class... Arguments>
__attribute__((target("avx2,fma,popcnt"), noinline)) void run_with_avx2(const Arguments&... arguments) {
  Kernel::template run<32>(arguments...);
}

template <class Kernel, class... Arguments>
__attribute__((target("avx512f,fma,popcnt"), noinline)) void run_with_avx512(const Arguments&... arguments) {
  Kernel::template run<64>(arguments...);
}

#endif

// Runs the kernel with an instruction set other than the baseline. Registers wider than MostBytes are not used.
template <class Kernel, int MostBytes = 64, class... Arguments>
void run_with([[maybe_unused]] InstructionSet set, const Arguments&... arguments) {
#ifdef LAMINA_HAS_AVX
  if constexpr (MostBytes == 64) {
    if (set == InstructionSet::avx512) return run_with_avx512<Kernel>(arguments...);
  }
  run_with_avx2<Kernel>(arguments...);
#else
  Kernel::template run<16>(arguments...);
#endif
}

// Runs the kernel with the widest instruction set that the processor has, even if that is the baseline.
template <class Kernel, int MostBytes = 64, class... Arguments>
void run_with_simd(const Arguments&... arguments) {
#ifdef LAMINA_HAS_AVX
  if (instruction_set() != InstructionSet::baseline)
    return run_with<Kernel, MostBytes>(instruction_set(), arguments...);
#endif
  Kernel::template run<16>(arguments...);
}

}  // namespace Lamina::Impl
