// The passes of the Krylov methods on CUDA.
#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "solvers/krylov/impl/Lamina_AllPasses.hpp"
#include "solvers/krylov/impl/cuda/Lamina_CudaPasses.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int pass_threads = GpuTuning::Solver::pass_threads;

// Each right-hand side has `blocks` blocks. The last of them to end adds up their sums, always in the same order. By
// then the others have read the state, so it can be changed.
template <class Pass>
__global__ void __launch_bounds__(pass_threads)
    pass_kernel(const PassTask<Pass> task, unsigned blocks, typename Pass::Totals* subtotals, unsigned* counters) {
  await_predecessor();
  const unsigned column = blockIdx.x / blocks, block = blockIdx.x % blocks;
  typename Pass::State state = task.states[column];
  typename Pass::Totals totals{};
  const Index rows = Pass::is_wanted(state) ? task.rows : 0;
  for (Index row = Index{block} * pass_threads + threadIdx.x; row < rows; row += Index{blocks} * pass_threads) {
    const typename Pass::Scalar diagonal = *task.diagonal.from(row);
    totals += task.pass.row(state, column * task.pitch + row, diagonal);
  }
  if constexpr (Pass::sum_count > 0) {
    __shared__ bool is_last;
    totals = block_sum(totals);
    if (threadIdx.x == 0) {
      subtotals[blockIdx.x] = totals;
      is_last = arrive(counters + column, blocks) == blocks - 1;
    }
    __syncthreads();
    if (!is_last) return;
    totals = {};
    for (unsigned other = threadIdx.x; other < blocks; other += pass_threads) {
#pragma unroll
      for (int i = 0; i < Pass::sum_count; ++i)
        totals.of[i] += load_bypassing_l1(&subtotals[column * blocks + other].of[i]);
    }
    totals = block_sum(totals);
    if (threadIdx.x == 0) task.deliver(column, totals);
  }
}

}  // namespace

template <class Pass>
void run_pass(const Queue& queue, const PassTask<Pass>& task) {
  const Index resident = resident_blocks(queue, pass_kernel<Pass>, pass_threads, 0);
  const Index tiles = larger<Index>(1, divide_up(task.rows, pass_threads));
  const Index blocks = equal_shares(tiles, larger<Index>(1, resident / task.columns));
  const Index summed_columns = Pass::sum_count > 0 ? task.columns : 0;
  launch(queue, pass_kernel<Pass>, blocks * task.columns, pass_threads, 0, task, static_cast<unsigned>(blocks),
         queue.scratch.get<typename Pass::Totals>(blocks * summed_columns), queue.scratch.counters(summed_columns));
}

#define LAMINA_COMPILE_PASS(...) template void run_pass(const Queue&, const PassTask<__VA_ARGS__>&);
#define LAMINA_COMPILE_PASSES(T) LAMINA_FOR_PASSES(LAMINA_COMPILE_PASS, T)
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE_PASSES)

}  // namespace Lamina::Impl::Cuda
