// V^H w, alone or in the same read of V as a Gram-Schmidt update. The warps of a block form groups that share rows
// and split the columns. Blocks loop over tiles of rows, and the last block to finish adds up the sums of all.
#include "Lamina_CudaKernel.cuh"
#include "Lamina_CudaTall.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int usual_warps = 8;

template <class T>
struct SweepWork {
  int groups;  // warps that share rows
  Index tiles;
  T* dots;  // block after block
  Squares<Real<T>>* squares;
  unsigned* arrivals;
};

// Other blocks wrote it during this launch, so it must not come from this multiprocessor's cache.
template <class T>
__device__ __forceinline__ T fresh(const T* data) {
  return same_bits<T>(__ldcg(reinterpret_cast<const Word<sizeof(T)>*>(data)));
}

template <class R>
__device__ __forceinline__ Squares<R> warp_sum_bins(Squares<R> squares) {
  for (double& bin : squares.bins) bin = warp_sum(bin);
  return squares;
}

template <class T>
__device__ void finish_sweep(const Sweep<T>& s, const SweepWork<T>& work, bool has_dots, T* of_thread) {
  using R = Real<T>;
  __shared__ Squares<R> of_warp[warp_size];
  const int k = static_cast<int>(s.V.cols);
  const int slices = blockDim.x / k;
  const bool judges = s.judge.verdict != nullptr;
  Squares<R> squares{};
  if (judges) {
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
      for (int bin = 0; bin < squares.bin_count; ++bin) squares.bins[bin] += fresh(work.squares[block].bins + bin);
    }
  }
  T sum{};
  if (has_dots && threadIdx.x < slices * k) {
    constexpr int batch = 16;
    for (unsigned first = threadIdx.x; first < gridDim.x * k; first += batch * slices * k) {
      T terms[batch] = {};
#pragma unroll
      for (int b = 0; b < batch; ++b) {
        if (first + b * slices * k < gridDim.x * k) terms[b] = fresh(work.dots + first + b * slices * k);
      }
#pragma unroll
      for (int b = 0; b < batch; ++b) sum += terms[b];
    }
  }
  of_thread[threadIdx.x] = sum;
  if (judges) squares = warp_sum_bins(squares);
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = squares;
  __syncthreads();
  // A power of two of neighbouring lanes takes a column.
  const int sharers = smaller(warp_size, 1 << (31 - __clz(slices)));
  const int column = threadIdx.x / sharers;
  sum = T{};
  for (int slice = threadIdx.x % sharers; slice < slices && column < k; slice += sharers)
    sum += of_thread[slice * k + column];
  sum = warp_sum(sum, 1, sharers);
  const bool leads = has_dots && column < k && threadIdx.x % sharers == 0;
  if (leads) s.H(column) = sum;
  if (!judges) return;
  squares = {};
  for (unsigned warp = 0; warp < blockDim.x / warp_size; ++warp) squares.add(of_warp[warp]);
  const R norm = squares.root();
  const R projected = block_sum<R>(leads ? s.judge.take(column, sum, norm) : 0);
  if (threadIdx.x == 0) s.judge.conclude(projected, norm);
}

// A thread holds `Rows` rows of `Cols` columns. Its columns are group, group + groups, and so on.
template <class T, int Cols, int Rows, int Warps, int Registers, bool Subtracts>
__global__ void __launch_bounds__(Warps* warp_size, blocks_with_registers(Warps* warp_size, Registers))
    sweep_tiles(const Sweep<T> s, const SweepWork<T> work) {
  __shared__ T exchange[2][Warps][Rows][warp_size];
  __shared__ T factors[Subtracts ? Warps * Cols : 1];
  __shared__ Squares<Real<T>> squares_of[Warps];
  __shared__ bool is_last;
  await_predecessor();
  const int k = static_cast<int>(s.V.cols);
  const int lane = threadIdx.x % warp_size;
  const int warp = threadIdx.x / warp_size;
  const int group = warp % work.groups;
  const int teams = blockDim.x / warp_size / work.groups;
  const bool has_dots = s.is_wanted();
  const bool takes_squares = group == 0 && s.judge.verdict != nullptr;
  const int cols = Subtracts || has_dots ? (k - group + work.groups - 1) / work.groups : 0;
  if constexpr (Subtracts) {
    if (lane < Cols) factors[warp * Cols + lane] = lane < cols ? -s.subtract[group + lane * work.groups] : T{};
    __syncwarp();
  }
  const Index col_step = work.groups * s.V.col_stride;
  T dots[Cols] = {};
  Squares<Real<T>> squares{};
  int turn = 0;
#pragma unroll 1
  for (Index count = blockIdx.x; count < work.tiles; count += gridDim.x, turn ^= 1) {
    // The pass before this one went forwards, and left the last rows in the L2 cache.
    const Index tile = Subtracts ? work.tiles - 1 - count : count;
    const Index row = (tile * teams + warp / work.groups) * (Rows * warp_size) + lane;
    const int left = static_cast<int>(smaller<Index>(s.V.rows - row, Rows * warp_size));
    const T* column = s.V.data + group * s.V.col_stride + row;
    T w[Rows] = {};
    T v[Cols][Rows] = {};
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (r * warp_size < left && (!Subtracts || group == 0)) w[r] = WholeLoads::vector(s.W.data + row + r * warp_size);
    }
#pragma unroll
    for (int c = 0; c < Cols; ++c, column += col_step) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (c < cols && r * warp_size < left) v[c][r] = WholeLoads::vector(column + r * warp_size);
      }
    }
    if constexpr (Subtracts) {
#pragma unroll
      for (int c = 0; c < Cols; ++c) {
#pragma unroll
        for (int r = 0; r < Rows; ++r) w[r] += v[c][r] * factors[warp * Cols + c];
      }
      if (work.groups > 1) {
#pragma unroll
        for (int r = 0; r < Rows; ++r) {
          exchange[turn][warp][r][lane] = w[r];
          w[r] = T{};
        }
        __syncthreads();
        for (int other = warp - group; other < warp - group + work.groups; ++other) {
#pragma unroll
          for (int r = 0; r < Rows; ++r) w[r] += exchange[turn][other][r][lane];
        }
      }
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (r * warp_size >= left)
          w[r] = T{};
        else if (group == 0)
          s.w.data[row + r * warp_size] = w[r];
      }
    }
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) dots[c] += conjugate(v[c][r]) * w[r];
    }
    if (takes_squares) {
      const bool has_image = !Subtracts && s.w.data != s.W.data;
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (r * warp_size < left) squares.add(has_image ? s.w.data[row + r * warp_size] : w[r], w[r]);
      }
    }
  }

  T* const shared = &exchange[0][0][0][0];
  __syncthreads();
#pragma unroll
  for (int c = 0; c < Cols; ++c) {
    const T sum = warp_sum(dots[c]);
    if (lane == 0 && c < cols) shared[warp / work.groups * k + group + c * work.groups] = sum;
  }
  if (takes_squares) squares = warp_sum_bins(squares);
  if (lane == 0) squares_of[warp] = squares;
  __syncthreads();
  if (has_dots && threadIdx.x < k) {
    T sum{};
    for (int team = 0; team < teams; ++team) sum += shared[team * k + threadIdx.x];
    work.dots[blockIdx.x * k + threadIdx.x] = sum;
  }
  if (threadIdx.x == 0 && takes_squares) {
    for (int team = 1; team < teams; ++team) squares.add(squares_of[team * work.groups]);
    work.squares[blockIdx.x] = squares;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = atomicInc(work.arrivals, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (is_last) finish_sweep(s, work, has_dots, shared);
}

template <int Cols, int Rows, int Warps, int Registers, class T>
void launch_sweep(const Queue& queue, const Sweep<T>& s) {
  constexpr int rows = larger<int>(1, Rows * 8 / sizeof(T));  // `Rows` is for eight-byte numbers
  const auto kernel = s.subtract != nullptr ? sweep_tiles<T, Cols, rows, Warps, Registers, true>
                                            : sweep_tiles<T, Cols, rows, Warps, Registers, false>;
  const int groups = static_cast<int>(divide_up(s.V.cols, Cols));
  const int teams = larger(1, Warps / groups);
  const int threads = groups * teams * warp_size;
  const Index tiles = divide_up(s.V.rows, teams * rows * warp_size);
  // Equal shares, so that all blocks end together.
  const Index blocks =
      divide_up(tiles, divide_up(tiles, resident_blocks(queue, kernel, threads, 0) * tune("WAVES", 1)));
  const SweepWork<T> work{groups, tiles, queue.scratch.get<T>(Scratch::dot_terms, blocks * s.V.cols),
                          queue.scratch.get<Squares<Real<T>>>(Scratch::row_parts, blocks),
                          queue.scratch.get<unsigned>(Scratch::counters, 1)};
  launch(queue, kernel, blocks, threads, 0, s, work);
}

}  // namespace

template <class T>
void sweep(const Queue& queue, const Sweep<T>& s) {
  if constexpr (std::is_same_v<T, double>) {  // TUNE
    const int v = tune("SWEEP", 0);
    const Index k = s.V.cols;
    if (v == 1 && k <= 64) return launch_sweep<8, 2, 8, 80>(queue, s);
    if (v == 2 && k <= 128) return launch_sweep<8, 4, 16, 128>(queue, s);
    if (v == 3 && k <= 128) return launch_sweep<16, 2, 8, 128>(queue, s);
    if (v == 4 && k <= 32) return launch_sweep<4, 4, 8, 80>(queue, s);
    if (v == 5 && k <= 64) return launch_sweep<4, 4, 16, 64>(queue, s);
    if (v == 6 && k <= 128) return launch_sweep<16, 2, 16, 128>(queue, s);
  }
  if (s.V.cols <= 2) return launch_sweep<2, 8, usual_warps, 128>(queue, s);
  if (s.V.cols <= 64) return launch_sweep<8, 4, usual_warps, 128>(queue, s);
  launch_sweep<16, 2, usual_warps, 128>(queue, s);
}

#define LAMINA_CUDA_SWEEP(T) template void sweep(const Queue&, const Sweep<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUDA_SWEEP)

}  // namespace Lamina::Impl::Cuda
