// V^H W for few columns. A block streams tiles of rows through shared memory. Each thread keeps a small tile of the
// result in registers, and takes every `slices`th row.
#include <cuda_pipeline.h>

#include "Lamina_CudaKernel.cuh"
#include "Lamina_CudaTall.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int threads = 256;

struct GramPlan {
  int down;    // threads' tiles along the rows of H
  int across;  // and along its columns
  int slices;  // a power of two
  int rows;    // of a tile in shared memory; a power of two, at most `threads`
  int pitch;
  int first_of_w;  // zero if W is V
  int columns;
  int stages;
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
      const int own = threadIdx.x & (plan.rows - 1);
      fetch_columns(g.V, tile * plan.rows + own, plan, stage_at(stage) + own);
      if (plan.first_of_w > 0)
        fetch_columns(g.W, tile * plan.rows + own, plan, stage_at(stage) + plan.first_of_w * plan.pitch + own);
    }
    __pipeline_commit();
  };
  for (int stage = 0; stage < plan.stages - 1; ++stage) fetch(blockIdx.x + Index{stage} * gridDim.x, stage);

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
    if (plan.stages == 2)
      __pipeline_wait_prior(0);
    else if (plan.stages == 3)
      __pipeline_wait_prior(1);
    else
      __pipeline_wait_prior(2);
    __syncthreads();
    fetch(tile + Index{plan.stages - 1} * gridDim.x, stage == 0 ? plan.stages - 1 : stage - 1);
    const T* const data = stage_at(stage);
    stage = stage + 1 == plan.stages ? 0 : stage + 1;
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

// A block for each element of H.
template <class T>
__global__ void __launch_bounds__(threads) add_up_parts(const T* partial_sums, int parts, const Strided<T> H) {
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
  plan.stages = tune("STAGES", 3);
  plan.rows = smaller(threads, power_of_two_below(tune("TILE", 32768) / (plan.columns * static_cast<int>(sizeof(T)))));
  plan.slices = smaller(plan.rows, power_of_two_below(threads / (plan.down * plan.across)));
  plan.pitch = plan.rows + plan.slices % warp_size;
  plan.tiles = divide_up(g.V.rows, plan.rows);
  const std::size_t shared_bytes = plan.stages * plan.columns * plan.pitch * sizeof(T);
  const auto kernel = gram_tiles<T, Down, Across>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);  // TUNE
  const Index blocks =
      divide_up(plan.tiles, divide_up(plan.tiles, resident_blocks(queue, kernel, threads, shared_bytes)));
  plan.parts = static_cast<int>(blocks * divide_up(plan.slices, warp_size));
  T* partial_sums = queue.scratch.get<T>(Scratch::dot_terms, Index{k} * m * plan.parts);
  launch(queue, kernel, blocks, threads, shared_bytes, g, plan, partial_sums);
  launch(queue, add_up_parts<T>, k * m, threads, 0, partial_sums, plan.parts, g.H);
}

}  // namespace

template <class T>
void gram(const Queue& queue, const Gram<T>& g) {
  if constexpr (std::is_same_v<T, double>) {
    if (g.W.cols > 1 && tune("GRAM", 0) == 1) return launch_gram<6, 4>(queue, g);
  }  // TUNE
  if (g.W.cols > 1) return launch_gram < 4, sizeof(T) == 16 ? 2 : 4 > (queue, g);
  const Index batch = divide_up(g.V.cols, divide_up(g.V.cols, most_sweep_columns));
  for (Index first = 0; first < g.V.cols; first += batch) {
    const Index count = smaller(batch, g.V.cols - first);
    sweep(queue, Sweep<T>{{g.V.columns(first, count), g.W, g.H.block(first, 0, count, 1), g.wanted}});
  }
}

#define LAMINA_CUDA_GRAM(T) template void gram(const Queue&, const Gram<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUDA_GRAM)

}  // namespace Lamina::Impl::Cuda
