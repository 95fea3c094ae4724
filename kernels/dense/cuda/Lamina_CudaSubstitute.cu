// Backward substitution with a narrow triangle, for many vectors. A warp solves a few of them, with a lane for each of
// 32 neighbouring unknowns, and the warps of a block share the triangle's tiles.
#include "Lamina_CudaBlocks.hpp"
#include "Lamina_CudaKernel.cuh"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int tile = warp_size;
constexpr int warps = 4;
constexpr int threads = warps * warp_size;

// More would not fit in the 48 KiB of shared memory that every GPU has.
template <class T>
constexpr int vectors_per_warp = sizeof(T) > 8 ? 1 : 2;

template <class T>
__device__ __forceinline__ T from_lane(const T& own, int lane) {
  return from_parts<T>(__shfl_sync(all_lanes, real_part(own), lane),
                       is_complex<T> ? __shfl_sync(all_lanes, imag_part(own), lane) : Real<T>{});
}

template <class T>
__global__ void __launch_bounds__(threads)
    substitute_vectors(const Strided<const T> L, bool conjugates, const Strided<T> X) {
  constexpr int own_vectors = vectors_per_warp<T>;
  constexpr int vectors = warps * own_vectors;
  __shared__ T of_L[tile][tile + 1];  // column, row; the extra element spreads a row over the banks
  __shared__ T x[vectors][most_panel_columns];
  await_predecessor();
  const int n = static_cast<int>(L.rows);
  const int tiles = (n + tile - 1) / tile;
  const int warp = threadIdx.x / warp_size;
  const int lane = threadIdx.x % warp_size;

  // Neighbouring threads take neighbouring elements of X, whichever way it lies.
  const auto for_each_element = [&](const auto& visit) {
    for (int place = threadIdx.x; place < vectors * tiles * tile; place += threads) {
      const int i = X.row_stride == 1 ? place % (tiles * tile) : place / vectors;
      const int v = X.row_stride == 1 ? place / (tiles * tile) : place % vectors;
      const Index vector = Index{blockIdx.x} * vectors + v;
      visit(x[v][i], i < n && vector < X.cols ? &X(i, vector) : nullptr);
    }
  };
  // The next tile is on its way while this one is used.
  T ahead[tile / warps];
  const auto load_tile = [&](int row, int col) {
#pragma unroll
    for (int k = 0; k < tile / warps; ++k) {
      const int i = row * tile + lane, j = col * tile + k * warps + warp;
      ahead[k] = i < n && j <= i ? WholeLoads::vector(L.data + j * L.col_stride + i) : T{};
    }
  };
  load_tile(tiles - 1, tiles - 1);
  for_each_element([](T& own, const T* element) { own = element != nullptr ? WholeLoads::vector(element) : T{}; });

  T(*const own_x)[most_panel_columns] = x + warp * own_vectors;
  for (int col = tiles - 1; col >= 0; --col) {
    T sums[own_vectors] = {};
    for (int row = tiles - 1; row >= col; --row) {
      __syncthreads();
#pragma unroll
      for (int k = 0; k < tile / warps; ++k) of_L[k * warps + warp][lane] = conjugate_if(conjugates, ahead[k]);
      __syncthreads();
      if (row == col) break;
      load_tile(row - 1, col);
#pragma unroll
      for (int k = 0; k < tile; ++k) {
#pragma unroll
        for (int v = 0; v < own_vectors; ++v) sums[v] += of_L[lane][k] * own_x[v][row * tile + k];
      }
    }
    if (col > 0) load_tile(tiles - 1, col - 1);
    const int i = col * tile + lane;
    const Real<T> reciprocal = i < n ? 1 / real_part(of_L[lane][lane]) : 0;
#pragma unroll
    for (int v = 0; v < own_vectors; ++v) sums[v] = own_x[v][i] - sums[v];
#pragma unroll
    for (int k = tile - 1; k > 0; --k) {
#pragma unroll
      for (int v = 0; v < own_vectors; ++v) {
        const T solved = from_lane(reciprocal * sums[v], k);
        if (lane < k) sums[v] = sums[v] - of_L[lane][k] * solved;
      }
    }
#pragma unroll
    for (int v = 0; v < own_vectors; ++v) own_x[v][i] = reciprocal * sums[v];
  }
  __syncthreads();
  for_each_element([](const T& own, T* element) {
    if (element != nullptr) store_whole(element, own);
  });
}

}  // namespace

template <class T>
void substitute_backwards(const Queue& queue, const Strided<const T>& L, bool conjugates, const Strided<T>& X) {
  launch(queue, substitute_vectors<T>, divide_up(X.cols, warps * vectors_per_warp<T>), threads, 0, L, conjugates, X);
}

#define LAMINA_COMPILE(T) \
  template void substitute_backwards(const Queue&, const Strided<const T>&, bool, const Strided<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
