// How a warp reads a packed slice.
#pragma once

#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {

// A slice as a warp needs it. One thread works this out for each slice, and leaves it in shared memory.
template <class Value>
struct alignas(16) StagedSlice {
  const Value* values;
  const char* distances;

  unsigned leaders;
  unsigned base;
  unsigned width;
  unsigned step_bytes;  // of the distances

  unsigned index_bytes;
  unsigned first_bytes;  // of the first columns, which lie before the distances
  unsigned spacing;
  int position;  // negative if the rows are in order

  int row_base;
  unsigned row_count;
  int part;
};

template <class Value>
__device__ __forceinline__ StagedSlice<Value> stage(const PackedLayout& layout, const Value* values, unsigned number) {
  // In two loads, where the compiler would fetch each field when it is first needed.
  const auto* halves = reinterpret_cast<const ulonglong2*>(layout.slices + number);
  const auto slice = same_bits<PackedSlice>(RegisterArray<ulonglong2, 2>{{__ldcs(halves), __ldcs(halves + 1)}});
  const unsigned index_bytes = slice.has(PackedSlice::wide_indices) ? 4 : 2;
  const unsigned first_bytes = slice.width == 0 ? 0 : slice.first_columns() * index_bytes;
  return {values + Index{slice.first_step} * warp_size,
          layout.indices_of<char>(slice) + first_bytes,
          slice.leaders,
          static_cast<unsigned>(slice.base),
          slice.width,
          slice.groups() * index_bytes,
          index_bytes,
          first_bytes,
          1U << slice.row_shift,
          slice.has(PackedSlice::rows_in_order) ? -1 : slice.position,
          layout.row_base(slice),
          slice.row_count,
          slice.part};
}

// Leaves `index` as it is unless `wanted`. The load widens it: a conversion after it would wait for its arrival.
template <class Distance>
__device__ __forceinline__ void load_index(unsigned& index, const void* place, bool wanted) {
  if constexpr (sizeof(Distance) == 4) {
    if (wanted) index = __ldcs(static_cast<const unsigned*>(place));
  } else {
    if (wanted) asm volatile("ld.global.cs.u16 %0, [%1];" : "=r"(index) : "l"(place));
  }
}

// Hides how a pointer was made, or the compiler would keep one for each step of a batch, or make it anew each time.
template <class T>
__device__ __forceinline__ void pin(const T*& pointer) {
  asm volatile("" : "+l"(pointer));
}

// The sum of a lane. Short rows are bound by the instructions that they issue, and this loop needs far fewer than
// `accumulate` on the layout's own cursor. A batch's values and x, and the next batch's indices, are all requested at
// the end of a turn and used in the next, so no order that the compiler picks can wait for memory twice.
template <int Batch, class Distance, class Value, class V>
__device__ __forceinline__ V lane_sum(const StagedSlice<Value>& slice, unsigned lane, const VectorGather<V>& gather) {
  const unsigned step_bytes = slice.step_bytes;
  const Value* values = slice.values + lane;
  const char* distances = slice.distances + (__popc(slice.leaders << (31 - lane)) - 1) * unsigned{sizeof(Distance)};
  unsigned column = slice.base;
  int left = static_cast<int>(slice.width);
  unsigned index[Batch] = {lane};
  Value a[Batch];
  V x[Batch];
  const auto load_distances = [&](int from, int count) {
#pragma unroll
    for (int b = from; b < Batch; ++b) {
      pin(distances);
      load_index<Distance>(index[b], distances, b < count);
      distances += step_bytes;
    }
  };
  const auto load_values = [&] {
    pin(values);
#pragma unroll
    for (int b = 0; b < Batch; ++b) a[b] = b < left ? StreamingLoads::matrix(values + b * warp_size) : Value{};
    values += Batch * warp_size;
  };
  const auto load_x = [&] {
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
      column += index[b];
      x[b] = b == 0 || b < left ? gather(column).of[0] : V{};
    }
    left -= Batch;
    load_distances(0, left);
  };
  V sum{};
  const auto add = [&] {
#pragma unroll
    for (int b = 0; b < Batch; ++b) multiply_add(sum, a[b], x[b]);
  };

  load_index<Distance>(index[0], reinterpret_cast<const Distance*>(slice.distances) - warp_size + lane,
                       slice.first_bytes != 0);
  load_distances(1, left);
  load_values();
  if (left == 0) return sum;
  load_x();
#pragma unroll 1
  while (left > 0) {
    add();
    load_values();
    load_x();
  }
  add();
  return sum;
}

}  // namespace Lamina::Impl::Cuda
