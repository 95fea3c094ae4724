// Cholesky factorisation of a narrow panel, in tiles of 32 x 32. Each block of threads computes one row of tiles, from
// left to right. Blocks with a diagonal tile publish their progress, and later blocks wait for it. Rows are assigned in
// the order in which blocks start, so no block waits for one that is not running, and there is no deadlock.
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/dense/impl/cuda/Lamina_CudaDense.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int tile = warp_size;
constexpr int threads = 128;
constexpr int warps = threads / warp_size;
constexpr int most_tiles = most_panel_columns / tile;

template <class T>
struct alignas(16) Tile {
  T at[tile][tile];  // column, row
};

// The part of a tile that one thread computes in a product: two rows of four columns.
template <class T>
struct Fragment {
  T of[4][2];

  static __device__ __forceinline__ int row(int i) { return threadIdx.x % 16 * 2 + i; }
  static __device__ __forceinline__ int col(int j) { return threadIdx.x / 16 * 4 + j; }

  template <class U>
  __device__ __forceinline__ void load(const Strided<U>& from) {
#pragma unroll
    for (int place = 0; place < 8; ++place) {
      const int i = row(place % 2), j = col(place / 2);
      of[place / 2][place % 2] =
          i < from.rows && j < from.cols ? load_bypassing_l1(from.data + j * from.col_stride + i) : T{};
    }
  }

  __device__ __forceinline__ void store(Tile<T>& to) const {
#pragma unroll
    for (int place = 0; place < 8; ++place) to.at[col(place / 2)][row(place % 2)] = of[place / 2][place % 2];
  }

  // Subtracts this thread's part of left right^H.
  __device__ __forceinline__ void subtract_product(const Tile<T>& left, const Tile<T>& right) {
#pragma unroll 8
    for (int term = 0; term < tile; ++term) {
#pragma unroll
      for (int place = 0; place < 8; ++place) {
        T& sum = of[place / 2][place % 2];
        sum = sum - left.at[term][row(place % 2)] * conjugate(right.at[term][col(place / 2)]);
      }
    }
  }
};

// Tells the other blocks that this many tiles of a row are finished. The warp that wrote them must call it.
__device__ __forceinline__ void publish(unsigned* progress, unsigned tiles) {
  __syncwarp();
  if (threadIdx.x % warp_size != 0) return;
  __threadfence();
  atomicMax(progress, tiles);
}

// X = X L^-H for the first `cols` columns. One warp calls it, with a lane for each row.
template <class T>
__device__ __forceinline__ void substitute_tile(Tile<T>& X, const Tile<T>& L, int cols) {
  const int lane = threadIdx.x;
  const Real<T> reciprocal = lane < cols ? 1 / real_part(L.at[lane][lane]) : 0;
  T x[tile];
#pragma unroll
  for (int j = 0; j < tile; ++j) x[j] = X.at[j][lane];
#pragma unroll
  for (int j = 0; j < tile; ++j) {
    x[j] = __shfl_sync(all_lanes, reciprocal, j) * x[j];
    X.at[j][lane] = x[j];
#pragma unroll
    for (int later = j + 1; later < tile; ++later) x[later] = x[later] - x[j] * conjugate(L.at[j][later]);
  }
}

// Factors a tile in one warp, a lane for each row. Pivots are updated separately, so that none waits for a column.
template <class T>
__device__ __forceinline__ void factor_tile(Tile<T>& A, const Strided<T>& out) {
  const int lane = threadIdx.x;
  Real<T> row_pivot = lane < out.cols ? real_part(A.at[lane][lane]) : 1;
  T a[tile];
#pragma unroll
  for (int j = 0; j < tile; ++j) a[j] = A.at[j][lane];
  Real<T> reciprocal = rsqrt(__shfl_sync(all_lanes, row_pivot, 0));
#pragma unroll
  for (int j = 0; j < tile; ++j) {
    // A pivot that is zero, negative or infinite gives NaN.
    const T element = reciprocal * (lane == j ? convert<T>(row_pivot) : a[j]);
    row_pivot -= squared_magnitude(element);
    const Real<T> next_pivot = __shfl_sync(all_lanes, row_pivot, (j + 1) % tile);
    A.at[j][lane] = element;
    if (lane >= j && lane < out.rows) store_whole(out.data + j * out.col_stride + lane, element);
    __syncwarp();
    if (j + 1 < tile) reciprocal = rsqrt(next_pivot);
#pragma unroll
    for (int later = j + 1; later < tile; ++later) a[later] = a[later] - element * conjugate(A.at[j][later]);
  }
}

template <class T>
__global__ void __launch_bounds__(threads) factor_tile_rows(const Strided<T> panel, unsigned* progress) {
  __shared__ Tile<T> left, right;
  await_predecessor();
  const int width = static_cast<int>(panel.cols);
  const int tiles = (width + tile - 1) / tile;
  __shared__ int ticket;
  if (threadIdx.x == 0) ticket = static_cast<int>(atomicInc(progress + most_tiles + 1, gridDim.x - 1));
  __syncthreads();
  const int tile_row = ticket;
  const int warp = threadIdx.x / warp_size;
  const int lane = threadIdx.x % warp_size;
  const auto tile_at = [&](int row, int col) {
    const Index first = row < tiles ? row * tile : width + Index{row - tiles} * tile;
    return Strided<T>{panel.data + col * tile * panel.col_stride + first,
                      smaller<Index>(tile, (row < tiles ? width : panel.rows) - first), min(tile, width - col * tile),
                      1, panel.col_stride};
  };
  // The last warp, which has no other work then, writes a finished tile.
  const auto write_left = [&](int col) {
    if (warp != warps - 1) return;
    const Strided<T> out = tile_at(tile_row, col);
    for (int j = 0; j < out.cols && lane < out.rows; ++j)
      store_whole(out.data + j * out.col_stride + lane, left.at[j][lane]);
    if (tile_row < tiles) publish(progress + tile_row, col + 1);
  };

  Fragment<T> diagonal{};
  if (tile_row < tiles) diagonal.load(tile_at(tile_row, tile_row));
  for (int col = 0; col < min(tile_row, tiles); ++col) {
    Fragment<T> sum, of_this_row, of_pivot_row;
    sum.load(tile_at(tile_row, col));
    // Only the last tile of the pivot row is likely to be unfinished, so two waits are enough.
    for (int term = 0; term <= col; ++term) {
      if (term < col) {
        if (term == 0 || term == col - 1) wait_for(progress + col, term == col - 1 ? col : col - 1);
        of_this_row.load(tile_at(tile_row, term));
        of_pivot_row.load(tile_at(col, term));
      }
      if (term > 0) sum.subtract_product(left, right);
      __syncthreads();
      if (term == col) break;
      of_this_row.store(left);
      of_pivot_row.store(right);
      __syncthreads();
    }
    sum.store(left);
    wait_for(progress + col, col + 1);
    of_pivot_row.load(tile_at(col, col));
    of_pivot_row.store(right);
    __syncthreads();
    if (warp == 0) substitute_tile(left, right, min(tile, width - col * tile));
    __syncthreads();
    if (tile_row < tiles) diagonal.subtract_product(left, left);
    if (col + 1 != tile_row || tile_row >= tiles) write_left(col);
  }
  if (tile_row < tiles) {
    diagonal.store(right);
    __syncthreads();
    if (tile_row > 0) write_left(tile_row - 1);
    if (warp == 0) factor_tile(right, tile_at(tile_row, tile_row));
    __syncthreads();
    if (warp == 0) publish(progress + tile_row, tile_row + 1);
  }
  // The last block to finish resets the counters, since the next launch expects zeros.
  __syncthreads();
  if (threadIdx.x != 0 || arrive(progress + most_tiles, gridDim.x) != gridDim.x - 1) return;
  for (int row = 0; row < tiles; ++row) progress[row] = 0;
}

}  // namespace

template <class T>
void factor_narrow_panel(const Queue& queue, const Strided<T>& panel) {
  launch(queue, factor_tile_rows<T>, divide_up(panel.cols, tile) + divide_up(panel.rows - panel.cols, tile), threads, 0,
         panel, queue.scratch.counters(most_tiles + 2));
}

#define LAMINA_COMPILE(T) template void factor_narrow_panel(const Queue&, const Strided<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
