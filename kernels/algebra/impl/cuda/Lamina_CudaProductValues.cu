// The values of a sparse product. A group holds its row's columns and sums in shared memory, and finds the place of a
// term by bisection. The terms of one step have different columns, so no sum needs an atomic, and their order is fixed.
#include "kernels/algebra/impl/cuda/Lamina_CudaRowGroups.cuh"

namespace Lamina::Impl::Cuda {
namespace {

template <class T>
struct alignas(16) ScaledRange {
  Range range;
  T factor;
};

template <class T>
struct Operands {
  NarrowRows A, B, C;
  const T *a_values, *b_values;
  T* values;
};

// Takes `count` whole rows, and skips those past `capacity`; or takes `count` segments of that many entries.
template <class T, int Lanes, bool InSegments>
__global__ void __launch_bounds__(Tuning::threads)
    add_terms(const Operands<T> p, const RowSegment* segments, Index count, int capacity) {
  extern __shared__ __align__(16) char shared[];
  __shared__ ScaledRange<T> steps[Tuning::threads];
  await_predecessor();
  const int lane = threadIdx.x % Lanes, group = threadIdx.x / Lanes, groups = blockDim.x / Lanes;
  T* const sums = reinterpret_cast<T*>(shared) + group * capacity;
  int* const columns = reinterpret_cast<int*>(reinterpret_cast<T*>(shared) + groups * capacity) + group * capacity;

  const Index item = Index{blockIdx.x} * groups + group;
  Index begin = 0, a_begin = 0, a_end = 0;
  int length = 0;
  if (item < count) {
    const Index row = InSegments ? segments[item].row : item;
    begin = p.C.row_map[row] + (InSegments ? segments[item].first : 0);
    length = static_cast<int>(p.C.row_map[row + 1] - begin);
    if (length > capacity) length = InSegments ? capacity : 0;
    if (length > 0) a_begin = p.A.row_map[row], a_end = p.A.row_map[row + 1];
  }
  for (int c = lane; c < length; c += Lanes) {
    columns[c] = __ldcs(p.C.columns + begin + c);
    sums[c] = T{};
  }
  __syncwarp();

  const auto load = [&](Index a) {
    Range range = row_of_b(p.B, p.A.columns[a]);
    if constexpr (InSegments) {
      range = from_column(p.B, range, columns[0]);
      range.count -= from_column(p.B, range, columns[length - 1] + 1).count;
    }
    return ScaledRange<T>{range, p.a_values[a]};
  };
  for_each_step<Lanes>(steps, a_begin, a_end, load, [&](const ScaledRange<T>& step) {
#pragma unroll 1
    for (unsigned i = lane; i < static_cast<unsigned>(step.range.count); i += Lanes) {
      const int column = __ldg(p.B.columns + step.range.first + i);
      const T value = p.b_values[step.range.first + i];
      const int* found = columns;
#pragma unroll 1
      for (int rest = length; rest > 1; rest -= rest / 2) {
        if (found[rest / 2] <= column) found += rest / 2;
      }
      sums[found - columns] += step.factor * value;
    }
  });
  for (int c = lane; c < length; c += Lanes) p.values[begin + c] = sums[c];
}

template <class T, int Lanes, bool InSegments>
void launch_groups(const Queue& queue, const Operands<T>& p, const RowSegment* segments, Index count, Index capacity) {
  const Index bytes_per_warp = capacity * (sizeof(T) + sizeof(int)) * (warp_size / Lanes);
  const Index warps = smaller<Index>(Tuning::threads / warp_size, Tuning::shared_bytes / bytes_per_warp);
  launch(queue, add_terms<T, Lanes, InSegments>, divide_up(count, warps * (warp_size / Lanes)),
         static_cast<int>(warps * warp_size), warps * bytes_per_warp, p, segments, count, static_cast<int>(capacity));
}

}  // namespace

template <class T>
void multiply_sparse(const Queue& queue, const ComputeProductValues<T>& task) {
  const ProductPattern& C = task.C;
  const Operands<T> p{NarrowRows::of(task.A.csr),
                      NarrowRows::of(task.B.csr),
                      NarrowRows::of(C.csr),
                      task.A.values,
                      task.B.values,
                      task.values};
  with_lanes(lanes_for(task.B.csr, C.longest_whole_row), [&](auto lanes) {
    launch_groups<T, decltype(lanes)::value, false>(queue, p, nullptr, C.csr.rows, C.longest_whole_row);
  });
  launch_groups<T, warp_size, true>(queue, p, C.segments, C.segment_count, Tuning::segment);
}

#define LAMINA_COMPILE(T) template void multiply_sparse(const Queue&, const ComputeProductValues<T>&);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
