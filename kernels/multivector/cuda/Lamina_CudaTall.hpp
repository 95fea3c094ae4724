// The tuned tall and skinny kernels, and the operands that they take. cuBLAS is at the roof for wider ones. Nothing
// in this folder includes Kokkos.
#pragma once

#include <cstdlib>
#include "Lamina_Cublas.hpp"
#include "Lamina_TallOperands.hpp"

namespace Lamina::Impl::Cuda {

inline int tune(const char* name, int fallback) {
  const char* v = getenv(name);
  return v ? atoi(v) : fallback;
}  // TUNE

// Past this many columns a product of blocks is bound by arithmetic, for which cuBLAS has the tensor cores.
template <class T>
inline constexpr int most_block_columns = is_complex<T> ? 16 : 32;

// A block of threads keeps its rows of this many columns in registers.
inline constexpr int most_sweep_columns = 128;

template <class T>
bool takes(const Gram<T>& g) {
  return has_whole_columns(g.V) && has_whole_columns(g.W) &&
         (g.W.cols == 1 || larger(g.V.cols, g.W.cols) <= most_block_columns<T>);
}

template <class T>
bool takes(const Sweep<T>& s) {
  return has_whole_columns(s.V) && has_whole_columns(s.w) && s.V.cols <= most_sweep_columns;
}

template <class T>
bool takes(const Combination<T>& c) {
  return has_whole_columns(c.V) && has_whole_columns(c.W) &&
         (c.W.cols == 1 || (c.V.cols <= most_block_columns<T> && c.W.cols <= 4 * most_block_columns<T>));
}

template <class T>
void gram(const Queue& queue, const Gram<T>& g);

template <class T>
void sweep(const Queue& queue, const Sweep<T>& s);

template <class T>
void combine(const Queue& queue, const Combination<T>& c);

}  // namespace Lamina::Impl::Cuda
