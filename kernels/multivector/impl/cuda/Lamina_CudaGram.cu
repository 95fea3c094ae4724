// The CUDA kernels for H = V^H W with few columns. A block of threads streams tiles of rows through shared memory. Each
// thread accumulates a small part of H in registers, from one in every `slices` rows of a tile.
#include <cuda_pipeline.h>

#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/multivector/impl/cuda/Lamina_CudaTallSkinny.hpp"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::GramProduct;
constexpr int threads = Tuning::threads;

struct GramPlan {
  int down;    // the number of threads that divide the rows of H
  int across;  // the number that divide its columns
  int slices;  // a power of two
  int rows;    // of a tile in shared memory; a power of two, at most `threads`
  int pitch;
  int first_of_w;  // the column of the tile where W starts; zero if W is V
  int columns;
  Index tiles;
  int parts;  // partial sums for each element of H
};

template <class T>
__device__ __forceinline__ void fetch_columns(const Strided<const T>& from, Index row, const GramPlan& plan, T* to) {
  const int step = threads / plan.rows;
  const int first = threadIdx.x / plan.rows;
  const T* source = from.data + row + first * from.col_stride;
  to += first * plan.pitch;
  for (int column = first; column < static_cast<int>(from.cols); column += step) {
    if (row < from.rows) {
      __pipeline_memcpy_async(to, source, sizeof(T));
    } else {
      *to = T{};
    }
    source += step * from.col_stride;
    to += step * plan.pitch;
  }
}

template <class T, int Down, int Across>
__global__ void __launch_bounds__(threads, 2) gram_tiles(const Gram<T> g, const GramPlan plan, T* partial_sums) {
  extern __shared__ double2 shared_words[];
  T* const shared = reinterpret_cast<T*>(shared_words);
  await_predecessor();
  const auto stage_at = [&](int stage) { return shared + stage * plan.columns * plan.pitch; };
  const auto fetch = [&](Index tile, int stage) {
    if (tile < plan.tiles) {
      const int tile_row = threadIdx.x & (plan.rows - 1);
      fetch_columns(g.V, tile * plan.rows + tile_row, plan, stage_at(stage) + tile_row);
      if (plan.first_of_w > 0)
        fetch_columns(g.W, tile * plan.rows + tile_row, plan,
                      stage_at(stage) + plan.first_of_w * plan.pitch + tile_row);
    }
    __pipeline_commit();
  };
  fetch(blockIdx.x, 0);

  // A thread's columns are interleaved with its neighbours', so that a warp reads from different banks. Past the
  // edge of H it repeats the last column, and drops those sums.
  const int k = static_cast<int>(g.V.cols);
  const int m = static_cast<int>(g.W.cols);
  const int slice = threadIdx.x & (plan.slices - 1);
  const int first_i = threadIdx.x / plan.slices % plan.down;
  const int first_j = threadIdx.x / plan.slices / plan.down;
  int of_v[Down];
  int of_w[Across];
#pragma unroll
  for (int i = 0; i < Down; ++i) of_v[i] = min(first_i + i * plan.down, k - 1) * plan.pitch;
#pragma unroll
  for (int j = 0; j < Across; ++j) of_w[j] = (plan.first_of_w + min(first_j + j * plan.across, m - 1)) * plan.pitch;

  T sums[Down][Across] = {};
  int stage = 0;
  for (Index tile = blockIdx.x; tile < plan.tiles; tile += gridDim.x) {
    __pipeline_wait_prior(0);
    __syncthreads();
    const T* const data = stage_at(stage);
    stage ^= 1;
    fetch(tile + gridDim.x, stage);
    if (first_j >= plan.across) continue;
    T of_tile[Down][Across] = {};  // keeps the chains of additions short
#pragma unroll 2
    for (int row = slice; row < plan.rows; row += plan.slices) {
      T v[Down];
#pragma unroll
      for (int i = 0; i < Down; ++i) v[i] = conjugate(WholeLoads::vector(data + of_v[i] + row));
#pragma unroll
      for (int j = 0; j < Across; ++j) {
        const T w = WholeLoads::vector(data + of_w[j] + row);
#pragma unroll
        for (int i = 0; i < Down; ++i) of_tile[i][j] += v[i] * w;
      }
    }
#pragma unroll
    for (int place = 0; place < Down * Across; ++place)
      sums[place % Down][place / Down] += of_tile[place % Down][place / Down];
  }

  const int part = blockIdx.x * (plan.parts / gridDim.x) + slice / warp_size;
#pragma unroll
  for (int place = 0; place < Down * Across; ++place) {
    const T sum = warp_sum(sums[place % Down][place / Down], 1, min(plan.slices, warp_size));
    const int i = first_i + place % Down * plan.down;
    const int j = first_j + place / Down * plan.across;
    if (slice % warp_size == 0 && first_j < plan.across && i < k && j < m)
      partial_sums[(j * k + i) * plan.parts + part] = sum;
  }
}

// For the fewest columns, each thread accumulates all of H, and reads its rows directly from global memory.
template <class T, int Cols, int Rows>
__global__ void __launch_bounds__(threads, 2) gram_rows(const Gram<T> g, Index tiles, int prefetched, T* partial_sums) {
  __shared__ T of_warp[Cols * Cols][threads / warp_size];
  const auto for_elements = [&](Index tile, const auto& visit) {
    const Index row = tile * (threads * Rows) + threadIdx.x;
    const int left = static_cast<int>(smaller<Index>(g.V.rows - row, threads * Rows));
#pragma unroll
    for (int c = 0; c < 2 * Cols; ++c) {
      const Strided<const T>& from = c < Cols ? g.V : g.W;
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (c % Cols < from.cols && r * threads < left)
          visit(c, r, from.data + c % Cols * from.col_stride + row + r * threads);
      }
    }
  };
#pragma unroll 1
  for (Index tile = blockIdx.x; tile < prefetched; tile += gridDim.x)
    for_elements(tile, [](int, int, const T* element) { prefetch(element); });
  await_predecessor();
  T sums[Cols * Cols] = {};
#pragma unroll 1
  for (Index tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    T data[2 * Cols][Rows] = {};
    for_elements(tile, [&](int c, int r, const T* element) { data[c][r] = WholeLoads::vector(element); });
#pragma unroll
    for (int place = 0; place < Cols * Cols; ++place) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) sums[place] += conjugate(data[place % Cols][r]) * data[Cols + place / Cols][r];
    }
  }
#pragma unroll
  for (int place = 0; place < Cols * Cols; ++place) {
    const T sum = warp_sum(sums[place]);
    if (threadIdx.x % warp_size == 0) of_warp[place][threadIdx.x / warp_size] = sum;
  }
  __syncthreads();
  const int i = threadIdx.x % Cols;
  const int j = threadIdx.x / Cols;
  if (i >= g.V.cols || j >= g.W.cols) return;
  T sum{};
  for (const T& term : of_warp[threadIdx.x]) sum += term;
  partial_sums[(j * g.V.cols + i) * gridDim.x + blockIdx.x] = sum;
}

// Adds up the partial sums, with one block of threads for each element of H.
template <class T>
__global__ void __launch_bounds__(threads) sum_of_parts(const T* partial_sums, int parts, const Strided<T> H) {
  await_predecessor();
  T sum{};
#pragma unroll 4
  for (int part = threadIdx.x; part < parts; part += threads) sum += partial_sums[blockIdx.x * parts + part];
  sum = block_sum(sum);
  if (threadIdx.x == 0) H(blockIdx.x % H.rows, blockIdx.x / H.rows) = sum;
}

constexpr int power_of_two_below(int a) { return 1 << (log2_up(a + 1) - 1); }

template <int Down, int Across, class T>
void launch_gram(const Queue& queue, const Gram<T>& g) {
  const int k = static_cast<int>(g.V.cols);
  const int m = static_cast<int>(g.W.cols);
  GramPlan plan{};
  plan.down = static_cast<int>(divide_up(k, Down));
  plan.across = static_cast<int>(divide_up(m, Across));
  plan.first_of_w = same_elements(g.V, g.W) ? 0 : k;
  plan.columns = plan.first_of_w + m;
  const auto kernel = gram_tiles<T, Down, Across>;
  const auto shared_bytes_with = [&](int rows) {
    plan.rows = rows;
    plan.slices = smaller(rows, power_of_two_below(threads / (plan.down * plan.across)));
    plan.pitch = rows + plan.slices % warp_size;
    return 2 * plan.columns * plan.pitch * static_cast<Index>(sizeof(T));
  };
  // Two tiles of the tuned size, with their padding, are more than some GPUs have.
  Index shared_bytes = shared_bytes_with(
      smaller(threads, power_of_two_below(Tuning::tile_bytes / (plan.columns * static_cast<int>(sizeof(T))))));
  while (shared_bytes > allow_all_shared_memory(queue, kernel)) shared_bytes = shared_bytes_with(plan.rows / 2);
  plan.tiles = divide_up(g.V.rows, plan.rows);
  const Index blocks = equal_shares(plan.tiles, resident_blocks(queue, kernel, threads, shared_bytes));
  plan.parts = static_cast<int>(blocks * divide_up(plan.slices, warp_size));
  T* partial_sums = queue.scratch.get<T>(Index{k} * m * plan.parts);
  launch(queue, kernel, blocks, threads, shared_bytes, g, plan, partial_sums);
  add_up_parts(queue, partial_sums, plan.parts, g.H);
}

template <class Size, class T>
void launch_gram_rows(const Queue& queue, const Gram<T>& g) {
  constexpr int rows = rows_for<T>(Size::rows);
  const auto kernel = gram_rows<T, Size::columns, rows>;
  const Index tiles = divide_up(g.V.rows, threads * rows);
  const Index blocks = equal_shares(tiles, resident_blocks(queue, kernel, threads, 0));
  T* partial_sums = queue.scratch.get<T>(g.H.size() * blocks);
  launch(queue, kernel, blocks, threads, 0, g, tiles,
         prefetched_tiles<T>(tiles, threads * rows * (g.V.cols + g.W.cols)), partial_sums);
  add_up_parts(queue, partial_sums, blocks, g.H);
}

template <class T>
void gram_of_blocks(const Queue& queue, const Gram<T>& g) {
  const Index widest = larger(g.V.cols, g.W.cols);
  if (widest <= Tuning::Tiny::columns) return launch_gram_rows<Tuning::Tiny>(queue, g);
  if (widest <= Tuning::Small::columns) return launch_gram_rows<Tuning::Small>(queue, g);
  if constexpr (std::is_same_v<T, double>) {
    if (has_double_tensor_cores(queue.device)) return gram_on_tensor_cores(queue, g);
  }
  constexpr int across = sizeof(T) == 16 ? Tuning::complex_double_thread_columns : Tuning::thread_columns;
  launch_gram<Tuning::thread_rows, across>(queue, g);
}

}  // namespace

template <class T>
void add_up_parts(const Queue& queue, const T* partial_sums, Index parts, const Strided<T>& H) {
  launch(queue, sum_of_parts<T>, H.size(), threads, 0, partial_sums, static_cast<int>(parts), H);
}

template <class T>
void gram(const Queue& queue, const Gram<T>& g) {
  if (g.W.cols > 1) return gram_of_blocks(queue, g);
  const Index batch = divide_up(g.V.cols, divide_up(g.V.cols, most_projection_columns));
  for (Index first = 0; first < g.V.cols; first += batch) {
    const Index count = smaller(batch, g.V.cols - first);
    project(queue, ProjectionPass<T>{{g.V.columns(first, count), g.W, g.H.block(first, 0, count, 1), g.wanted}});
  }
}

#define LAMINA_CUDA_GRAM(T)                                                     \
  template void add_up_parts(const Queue&, const T*, Index, const Strided<T>&); \
  template void gram(const Queue&, const Gram<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUDA_GRAM)

}  // namespace Lamina::Impl::Cuda
