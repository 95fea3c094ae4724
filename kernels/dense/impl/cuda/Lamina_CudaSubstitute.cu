// Backward substitution with a small triangular matrix, for many vectors. A block of threads solves a few vectors, with
// a thread for each unknown. From last to first, each warp solves its 32 unknowns, and earlier warps subtract them.
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/dense/impl/cuda/Lamina_CudaDense.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int width = most_panel_columns;

template <class T>
constexpr int vectors_per_block = sizeof(T) > 8 ? GpuTuning::Dense::substituted_complex_double_vectors
                                                : GpuTuning::Dense::substituted_vectors;

// U = L^T with each row divided by its diagonal element, and zeros from the diagonal down and past the end of L. In
// this form neighbouring threads read neighbouring elements, and no division lies between two unknowns.
template <class T>
__global__ void scale_and_transpose(const Strided<const T> L, T* U) {
  await_predecessor();
  const int i = blockIdx.x, j = threadIdx.x;
  store_whole(U + j * width + i, i < j && j < L.rows ? L(j, i) / real_part(L(i, i)) : T{});
}

// X = L^-T X, or L^-H X if it `conjugates`, which it does by conjugating X before and after.
template <class T>
__global__ void __launch_bounds__(width)
    substitute_vectors(const Strided<const T> L, const T* U, bool conjugates, const Strided<T> X) {
  constexpr int vectors = vectors_per_block<T>;
  __shared__ __align__(16) T solved[width][vectors];
  await_predecessor();
  const int i = threadIdx.x;
  const int warp = i / warp_size;
  const int last_warp = blockDim.x / warp_size - 1;
  const Index first = Index{blockIdx.x} * vectors;
  const auto exists = [&](int v) { return i < L.rows && first + v < X.cols; };

  T u[warp_size];
  T x[vectors];
#pragma unroll
  for (int k = 0; k < warp_size; ++k) u[k] = WholeLoads::vector(U + (last_warp * warp_size + k) * width + i);
#pragma unroll
  for (int v = 0; v < vectors; ++v) x[v] = exists(v) ? WholeLoads::vector(&X(i, first + v)) : T{};
  const Real<T> reciprocal = i < L.rows ? 1 / real_part(L(i, i)) : 0;
#pragma unroll
  for (int v = 0; v < vectors; ++v) x[v] = reciprocal * conjugate_if(conjugates, x[v]);

#pragma unroll 1
  for (int turn = last_warp; turn >= 0; --turn) {
    if (warp == turn) {
#pragma unroll
      for (int k = warp_size - 1; k > 0; --k) {
#pragma unroll
        for (int v = 0; v < vectors; ++v) x[v] = x[v] - u[k] * from_lane(x[v], k);
      }
#pragma unroll
      for (int v = 0; v < vectors; ++v) solved[i][v] = x[v];
    }
    __syncthreads();
    if (warp >= turn) continue;
#pragma unroll
    for (int k = warp_size - 1; k >= 0; --k) {
#pragma unroll
      for (int v = 0; v < vectors; ++v) x[v] = x[v] - u[k] * solved[turn * warp_size + k][v];
      u[k] = WholeLoads::vector(U + ((turn - 1) * warp_size + k) * width + i);
    }
  }
#pragma unroll
  for (int v = 0; v < vectors; ++v) {
    if (exists(v)) store_whole(&X(i, first + v), conjugate_if(conjugates, x[v]));
  }
}

}  // namespace

template <class T>
void Libraries<T>::solve_on_both_sides(const Strided<const T>& L, const Strided<T>& S) const {
  const auto threads = static_cast<int>(round_up(L.rows, warp_size));
  T* const U = queue.scratch.get<T>(width * width);
  launch(queue, scale_and_transpose<T>, threads, threads, 0, L, U);
  const auto substitute = [&](bool conjugates, const Strided<T>& X) {
    launch(queue, substitute_vectors<T>, divide_up(X.cols, vectors_per_block<T>), threads, 0, L, U, conjugates, X);
  };
  substitute(false, S.transposed());
  substitute(true, S.block(0, 0, L.rows, L.rows));
}

#define LAMINA_COMPILE(T) \
  template void Libraries<T>::solve_on_both_sides(const Strided<const T>&, const Strided<T>&) const;
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
