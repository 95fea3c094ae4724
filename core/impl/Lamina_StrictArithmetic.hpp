// Lamina's templates are compiled in its users' files, perhaps with -ffast-math or Intel's default arithmetic. But
// they test for NaN, and scale numbers in a fixed order to stay in range. So the public headers include them between
// these two macros, which restore IEEE arithmetic.
#pragma once

// Other libraries' headers come first, so that their functions keep the user's flags and can be inlined there.
#include <KokkosSparse_CrsMatrix.hpp>
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <complex>
#include <cstring>
#include <filesystem>
#include <functional>
#include <limits>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <sstream>
#include <typeindex>
#include <variant>
#include <vector>

#if defined(__clang__) && !defined(__NVCC__)
// clang lacks this pragma for the code of a GPU, and would say so in each of the user's files.
#define LAMINA_PRAGMA_IF_SUPPORTED(text)                                                                   \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-pragmas\"") _Pragma(text) \
      _Pragma("clang diagnostic pop")
#define LAMINA_BEGIN_STRICT_ARITHMETIC LAMINA_PRAGMA_IF_SUPPORTED("float_control(precise, on, push)")
#define LAMINA_END_STRICT_ARITHMETIC LAMINA_PRAGMA_IF_SUPPORTED("float_control(pop)")
#elif defined(__GNUC__) && \
    (__FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(__FAST_MATH__))
// GCC does not inline across this pragma, so it is used only where it is needed.
#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // nvcc does not know the pragma, but passes it on
#endif
#define LAMINA_BEGIN_STRICT_ARITHMETIC _Pragma("GCC push_options") _Pragma("GCC optimize(\"no-fast-math\")")
#define LAMINA_END_STRICT_ARITHMETIC _Pragma("GCC pop_options")
#else
#define LAMINA_BEGIN_STRICT_ARITHMETIC
#define LAMINA_END_STRICT_ARITHMETIC
#endif
