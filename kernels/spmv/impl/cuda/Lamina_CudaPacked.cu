// The packed layout times one vector, with a warp for each slice.
#include "kernels/spmv/impl/cuda/Lamina_CudaPackedLane.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::PackedProduct;

// How a kernel is compiled.
template <bool IsPlain, bool ReadsPages, int Registers, int Batch>
struct Kind {
  static constexpr bool is_plain = IsPlain, reads_pages = ReadsPages;
  static constexpr int batch = Batch, registers = Registers;
  static constexpr int most_threads = ReadsPages ? Tuning::small_block : Tuning::large_block;
};

// A block takes several slices for each of its warps. They are neighbours, so they share x in the L1 cache.
template <class K, class Values, class V, class Epilogue>
__global__ void __launch_bounds__(K::most_threads, blocks_with_registers(K::most_threads, K::registers))
    packed_product(const PackedLayout layout, const Values values, Product<V, Epilogue> product, unsigned per_block,
                   unsigned* arrivals) {
  extern __shared__ ulonglong2 shared_memory[];
  await_predecessor();
  if constexpr (K::is_plain) assume_plain(product);
  auto* slices = reinterpret_cast<StagedSlice*>(shared_memory);
  const unsigned first = blockIdx.x * per_block;
  const unsigned count = min(per_block, static_cast<unsigned>(layout.slice_count) - first);
  if (threadIdx.x < count) {
    StagedSlice slice = stage(layout, first + threadIdx.x);
    if (!product.needs_sums()) slice.width = slice.first_bytes = 0;
    slices[threadIdx.x] = slice;
  }
  __syncthreads();
  const unsigned warps = blockDim.x / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  typename Epilogue::Total subtotal{};
  // Slices come in order of width, so the warps take them back and forth.
#pragma unroll 1
  for (unsigned number = threadIdx.x / warp_size; number < count; number = (number ^ (warps - 1)) + warps) {
    const StagedSlice& slice = slices[number];
    unsigned row_offset = lane;
    load_index<std::uint16_t>(row_offset, layout.order + (slice.position + lane),
                              slice.position >= 0 && lane < slice.row_count);
    const VectorGather<V> gather(product.x);
    V sum;
    if (K::reads_pages && slice.pages > 0) {
      auto* pages =
          reinterpret_cast<std::uint16_t*>(slices + per_block) + threadIdx.x / warp_size * PackedSlice::most_pages;
      sum = lane_sum<K::batch, std::uint16_t, true>(slice, lane, values, gather, pages);
    } else if (slice.index_bytes == 4) {
      sum = lane_sum<K::batch, std::uint32_t>(slice, lane, values, gather);
    } else {
      sum = lane_sum<K::batch, std::uint16_t>(slice, lane, values, gather);
    }
    sum = warp_sum(sum, slice.spacing);
    if (slice.part < 0) {
      if (lane < slice.row_count) product.finish_row(slice.row_base + row_offset, 0, sum, subtotal);
      continue;
    }
    if (lane == 0) product.keep_part(slice.part, 0, sum);
    if (arrivals == nullptr) continue;
    const int split = layout.split_of_part[slice.part];
    const SplitRow& row = layout.splits.rows[split];
    finish_if_last(product, row, split, 0, arrivals + split, static_cast<unsigned>(row.parts));
  }
  store_subtotal(product, subtotal);
}

template <class K, class Values, class V, class Epilogue>
void run(const Queue& queue, const PackedLayout& layout, const Values& values, Product<V, Epilogue> product) {
  const bool large = !K::reads_pages && layout.window >= GpuTuning::PackedLayout::large_window;
  const int threads = large ? Tuning::large_block * Tuning::registers / K::registers : Tuning::small_block;
  const bool is_small = layout.slice_count <= Tuning::most_slices_in_one_launch;
  const unsigned per_block = large ? Tuning::slices_in_large_block : Tuning::small_block / warp_size;
  const std::size_t page_bytes =
      K::reads_pages ? threads / warp_size * PackedSlice::most_pages * sizeof(std::uint16_t) : 0;
  product.reserve(queue.scratch, divide_up(layout.slice_count, per_block), layout.splits);
  auto* arrivals = is_small ? queue.scratch.counters(layout.splits.count) : nullptr;
  launch(queue, packed_product<K, Values, V, Epilogue>, product.blocks, threads,
         per_block * sizeof(StagedSlice) + page_bytes, layout, values, product, per_block, arrivals);
  if (!is_small) finish_split_rows(queue, layout.splits, product);
  finish_total(queue, layout.splits, product);
}

// Occupancy hides more latency than long batches do, unless a step has much to look up or a thread much to carry.
template <bool IsPlain, class Values, class V, class Epilogue>
void run_best_kind(const Queue& queue, const PackedLayout& layout, const Values& values,
                   const Product<V, Epilogue>& product) {
  constexpr bool carries_much = sizeof(typename Epilogue::Total) > 8;
  constexpr int long_batch = sizeof(V) > 8 ? Tuning::complex_double_batch : Tuning::long_batch;
  using Paged = Kind<IsPlain, true, carries_much ? Tuning::many_registers : Tuning::paged_registers,
                     carries_much ? long_batch : Tuning::paged_batch - (IsPlain ? 0 : 1)>;
  using Coded = Kind<IsPlain, true, carries_much || !IsPlain ? Tuning::many_registers : Tuning::coded_registers,
                     Tuning::coded_batch>;
  using Long = Kind<IsPlain, false, Tuning::many_registers, long_batch>;
  using Short = Kind<IsPlain, false, Tuning::registers, IsPlain ? Tuning::store_only_batch : Tuning::batch>;
  if constexpr (Values::is_table) {
    run<Coded>(queue, layout, values, product);
  } else {
    if (layout.has_pages) return run<Paged>(queue, layout, values, product);
    if constexpr (IsPlain && !carries_much) {
      if (layout.is_scattered()) return run<Long>(queue, layout, values, product);
    }
    run<std::conditional_t<carries_much, Long, Short>>(queue, layout, values, product);
  }
}

}  // namespace

template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const PackedLayout& layout, const Values& values,
                     const Product<V, Epilogue>& product) {
  if (layout.sorted.blocks > 0 && multiply_sorted_copy(queue, layout, values, product)) return;
  if constexpr (is_axpby<Epilogue>) {
    if (is_plain(product)) return run_best_kind<true>(queue, layout, values, product);
  }
  run_best_kind<false>(queue, layout, values, product);
}

LAMINA_COMPILE_FORMAT(PackedLayout, ValueArray, 1, 1)
LAMINA_COMPILE_FORMAT(PackedLayout, ValueTable, 0, 1)

}  // namespace Lamina::Impl::Cuda
