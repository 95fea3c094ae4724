// What the kernels of a sparse product share. A group of 4 to 32 lanes makes one row of C = A B in shared memory. It
// takes the entries of A's row in turn, and its lanes share the row of B that each one names. The groups of a warp
// loop together, so that the warp never stays split.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/algebra/impl/cuda/Lamina_CudaSparseProduct.hpp"

namespace Lamina::Impl::Cuda {

using Tuning = GpuTuning::SparseProduct;

struct NarrowRows {
  Indices row_map;
  const int* columns;

  static NarrowRows of(const CsrLayout& csr) { return {csr.row_map, csr.columns.narrow()}; }
};

// Entries of B.
struct alignas(8) Range {
  int first;
  int count;
};

__device__ __forceinline__ Range row_of_b(const NarrowRows& B, int row) {
  const auto first = static_cast<int>(B.row_map[row]);
  return {first, static_cast<int>(B.row_map[Index{row} + 1]) - first};
}

// The entries of a range from the first whose column is at least `column`.
__device__ __forceinline__ Range from_column(const NarrowRows& B, Range range, int column) {
  const auto skipped =
      static_cast<int>(first_where(0, range.count, [&](Index i) { return B.columns[range.first + i] >= column; }));
  return {range.first + skipped, range.count - skipped};
}

// Calls use(step) for each entry of A in [begin, end), where `step` is what load(entry) gave. The lanes load a step
// each, and pass them on through `steps`, which has an element for each thread of the block. A default-made Step must
// do nothing. What one call of `use` writes to shared memory, the next one sees.
template <int Lanes, class Step, class Load, class Use>
__device__ __forceinline__ void for_each_step(Step* steps, Index begin, Index end, const Load& load, const Use& use) {
  const int lane = threadIdx.x % Lanes;
  const Step* const of_group = steps + (threadIdx.x - lane);
  for (Index entry = begin + lane;; entry += Lanes) {
    unsigned loaded = __ballot_sync(all_lanes, entry < end);
    if (loaded == 0) return;
    steps[threadIdx.x] = entry < end ? load(entry) : Step{};
    __syncwarp();
#pragma unroll
    for (int width = warp_size / 2; width >= Lanes; width /= 2)
      loaded = (loaded | loaded >> width) & ((1U << width) - 1);
    for (int step = 0, count = __popc(loaded); step < count; ++step) {
      use(Step(of_group[step]));
      __syncwarp();
    }
  }
}

// Enough lanes for most rows of B, and enough that a warp's rows of C fit its share of the shared memory.
inline int lanes_for(const CsrLayout& B, Index row_length) {
  const Index wanted = larger(divide_up(B.nnz, B.rows), divide_up(row_length * warp_size, Tuning::entries_per_warp));
  return 1 << log2_up(larger<Index>(4, smaller<Index>(wanted, warp_size)));
}

// Calls use with the lanes as a compile-time constant.
template <class Use>
void with_lanes(int lanes, const Use& use) {
  if (lanes == 4) return use(std::integral_constant<int, 4>());
  if (lanes == 8) return use(std::integral_constant<int, 8>());
  if (lanes == 16) return use(std::integral_constant<int, 16>());
  use(std::integral_constant<int, warp_size>());
}

}  // namespace Lamina::Impl::Cuda
