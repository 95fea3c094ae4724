// V^H w, alone or in the same read of V as a Gram-Schmidt update. Blocks loop over tiles of rows, and the last to
// finish adds up the sums of all.
#include "kernels/multivector/impl/cuda/Lamina_CudaProjectionTile.cuh"

namespace Lamina::Impl::Cuda {
namespace {

template <class Thread, int Registers, bool Subtracts, class T = typename Thread::Scalar>
__global__ void __launch_bounds__(Thread::most_threads, blocks_with_registers(Thread::most_threads, Registers))
    sweep_tiles(const Sweep<T> s, const typename Thread::Shape shape, Index tiles, int early_tiles,
                const BlockSums<T> sums, unsigned* arrivals) {
  constexpr int rows = Thread::rows;
  __shared__ typename Thread::Shared shared;
  __shared__ bool is_last;
  Thread own{shared, shape, static_cast<int>(s.V.cols)};
  // A pass that subtracts follows one that went forwards, and left the last rows in the L2 cache.
  const auto first_row = [&](Index count) {
    return (Subtracts ? tiles - 1 - count : count) * shape.tile_rows() + own.first_row;
  };
  const auto rows_left = [&](Index row) { return static_cast<int>(smaller<Index>(s.V.rows - row, rows * warp_size)); };
#pragma unroll 1
  for (Index count = blockIdx.x; count < smaller<Index>(tiles, early_tiles) && !Subtracts; count += gridDim.x) {
    const Index row = first_row(count);
    own.for_elements(s.V, row, rows_left(row), [](int, int, const T* element) { prefetch(element); });
    for (int r = 0; r * warp_size < rows_left(row) && own.group == 0; ++r) prefetch(s.W.data + row + r * warp_size);
  }
  await_predecessor();

  const bool has_dots = s.is_wanted();
  const bool judges = s.judge.verdict != nullptr;
  if (!Subtracts && !has_dots) own.cols = 0;
  if constexpr (Subtracts) own.set_factors(-1, s.subtract);
  T dots[Thread::most_cols] = {};
  Squares<Real<T>> squares{};
#pragma unroll 1
  for (Index count = blockIdx.x; count < tiles; count += gridDim.x) {
    const Index row = first_row(count);
    const int left = rows_left(row);
    T w[rows] = {};
    T v[Thread::most_cols][rows] = {};
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (r * warp_size < left && (!Subtracts || own.group == 0))
        w[r] = WholeLoads::vector(s.W.data + row + r * warp_size);
    }
    own.for_elements(s.V, row, left, [&](int c, int r, const T* element) { v[c][r] = WholeLoads::vector(element); });
    if constexpr (Subtracts) own.update(v, w, left);
    Thread::add_dots(v, w, dots);
    if (own.group != 0 || !judges) continue;
    const bool has_image = !Subtracts && s.w.data != s.W.data;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (r * warp_size >= left) break;
      T* const element = s.w.data + row + r * warp_size;
      if constexpr (Subtracts) store_whole(element, w[r]);
      T plain = w[r];
      if (has_image) plain = WholeLoads::vector(element);
      squares.add(plain, w[r]);
    }
  }

  own.store_sums(dots, squares, judges, sums);
  __syncthreads();
  if (threadIdx.x == 0) is_last = arrive(arrivals, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  const Total<T> total = own.add_up(sums, has_dots, judges);
  if (total.column >= 0) s.H(total.column) = total.dot;
  if (judges && s.unjudged == nullptr) judge_total(s.judge, total);
}

template <class Thread, int Registers, class T>
void launch_sweep(const Queue& queue, const Sweep<T>& s) {
  const auto kernel =
      s.subtract != nullptr ? sweep_tiles<Thread, Registers, true> : sweep_tiles<Thread, Registers, false>;
  const typename Thread::Shape shape(s.V.cols);
  const Index tiles = divide_up(s.V.rows, shape.tile_rows());
  const Index blocks = smaller(tiles, resident_blocks(queue, kernel, shape.threads(), 0));
  const BlockSums<T> sums{queue.scratch.get<T>(blocks * s.V.cols), queue.scratch.get<Squares<Real<T>>>(blocks),
                          s.unjudged};
  launch(queue, kernel, blocks, shape.threads(), 0, s, shape, tiles,
         early_tiles<T>(tiles, shape.tile_rows() * (s.V.cols + 1)), sums, queue.scratch.counters(1));
}

}  // namespace

template <class T>
void sweep(const Queue& queue, const Sweep<T>& s) {
  if (s.V.cols <= 4) return launch_sweep<Tile<T, 2, 8, 8>, 128>(queue, s);
  if (s.V.cols <= 16) return launch_sweep<Tile<T, 4, 4, 8>, 80>(queue, s);
  launch_sweep<Tile<T, 8, 4, most_sweep_columns / 8>, 128>(queue, s);
}

#define LAMINA_CUDA_SWEEP(T) template void sweep(const Queue&, const Sweep<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUDA_SWEEP)

}  // namespace Lamina::Impl::Cuda
