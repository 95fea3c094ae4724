// How a warp reads a packed slice.
#pragma once

#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {

// A slice as a warp needs it. One thread works this out for each slice, and leaves it in shared memory.
struct alignas(16) StagedSlice {
  const char* distances;
  unsigned first_step;
  unsigned pages;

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

__device__ __forceinline__ StagedSlice stage(const PackedLayout& layout, unsigned number) {
  // In two loads, where the compiler would fetch each field when it is first needed.
  const auto* halves = reinterpret_cast<const ulonglong2*>(layout.slices + number);
  const auto slice = same_bits<PackedSlice>(RegisterArray<ulonglong2, 2>{{__ldcs(halves), __ldcs(halves + 1)}});
  const unsigned index_bytes = slice.has(PackedSlice::wide_indices) ? 4 : 2;
  const unsigned first_bytes = slice.width == 0 ? 0 : slice.first_columns() * index_bytes;
  return {layout.indices_of<char>(slice) + first_bytes,
          slice.first_step,
          static_cast<unsigned>(slice.pages()),
          slice.leader_bits(),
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
  } else if constexpr (sizeof(Distance) == 2) {
    if (wanted) asm volatile("ld.global.cs.u16 %0, [%1];" : "=r"(index) : "l"(place));
  } else {
    if (wanted) asm volatile("ld.global.cs.u8 %0, [%1];" : "=r"(index) : "l"(place));
  }
}

// Hides how a pointer was made, or the compiler would keep one for each step of a batch, or make it anew each time.
template <class T>
__device__ __forceinline__ void pin(const T*& pointer) {
  asm volatile("" : "+l"(pointer));
}

// The values of a lane, a batch at a time. Each function takes the number of steps that are left.
template <int Batch, class Values>
struct LaneValues {
  using Value = typename Values::Value;

  const Value* next;

  __device__ LaneValues(const Values& values, unsigned first_step, unsigned lane)
      : next(values.data + (Index{first_step} * warp_size + lane)) {}

  __device__ __forceinline__ void load_codes(int /*left*/) {}

  __device__ __forceinline__ void load(Value (&a)[Batch], int left) {
    pin(next);
#pragma unroll
    for (int b = 0; b < Batch; ++b) a[b] = b < left ? StreamingLoads::matrix(next + b * warp_size) : Value{};
    next += Batch * warp_size;
  }
};

// The codes of a table are loaded a batch ahead, as the indices are.
template <int Batch, class Value>
struct LaneValues<Batch, ValueTable<Value>> {
  const ValueTable<Value>& table;
  unsigned step;
  unsigned lane;
  unsigned codes[Batch] = {};

  __device__ LaneValues(const ValueTable<Value>& values, unsigned first_step, unsigned own_lane)
      : table(values), step(first_step), lane(own_lane) {}

  __device__ __forceinline__ void load_codes(int left) {
    if (table.codes == nullptr) {
#pragma unroll
      for (int b = 0; b < Batch; ++b) load_index<std::uint32_t>(codes[b], table.words + step + b, b < left);
    } else {
      const std::uint8_t* next = table.codes + (Index{step} * warp_size + lane);
#pragma unroll
      for (int b = 0; b < Batch; ++b) load_index<std::uint8_t>(codes[b], next + b * warp_size, b < left);
    }
  }

  __device__ __forceinline__ void load(Value (&a)[Batch], int left) {
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
      unsigned code = table.codes == nullptr ? (codes[b] >> lane) & 1U : codes[b];
      if (b < left && code >= table.common_values) code += table.words[step + b];
      a[b] = b < left ? WholeLoads::matrix(table.data + code) : Value{};
    }
    step += Batch;
  }
};

// The sum of a lane. Short rows are bound by the instructions that they issue, and this loop needs far fewer than
// `accumulate` on the layout's own cursor. A batch's values and x, and the next batch's indices, are all requested at
// the end of a turn and used in the next, so no order that the compiler picks can wait for memory twice.
//
// The warp copies the pages of a paged slice to `pages`, in shared memory.
template <int Batch, class Distance, bool IsPaged = false, class Values, class V>
__device__ __forceinline__ V lane_sum(const StagedSlice& slice, unsigned lane, const Values& all_values,
                                      const VectorGather<V>& gather, std::uint16_t* pages = nullptr) {
  const unsigned step_bytes = IsPaged ? warp_size * sizeof(Distance) : slice.step_bytes;
  const unsigned group = IsPaged ? lane : __popc(slice.leaders << (31 - lane)) - 1;
  const char* distances = slice.distances + group * unsigned{sizeof(Distance)};
  LaneValues<Batch, Values> values(all_values, slice.first_step, lane);
  unsigned column = slice.base;
  int left = static_cast<int>(slice.width);
  unsigned index[Batch] = {lane};
  typename Values::Value a[Batch];
  V x[Batch];
  const auto load_indices = [&](int from) {
#pragma unroll
    for (int b = from; b < Batch; ++b) {
      if (!IsPaged || b == from) pin(distances);
      load_index<Distance>(index[b], distances, b < left);
      distances += step_bytes;
    }
    values.load_codes(left);
  };
  const auto load_x = [&] {
#pragma unroll
    for (int b = 0; b < Batch; ++b) {
      if (!IsPaged) column += index[b];
      x[b] =
          b == 0 || b < left ? gather(IsPaged ? column + PackedSlice::in_pages(pages, index[b]) : column).of[0] : V{};
    }
    left -= Batch;
    load_indices(0);
  };
  V sum{};
  const auto add = [&] {
#pragma unroll
    for (int b = 0; b < Batch; ++b) multiply_add(sum, a[b], x[b]);
  };

  load_index<Distance>(index[0], reinterpret_cast<const Distance*>(slice.distances) - warp_size + lane,
                       slice.first_bytes != 0);
  load_indices(1);
  if (!Values::is_table) values.load(a, left);
  if (left == 0) return sum;
  if constexpr (IsPaged) {
    const auto* table = reinterpret_cast<const uint4*>(slice.distances + (left - 1) * step_bytes);
    __syncwarp();
    if (lane * sizeof(uint4) < slice.pages * sizeof(*pages))
      reinterpret_cast<uint4*>(pages)[lane] = __ldcs(table + lane);
    __syncwarp();
  }
  if (Values::is_table) values.load(a, left);
  load_x();
#pragma unroll 1
  while (left > 0) {
    add();
    values.load(a, left);
    load_x();
  }
  add();
  return sum;
}

}  // namespace Lamina::Impl::Cuda
