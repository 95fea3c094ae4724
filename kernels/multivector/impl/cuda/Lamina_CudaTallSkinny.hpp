// Declares the CUDA kernels of the tall and skinny products, and says which operands they support. With more columns,
// cuBLAS is already as fast as the hardware allows. Nothing in this folder includes Kokkos.
#pragma once

#include "core/impl/cuda/Lamina_Cublas.hpp"
#include "kernels/multivector/impl/Lamina_TallSkinnyOperands.hpp"

namespace Lamina::Impl::Cuda {

template <class T>
inline constexpr int most_block_columns =
    is_complex<T> ? GpuTuning::TallSkinny::most_complex_columns : GpuTuning::TallSkinny::most_real_columns;

inline constexpr int most_projection_columns = GpuTuning::Projection::Large::columns;

// Scales a thread's number of rows, which is tuned for eight-byte numbers, to the size of T.
template <class T>
constexpr int rows_for(int rows) {
  return larger<int>(1, rows * 8 / sizeof(T));
}

// Returns how many tiles, of `elements` numbers each, a kernel prefetches while the previous kernel is still running.
template <class T>
int prefetched_tiles(Index tiles, Index elements) {
  using Tuning = GpuTuning::TallSkinny;
  const Index tile_bytes = elements * static_cast<Index>(sizeof(T));
  return tiles * tile_bytes < Tuning::least_bytes_to_prefetch ? 0
                                                              : static_cast<int>(Tuning::prefetch_bytes / tile_bytes);
}

template <class T>
bool supports(const Gram<T>& g) {
  const int most = sizeof(T) == 16 ? GpuTuning::TallSkinny::most_complex_double_gram_columns : most_block_columns<T>;
  return has_aligned_columns(g.V) && has_aligned_columns(g.W) && (g.W.cols == 1 || larger(g.V.cols, g.W.cols) <= most);
}

template <class T>
bool supports(const ProjectionPass<T>& p) {
  return has_aligned_columns(p.V) && has_aligned_columns(p.w) && p.V.cols <= most_projection_columns;
}

bool has_double_tensor_cores(const cudaDeviceProp& device);

// cuBLAS cannot work in place, nor be told that a coefficient on the device may be zero, or real.
template <class T>
bool cublas_supports(const Combination<T>& c) {
  return c.alpha.parts == nullptr && c.beta.parts == nullptr && !c.is_in_place() && blas_supports(c.V) &&
         blas_supports(c.W);
}

template <class T>
bool supports(const cudaDeviceProp& device, const Combination<T>& c) {
  if (!has_aligned_columns(c.V) || !has_aligned_columns(c.W)) return false;
  if (c.W.cols == 1 || (c.V.cols <= most_block_columns<T> && c.W.cols <= 4 * most_block_columns<T>)) return true;
  return std::is_same_v<T, double> && larger(c.V.cols, c.W.cols) <= GpuTuning::TensorCoreCombine::Large::columns &&
         !cublas_supports(c) && has_double_tensor_cores(device);
}

template <class T>
void gram(const Queue& queue, const Gram<T>& g);

template <class T>
void project(const Queue& queue, const ProjectionPass<T>& p);

template <class T>
void combine(const Queue& queue, const Combination<T>& c);

// gram_schmidt runs all passes in one launch, given the first. It needs fits_on_chip, and the standard inner product.
// It returns false, with nothing done, if the GPU refuses the launch.
template <class T>
bool fits_on_chip(const cudaDeviceProp& device, const ProjectionPass<T>& p);
template <class T>
bool gram_schmidt(const Queue& queue, const ProjectionPass<T>& p);

// These are called only by other files of this folder.
void gram_on_tensor_cores(const Queue& queue, const Gram<double>& g);
void combine_on_tensor_cores(const Queue& queue, const Combination<double>& c);
template <class T>
void add_up_parts(const Queue& queue, const T* partial_sums, Index parts, const Strided<T>& H);

}  // namespace Lamina::Impl::Cuda
