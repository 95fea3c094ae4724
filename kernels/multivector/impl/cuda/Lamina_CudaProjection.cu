// The CUDA kernel for V^H w, alone or fused with a Gram-Schmidt update that reads V at the same time. Blocks of threads
// loop over tiles of rows, and the last block to finish adds up the sums of all.
#include "kernels/multivector/impl/cuda/Lamina_CudaProjectionTile.cuh"

namespace Lamina::Impl::Cuda {
namespace {

template <class Thread, int Registers, bool Subtracts, class T = typename Thread::Scalar>
__global__ void __launch_bounds__(Thread::most_threads, blocks_with_registers(Thread::most_threads, Registers))
    project_tiles(const ProjectionPass<T> p, const typename Thread::Shape shape, Index tiles, int prefetched_tiles,
                  const BlockSums<T> sums, unsigned* arrivals) {
  constexpr int rows = Thread::rows;
  __shared__ typename Thread::Shared shared;
  __shared__ bool is_last;
  Thread thread{shared, shape, static_cast<int>(p.V.cols)};
  // A pass that subtracts runs backwards, because the previous pass has left the last rows in the L2 cache.
  const auto first_row = [&](Index count) {
    return (Subtracts ? tiles - 1 - count : count) * shape.tile_rows() + thread.first_row;
  };
  const auto rows_left = [&](Index row) { return static_cast<int>(smaller<Index>(p.V.rows - row, rows * warp_size)); };
#pragma unroll 1
  for (Index count = blockIdx.x; count < smaller<Index>(tiles, prefetched_tiles) && !Subtracts; count += gridDim.x) {
    const Index row = first_row(count);
    thread.for_elements(p.V, row, rows_left(row), [](int, int, const T* element) { prefetch(element); });
    for (int r = 0; r * warp_size < rows_left(row) && thread.group == 0; ++r) prefetch(p.W.data + row + r * warp_size);
  }
  await_predecessor();

  const bool has_dots = p.is_wanted();
  const bool has_rule = p.rule.state != nullptr;
  if (!Subtracts && !has_dots) thread.cols = 0;
  if constexpr (Subtracts) thread.set_factors(-1, p.subtract);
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
      if (r * warp_size < left && (!Subtracts || thread.group == 0))
        w[r] = WholeLoads::vector(p.W.data + row + r * warp_size);
    }
    thread.for_elements(p.V, row, left, [&](int c, int r, const T* element) { v[c][r] = WholeLoads::vector(element); });
    if constexpr (Subtracts) thread.update(v, w, left);
    Thread::add_dots(v, w, dots);
    if (thread.group != 0 || !has_rule) continue;
    const bool has_image = !Subtracts && p.w.data != p.W.data;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (r * warp_size >= left) break;
      T* const element = p.w.data + row + r * warp_size;
      if constexpr (Subtracts) store_whole(element, w[r]);
      T plain = w[r];
      if (has_image) plain = WholeLoads::vector(element);
      squares.add(plain, w[r]);
    }
  }

  thread.store_sums(dots, squares, has_rule, sums);
  __syncthreads();
  if (threadIdx.x == 0) is_last = arrive(arrivals, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  const Total<T> total = thread.add_up(sums, has_dots, has_rule);
  if (total.column >= 0) p.H(total.column) = total.dot;
  if (has_rule && p.local_squares == nullptr) apply_rule_to_total(p.rule, total);
}

template <class Size, class T>
void launch_projection(const Queue& queue, const ProjectionPass<T>& p) {
  using Thread = Tile<T, Size::columns_per_thread, Size::rows, Size::warps>;
  const auto kernel = p.subtract != nullptr ? project_tiles<Thread, Size::registers, true>
                                            : project_tiles<Thread, Size::registers, false>;
  const typename Thread::Shape shape(p.V.cols);
  const Index tiles = divide_up(p.V.rows, shape.tile_rows());
  const Index blocks = smaller(tiles, resident_blocks(queue, kernel, shape.threads(), 0));
  const BlockSums<T> sums{queue.scratch.get<T>(blocks * p.V.cols), queue.scratch.get<Squares<Real<T>>>(blocks),
                          p.local_squares};
  launch(queue, kernel, blocks, shape.threads(), 0, p, shape, tiles,
         prefetched_tiles<T>(tiles, shape.tile_rows() * (p.V.cols + 1)), sums, queue.scratch.counters(1));
}

}  // namespace

template <class T>
void project(const Queue& queue, const ProjectionPass<T>& p) {
  using Tuning = GpuTuning::Projection;
  if (p.V.cols <= Tuning::Small::columns) return launch_projection<Tuning::Small>(queue, p);
  if (p.V.cols <= Tuning::Medium::columns) return launch_projection<Tuning::Medium>(queue, p);
  launch_projection<Tuning::Large>(queue, p);
}

#define LAMINA_COMPILE(T) template void project(const Queue&, const ProjectionPass<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
