// Any layout times several vectors, in one pass over the matrix.
#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {
namespace {

using Tuning = GpuTuning::MultiVectorProduct;
constexpr int threads = Tuning::threads;
constexpr int pack_bytes = 16;

template <class V>
constexpr int pack_size = pack_bytes / static_cast<int>(sizeof(V));

template <class V>
using Pack = RegisterArray<V, pack_size<V>>;

template <class V>
bool has_aligned_rows(const Strided<V>& a) {
  return a.col_stride == 1 && a.cols % pack_size<V> == 0 && a.row_stride % pack_size<V> == 0 &&
         reinterpret_cast<std::uintptr_t>(a.data) % pack_bytes == 0;
}

// Steps from vector to vector. On diagonals, nvcc would otherwise work out all addresses again for every entry.
template <class V, int N>
struct SteppingGather : StridedGather<V, N> {
  LAMINA_INLINE RegisterArray<V, N> operator()(Index column) const {
    RegisterArray<V, N> result{};
    const V* element = this->x + column * this->row_stride;
    LAMINA_UNROLL
    for (int j = 0; j < N; ++j, element += this->col_stride) {
      if (j == 0 || j < this->count) result.of[j] = WholeLoads::vector(element);
    }
    return result;
  }
};

// A thread takes a lane for N neighbouring vectors: the way to read column-major x where neighbouring rows have
// neighbouring columns.
template <class V, bool OnDiagonals>
struct ByColumns {
  static constexpr int count = sizeof(V) > 8 ? 4 : 8;
  static constexpr int thread_shift = 0;
  static constexpr int batch = OnDiagonals ? Tuning::batch : Tuning::indexed_column_batch;

  std::conditional_t<OnDiagonals, SteppingGather<V, count>, StridedGather<V, count, WholeLoads>> gather;
  Index first;

  __device__ ByColumns(const Product<V>& product, unsigned group, int /*thread*/)
      : gather{decltype(gather)::from(product.x, Index{group} * count)}, first(Index{group} * count) {}

  __device__ void finish(const Product<V>& product, const LanePlace& place, const RegisterArray<V, count>& sums,
                         bool) const {
    V no_total{};
#pragma unroll
    for (int j = 0; j < count; ++j) {
      if (j < gather.count) product.finish_lane(place, first + j, sums.of[j], no_total);
    }
  }
};

// 2^ThreadShift threads take a lane, and read a row of x together, each in `Packs` pieces of 16 bytes.
template <class V, int ThreadShift, int Packs, int Batch = Tuning::batch>
struct ByRows {
  static constexpr int count = Packs * pack_size<V>;
  static constexpr int thread_shift = ThreadShift;
  static constexpr int batch = Batch;
  static constexpr int pack_spacing = pack_size<V> << ThreadShift;

  struct Gather {
    const char* x;
    unsigned stride_bytes;
    int packs;

    LAMINA_INLINE RegisterArray<V, count> operator()(Index column) const {
      const auto* row = reinterpret_cast<const V*>(x + std::uint64_t{static_cast<unsigned>(column)} * stride_bytes);
      RegisterArray<V, count> result{};
      LAMINA_UNROLL
      for (int p = 0; p < Packs; ++p) {
        if (p >= packs) continue;
        const auto pack = WholeLoads::vector(reinterpret_cast<const Pack<V>*>(row + p * pack_spacing));
        LAMINA_UNROLL
        for (int j = 0; j < pack_size<V>; ++j) result.of[p * pack_size<V> + j] = pack.of[j];
      }
      return result;
    }
  };

  Index first;
  Gather gather;

  __device__ ByRows(const Product<V>& product, unsigned group, int thread)
      : first(Index{group} * Packs * pack_spacing + thread * pack_size<V>),
        gather{reinterpret_cast<const char*>(product.x.data + first),
               static_cast<unsigned>(product.x.row_stride * sizeof(V)),
               static_cast<int>(smaller<Index>(Packs, (product.vectors() - first + pack_spacing - 1) / pack_spacing))} {
  }

  __device__ void finish(const Product<V>& product, const LanePlace& place, const RegisterArray<V, count>& sums,
                         bool stores_packs) const {
    V no_total{};
#pragma unroll
    for (int p = 0; p < Packs; ++p) {
      const Index vector = first + p * pack_spacing;
      const V* own = sums.of + p * pack_size<V>;
      if (p >= gather.packs) continue;
      if (stores_packs && place.part < 0) {
        Pack<V> pack;
#pragma unroll
        for (int j = 0; j < pack_size<V>; ++j) pack.of[j] = product.epilogue.value(place.row, vector + j, own[j]);
        *reinterpret_cast<ulonglong2*>(&product.epilogue.z(place.row, vector)) = same_bits<ulonglong2>(pack);
      } else {
#pragma unroll
        for (int j = 0; j < pack_size<V>; ++j) {
          if (vector + j < product.vectors()) product.finish_lane(place, vector + j, own[j], no_total);
        }
      }
    }
  }
};

// Blocks on the same lanes are neighbours, so all but the first find the matrix in the cache.
template <class Share, class Layout, class Values, class V>
__global__ void __launch_bounds__(threads)
    vectors_product(const Layout layout, const Values values, const Product<V> product, unsigned groups,
                    bool stores_packs) {
  using Sums = RegisterArray<V, Share::count>;
  await_predecessor();
  const unsigned block = blockIdx.x / groups;
  const auto lane = layout.lane((Index{block} * threads + threadIdx.x) >> Share::thread_shift);
  const Share share(product, blockIdx.x - block * groups, threadIdx.x & ((1 << Share::thread_shift) - 1));
  Sums sums{};
  if (lane.row >= 0 && product.needs_sums()) {
    lane.with_cursor(values, [&](auto cursor) { accumulate<Share::batch, WholeLoads>(cursor, share.gather, sums); });
  }
  if constexpr (!std::is_same_v<Layout, DiaLayout>) {
    __shared__ V shares[Share::count][threads];
    if (lane.sharers > 1) {
#pragma unroll
      for (int j = 0; j < Share::count; ++j) shares[j][threadIdx.x] = sums.of[j];
    }
    __syncthreads();
    for (int other = 1; lane.leads && other < lane.sharers; ++other) {
#pragma unroll
      for (int j = 0; j < Share::count; ++j)
        sums.of[j] += shares[j][threadIdx.x + (other * lane.spacing << Share::thread_shift)];
    }
  }
  if (lane.row >= 0 && lane.leads) share.finish(product, lane, sums, stores_packs);
}

// Copies x into rows of up to four packs, filled up with zeros. A thread takes one pack of several rows.
template <class V>
__global__ void copy_to_rows(const Product<V> product, Pack<V>* rows, unsigned packs) {
  constexpr int spacing = threads / 4;
  await_predecessor();
  const unsigned p = threadIdx.x % 4;
  if (!product.needs_sums() || p >= packs) return;
  const Index first = Index{blockIdx.x} * (Tuning::copied_rows * spacing) + threadIdx.x / 4;
  Pack<V> own[Tuning::copied_rows] = {};
#pragma unroll
  for (int r = 0; r < Tuning::copied_rows; ++r) {
#pragma unroll
    for (int j = 0; j < pack_size<V>; ++j) {
      if (first + r * spacing < product.x.rows && p * pack_size<V> + j < product.vectors())
        own[r].of[j] = StreamingLoads::matrix(&product.x(first + r * spacing, p * pack_size<V> + j));
    }
  }
#pragma unroll
  for (int r = 0; r < Tuning::copied_rows; ++r) {
    if (first + r * spacing < product.x.rows) store_whole(rows + (first + r * spacing) * packs + p, own[r]);
  }
}

template <class Share, class Layout, class Values, class V>
void run(const Queue& queue, Layout layout, const Values& values, const Product<V>& product) {
  layout.coalesce = true;
  const Index groups = divide_up(product.vectors(), Share::count << Share::thread_shift);
  run_product(queue, vectors_product<Share, Layout, Values, V>,
              divide_up(layout.lanes() << Share::thread_shift, threads) * groups, threads, 0, layout.lane_splits(),
              layout, values, product, static_cast<unsigned>(groups),
              has_aligned_rows(product.epilogue.z) && product.held.words == nullptr);
}

template <class Layout, class Values, class V>
void run_by_rows(const Queue& queue, const Layout& layout, const Values& values, const Product<V>& product) {
  if (product.vectors() > 8 * pack_size<V>) return run<ByRows<V, 2, 4>>(queue, layout, values, product);
  if constexpr (std::is_same_v<Layout, PackedLayout> && !Values::is_table) {
    if (!layout.has_pages) return run<ByRows<V, 1, 2, Tuning::distance_batch>>(queue, layout, values, product);
  }
  run<ByRows<V, 1, 2>>(queue, layout, values, product);
}

// Whether the lanes of a warp read x in one piece, as they do on diagonals, on shared patterns and along runs.
bool gathers_neighbours(const CsrLayout&) { return false; }
bool gathers_neighbours(const DiaLayout&) { return true; }
bool gathers_neighbours(const SellLayout& layout) { return layout.window == 1; }
bool gathers_neighbours(const PackedLayout& layout) { return layout.lane_index_bytes() < layout.nnz; }

Index least_reads_to_copy_x(const Shape&) { return Tuning::least_reads_to_copy_x; }
Index least_reads_to_copy_x(const PackedLayout& layout) {
  return layout.has_pages ? Tuning::least_clustered_reads_to_copy_x : Tuning::least_reads_to_copy_x;
}

}  // namespace

template <class Layout, class Values, class V>
void multiply_vectors(const Queue& queue, const Layout& layout, const Values& values, const Product<V>& product) {
  if (has_aligned_rows(product.x)) return run_by_rows(queue, layout, values, product);
  const bool copy_pays = layout.nnz >= least_reads_to_copy_x(layout) * layout.cols;
  if (!copy_pays || gathers_neighbours(layout))
    return run<ByColumns<V, std::is_same_v<Layout, DiaLayout>>>(queue, layout, values, product);

  // A scattered read fetches 64 bytes anyway, so they may as well be the same element of several vectors.
  const Index batch = 4 * pack_size<V>;
  for (Index first = 0; first < product.vectors(); first += batch) {
    Product<V> window = product.columns(first, smaller(batch, product.vectors() - first));
    const Index packs = divide_up(window.vectors(), pack_size<V>);
    Scratch frame = queue.scratch.nested();
    auto* rows = frame.get<Pack<V>>(layout.cols * packs);
    launch(queue, copy_to_rows<V>, divide_up(layout.cols, Tuning::copied_rows * threads / 4), threads, 0, window, rows,
           static_cast<unsigned>(packs));
    window.x = {reinterpret_cast<const V*>(rows), layout.cols, window.vectors(), packs * pack_size<V>, 1};
    run_by_rows(queue, layout, values, window);
  }
}

#define LAMINA_COMPILE(Layout, Values, V) \
  template void multiply_vectors(const Queue&, const Layout&, const Values&, const Product<V>&);
LAMINA_FOR_CUDA_PRODUCTS(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
