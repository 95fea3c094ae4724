// All three passes of classical Gram-Schmidt in one launch, for a basis that roughly fits on the chip. Each
// multiprocessor keeps its rows of w, and as many of V as fit, in shared memory; the rest of V stays in the L2 cache.
// Between passes the grid synchronises, and every block adds up the sums and applies the rule for itself.
#include "kernels/multivector/impl/cuda/Lamina_CudaProjectionTile.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::OnChipGramSchmidt;
template <class T>
using Thread = Tile<T, Tuning::columns_per_thread, Tuning::rows, most_projection_columns / Tuning::columns_per_thread>;

template <class T>
struct OnChipPlan {
  typename Thread<T>::Shape shape;
  int block_rows;
  int kept_tiles;
  int slots;  // the elements that one thread stores of a tile in shared memory
  int streamed_tiles;
  BlockSums<T> sums;  // of both passes
  unsigned* arrivals;

  __device__ BlockSums<T> sums_of(int pass) const {
    return {sums.dots + pass * gridDim.x * most_projection_columns, sums.squares + pass * gridDim.x};
  }
};

template <class T>
struct Decisions {
  T latest[most_projection_columns];
  T h[most_projection_columns];
  GramSchmidtState<Real<T>> state;
};

// `tile` and `v` are the last tile of the previous pass. It is still in registers, so this pass starts with it.
template <class T, int Cols, int Rows>
__device__ __forceinline__ void run_pass(int pass, Thread<T>& thread, const ProjectionPass<T>& p,
                                         const OnChipPlan<T>& plan, Real<T> beta, T* kept, int& tile,
                                         T (&v)[Cols][Rows]) {
  const Index first = Index{blockIdx.x} * plan.block_rows;
  const int count = static_cast<int>(smaller<Index>(plan.block_rows, p.V.rows - first));
  const int tile_rows = plan.shape.tile_rows();
  const int tiles = (count + tile_rows - 1) / tile_rows;
  T dots[Cols] = {};
  Squares<Real<T>> squares{};
#pragma unroll 1
  for (int step = 0; step < tiles; ++step) {
    if (step > 0) tile = tile + 1 == tiles ? 0 : tile + 1;
    const int row = tile * tile_rows + thread.first_row;
    const int left = count - row;
    T* const slots = kept + plan.block_rows + tile * plan.slots * blockDim.x + threadIdx.x;
    T w[Rows] = {};
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (r * warp_size < left && pass == 0) w[r] = WholeLoads::vector(p.w.data + first + row + r * warp_size);
      if (r * warp_size < left && pass > 0 && thread.group == 0 && beta != 0) w[r] = beta * kept[row + r * warp_size];
    }
    if (pass == 0 || step > 0) {
#pragma unroll
      for (int place = 0; place < Cols * Rows; ++place) v[place / Rows][place % Rows] = T{};
      if (tile >= plan.kept_tiles) {
        thread.for_elements(p.V, first + row, left,
                            [&](int c, int r, const T* element) { v[c][r] = WholeLoads::vector(element); });
      } else if (pass == 0) {
        // Tiles that go to shared memory must not push the other tiles out of the L2 cache.
        thread.for_elements(p.V, first + row, left, [&](int c, int r, const T* element) {
          v[c][r] = tile < plan.streamed_tiles ? StreamingLoads::matrix(element) : WholeLoads::vector(element);
        });
        thread.for_elements(p.V, 0, left,
                            [&](int c, int r, const T*) { store_whole(slots + (c * Rows + r) * blockDim.x, v[c][r]); });
      } else {
        thread.for_elements(p.V, 0, left, [&](int c, int r, const T*) {
          v[c][r] = WholeLoads::vector(slots + (c * Rows + r) * blockDim.x);
        });
      }
    }
    if (pass > 0) thread.update(v, w, left);
    if (pass < 2) Thread<T>::add_dots(v, w, dots);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (r * warp_size >= left || thread.group != 0) continue;
      store_whole((pass < 2 ? kept : p.w.data + first) + row + r * warp_size, w[r]);
      if (pass < 2) squares.add(w[r], w[r]);
    }
  }
  if (pass < 2) thread.store_sums(dots, squares, true, plan.sums_of(pass));
}

// The passes share one copy of the code, because they are so short that fetching instructions takes much of the time.
template <class T>
__global__ void __launch_bounds__(Thread<T>::most_threads)
    gram_schmidt_on_chip(const ProjectionPass<T> p, const OnChipPlan<T> plan) {
  extern __shared__ double2 shared_words[];
  __shared__ typename Thread<T>::Shared shared;
  __shared__ Decisions<T> decisions;
  Thread<T> thread{shared, plan.shape, static_cast<int>(p.V.cols)};
  int tile = 0;
  T v[Thread<T>::most_cols][Thread<T>::rows] = {};
#pragma unroll 1
  for (int pass = 0;; ++pass) {
    run_pass(pass, thread, p, plan, pass < 2 ? 1 : decisions.state.last_beta, reinterpret_cast<T*>(shared_words), tile,
             v);
    if (pass == 2) break;
    __syncthreads();
    if (threadIdx.x == 0) arrive(plan.arrivals, 3 * gridDim.x);
    wait_for(plan.arrivals, (pass + 1) * gridDim.x);

    ReorthogonalizationRule<T> rule = p.rule;
    rule.state = &decisions.state;
    rule.is_second_pass = pass == 1;
    rule.h = {decisions.h, p.V.cols, 1, 1, 0};
    if (blockIdx.x > 0) rule.length = nullptr;
    const Total<T> total = thread.add_up(plan.sums_of(pass), rule.uses_coefficients(), true);
    if (total.column >= 0) decisions.latest[total.column] = total.dot;
    apply_rule_to_total(rule, total);
    __syncthreads();
    const Real<T> weight = pass == 0 ? -1 : decisions.state.last_alpha;
    if (weight == 0) thread.cols = 0;
    thread.set_factors(weight, decisions.latest);
    // A third increment from each block wraps the counter to zero, ready for the next launch.
    if (pass == 1 && threadIdx.x == blockDim.x - 1) atomicInc(plan.arrivals, 3 * gridDim.x - 1);
  }
  if (blockIdx.x > 0) return;
  if (threadIdx.x < p.V.cols) p.rule.h(threadIdx.x) = decisions.h[threadIdx.x];
  if (threadIdx.x == 0) *p.rule.state = decisions.state;
}

}  // namespace

template <class T>
bool fits_on_chip(const cudaDeviceProp& device, const ProjectionPass<T>& p) {
  const Index column_bytes = divide_up(p.V.rows, device.multiProcessorCount) * static_cast<Index>(sizeof(T));
  return device.cooperativeLaunch != 0 && column_bytes * p.V.cols <= Tuning::most_bytes_per_multiprocessor &&
         3 * column_bytes <= static_cast<Index>(device.sharedMemPerBlockOptin);
}

template <class T>
bool gram_schmidt(const Queue& queue, const ProjectionPass<T>& p) {
  const auto kernel = gram_schmidt_on_chip<T>;
  OnChipPlan<T> plan{typename Thread<T>::Shape(p.V.cols), 0, 0, 0, 0, {}, nullptr};
  plan.block_rows = static_cast<int>(round_up(divide_up(p.V.rows, queue.device.multiProcessorCount), warp_size));
  plan.slots = static_cast<int>(divide_up(p.V.cols, plan.shape.groups)) * Thread<T>::rows;
  const Index blocks = divide_up(p.V.rows, plan.block_rows);
  const Index tile_size = plan.slots * plan.shape.threads();
  const Index capacity = allow_all_shared_memory(queue, kernel) / static_cast<Index>(sizeof(T)) - plan.block_rows;
  if (capacity < 0) return false;
  plan.kept_tiles = static_cast<int>(smaller(capacity / tile_size, divide_up(plan.block_rows, plan.shape.tile_rows())));
  // Only half of the L2 cache counts, since that is how much every multiprocessor can reach quickly.
  const Index cached_tiles = queue.device.l2CacheSize / 2 / (blocks * tile_size * static_cast<Index>(sizeof(T)));
  plan.streamed_tiles = static_cast<int>(divide_up(plan.block_rows, plan.shape.tile_rows()) - cached_tiles);
  plan.sums = {queue.scratch.get<T>(2 * blocks * most_projection_columns),
               queue.scratch.get<Squares<Real<T>>>(2 * blocks)};
  plan.arrivals = queue.scratch.counters(1);
  return launch_together(queue, kernel, blocks, plan.shape.threads(),
                         (plan.block_rows + plan.kept_tiles * tile_size) * sizeof(T), p, plan);
}

#define LAMINA_COMPILE(T)                                                      \
  template bool fits_on_chip(const cudaDeviceProp&, const ProjectionPass<T>&); \
  template bool gram_schmidt(const Queue&, const ProjectionPass<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
