// All three passes of classical Gram-Schmidt in one launch, for a basis that about fits on the chip. Each
// multiprocessor keeps its rows of w, and as many of V as it can, in shared memory; the rest of V stays in the L2
// cache. Between passes the grid waits, and every block adds up and judges the sums for itself.
#include "core/impl/Lamina_TestSwitches.hpp"
#include "kernels/multivector/impl/cuda/Lamina_CudaProjectionTile.cuh"

namespace Lamina::Impl::Cuda {
namespace {

template <class T>
using Thread = Tile<T, 8, 2, most_sweep_columns / 8>;

template <class T>
struct Residence {
  typename Thread<T>::Shape shape;
  int block_rows;
  int kept_tiles;
  int slots;  // of a thread in a kept tile
  int streamed_tiles;
  BlockSums<T> sums;  // of both passes
  unsigned* arrivals;

  __device__ BlockSums<T> sums_of(int pass) const {
    return {sums.dots + pass * gridDim.x * most_sweep_columns, sums.squares + pass * gridDim.x};
  }
};

template <class T>
struct Decisions {
  T latest[most_sweep_columns];
  T h[most_sweep_columns];
  GramSchmidtState<Real<T>> verdict;
};

// `tile` and `v` are the tile that the pass before ended on: it stays in registers, and this pass begins with it.
template <class T, int Cols, int Rows>
__device__ __forceinline__ void run_pass(int pass, Thread<T>& own, const Sweep<T>& s, const Residence<T>& plan,
                                         Real<T> beta, T* kept, int& tile, T (&v)[Cols][Rows]) {
  const Index first = Index{blockIdx.x} * plan.block_rows;
  const int count = static_cast<int>(smaller<Index>(plan.block_rows, s.V.rows - first));
  const int tile_rows = plan.shape.tile_rows();
  const int tiles = (count + tile_rows - 1) / tile_rows;
  T dots[Cols] = {};
  Squares<Real<T>> squares{};
#pragma unroll 1
  for (int step = 0; step < tiles; ++step) {
    if (step > 0) tile = tile + 1 == tiles ? 0 : tile + 1;
    const int row = tile * tile_rows + own.first_row;
    const int left = count - row;
    T* const slots = kept + plan.block_rows + tile * plan.slots * blockDim.x + threadIdx.x;
    T w[Rows] = {};
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (r * warp_size < left && pass == 0) w[r] = WholeLoads::vector(s.w.data + first + row + r * warp_size);
      if (r * warp_size < left && pass > 0 && own.group == 0 && beta != 0) w[r] = beta * kept[row + r * warp_size];
    }
    if (pass == 0 || step > 0) {
#pragma unroll
      for (int place = 0; place < Cols * Rows; ++place) v[place / Rows][place % Rows] = T{};
      if (tile >= plan.kept_tiles) {
        own.for_elements(s.V, first + row, left,
                         [&](int c, int r, const T* element) { v[c][r] = WholeLoads::vector(element); });
      } else if (pass == 0) {
        // These must not push the other tiles out of the L2 cache.
        own.for_elements(s.V, first + row, left, [&](int c, int r, const T* element) {
          v[c][r] = tile < plan.streamed_tiles ? StreamingLoads::matrix(element) : WholeLoads::vector(element);
        });
        own.for_elements(s.V, 0, left,
                         [&](int c, int r, const T*) { store_whole(slots + (c * Rows + r) * blockDim.x, v[c][r]); });
      } else {
        own.for_elements(s.V, 0, left, [&](int c, int r, const T*) {
          v[c][r] = WholeLoads::vector(slots + (c * Rows + r) * blockDim.x);
        });
      }
    }
    if (pass > 0) own.update(v, w, left);
    if (pass < 2) Thread<T>::add_dots(v, w, dots);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (r * warp_size >= left || own.group != 0) continue;
      store_whole((pass < 2 ? kept : s.w.data + first) + row + r * warp_size, w[r]);
      if (pass < 2) squares.add(w[r], w[r]);
    }
  }
  if (pass < 2) own.store_sums(dots, squares, true, plan.sums_of(pass));
}

// The passes share their code, which runs so briefly that fetching it takes much of the time.
template <class T>
__global__ void __launch_bounds__(Thread<T>::most_threads)
    gram_schmidt_on_chip(const Sweep<T> s, const Residence<T> plan) {
  extern __shared__ double2 shared_words[];
  __shared__ typename Thread<T>::Shared shared;
  __shared__ Decisions<T> decisions;
  Thread<T> own{shared, plan.shape, static_cast<int>(s.V.cols)};
  int tile = 0;
  T v[Thread<T>::most_cols][Thread<T>::rows] = {};
#pragma unroll 1
  for (int pass = 0;; ++pass) {
    run_pass(pass, own, s, plan, pass < 2 ? 1 : decisions.verdict.last_beta, reinterpret_cast<T*>(shared_words), tile,
             v);
    if (pass == 2) break;
    __syncthreads();
    if (threadIdx.x == 0) arrive(plan.arrivals, 3 * gridDim.x);
    wait_for(plan.arrivals, (pass + 1) * gridDim.x);

    ReorthogonalizationRule<T> judge = s.judge;
    judge.verdict = &decisions.verdict;
    judge.is_second_pass = pass == 1;
    judge.h = {decisions.h, s.V.cols, 1, 1, 0};
    if (blockIdx.x > 0) judge.length = nullptr;
    const Total<T> total = own.add_up(plan.sums_of(pass), judge.takes_coefficients(), true);
    if (total.column >= 0) decisions.latest[total.column] = total.dot;
    judge_total(judge, total);
    __syncthreads();
    const Real<T> weight = pass == 0 ? -1 : decisions.verdict.last_alpha;
    if (weight == 0) own.cols = 0;
    own.set_factors(weight, decisions.latest);
    // A third arrival leaves the counter at zero.
    if (pass == 1 && threadIdx.x == blockDim.x - 1) atomicInc(plan.arrivals, 3 * gridDim.x - 1);
  }
  if (blockIdx.x > 0) return;
  if (threadIdx.x < s.V.cols) s.judge.h(threadIdx.x) = decisions.h[threadIdx.x];
  if (threadIdx.x == 0) *s.judge.verdict = decisions.verdict;
}

}  // namespace

template <class T>
bool fits_on_chip(const cudaDeviceProp& device, const Sweep<T>& s) {
  // Up to here the saved launches and reads outweigh the slower streaming of what does not fit.
  constexpr Index most_bytes = 1 << 20;  // for each multiprocessor
  const Index column_bytes = divide_up(s.V.rows, device.multiProcessorCount) * static_cast<Index>(sizeof(T));
  return !test_switches.basic_cuda_kernels && device.cooperativeLaunch != 0 && column_bytes * s.V.cols <= most_bytes &&
         3 * column_bytes <= static_cast<Index>(device.sharedMemPerBlockOptin);
}

template <class T>
void gram_schmidt(const Queue& queue, const Sweep<T>& s) {
  const auto kernel = gram_schmidt_on_chip<T>;
  Residence<T> plan{typename Thread<T>::Shape(s.V.cols), 0, 0, 0, 0, {}, nullptr};
  plan.block_rows = static_cast<int>(round_up(divide_up(s.V.rows, queue.device.multiProcessorCount), warp_size));
  plan.slots = static_cast<int>(divide_up(s.V.cols, plan.shape.groups)) * Thread<T>::rows;
  const Index blocks = divide_up(s.V.rows, plan.block_rows);
  const Index tile_size = plan.slots * plan.shape.threads();
  const Index room = allow_all_shared_memory(queue, kernel) / static_cast<Index>(sizeof(T)) - plan.block_rows;
  plan.kept_tiles = static_cast<int>(smaller(room / tile_size, divide_up(plan.block_rows, plan.shape.tile_rows())));
  // Half of the L2 cache holds what every multiprocessor can reach quickly.
  const Index cached_tiles = queue.device.l2CacheSize / 2 / (blocks * tile_size * static_cast<Index>(sizeof(T)));
  plan.streamed_tiles = static_cast<int>(divide_up(plan.block_rows, plan.shape.tile_rows()) - cached_tiles);
  plan.sums = {queue.scratch.get<T>(2 * blocks * most_sweep_columns), queue.scratch.get<Squares<Real<T>>>(2 * blocks)};
  plan.arrivals = queue.scratch.counters(1);
  launch_with(queue, LaunchMode::together, kernel, blocks, plan.shape.threads(),
              (plan.block_rows + plan.kept_tiles * tile_size) * sizeof(T), s, plan);
}

#define LAMINA_CUDA_RESIDENT(T)                                       \
  template bool fits_on_chip(const cudaDeviceProp&, const Sweep<T>&); \
  template void gram_schmidt(const Queue&, const Sweep<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUDA_RESIDENT)

}  // namespace Lamina::Impl::Cuda
