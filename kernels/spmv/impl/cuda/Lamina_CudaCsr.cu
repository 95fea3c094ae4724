// CSR, or its transpose, times vectors, each of which takes a pass over the matrix.
#include "kernels/spmv/impl/cuda/Lamina_CudaCsrTile.cuh"

namespace Lamina::Impl::Cuda {
namespace {

constexpr int threads = CsrTuning::threads;

__global__ void find_tile_starts(const CsrTiles tiles, CsrLayout::TileStart* starts) {
  await_predecessor();
  const int tile = (blockIdx.x * threads + threadIdx.x) / CsrTuning::searching_threads;
  const CsrLayout::TileStart start = tiles.find_start<CsrTuning::searching_threads>(tile);
  if (threadIdx.x % CsrTuning::searching_threads == 0 && tile <= tiles.count) starts[tile] = start;
}

// Every `step`-th of these terms, from the one at `first` on.
template <class V>
__device__ __forceinline__ V sum_terms(TileNumbers<V>& terms, TileRange range, int first, int step) {
  V sum{};
#pragma unroll 2
  for (int entry = range.first + first; entry < range.last; entry += step) sum += terms[entry];
  return sum;
}

// A row that no tile can finish alone is split. Tile t has part 2 t of the row that began before it, and part 2 t + 1
// of the one that begins in it; so the parts of a row are neighbours. The row has the number of the tile that it ends
// in. One warp calls this for the tile's first row, and another for its last.
template <class V, class Epilogue>
__device__ __forceinline__ void keep_split_row(const CsrTiles& tiles, const CsrTile& tile, bool is_first,
                                               TileNumbers<V>& terms, const Product<V, Epilogue>& product,
                                               SplitRow* splits, unsigned* arrivals) {
  const int lane = threadIdx.x % warp_size;
  const int own = tile.number;
  const int row = tile.first_row + (is_first ? 0 : tile.ended_rows);
  const int begin = tiles.row_begin(row);
  const int end = row == tiles.rows ? begin : tiles.row_begin(row + 1);
  const int first_tile = static_cast<unsigned>(begin + row) / tiles.positions;
  const int last_tile = static_cast<unsigned>(end + row) / tiles.positions;
  const bool is_split = last_tile * tiles.positions - (begin + row) > tiles.overlap;
  const SplitRow split{row, 2 * first_tile + 1, 2 * (last_tile - first_tile)};
  if (is_first && lane == 0) {
    const bool ends_here = is_split && last_tile == own;
    if (arrivals == nullptr && tile.vector == 0) splits[own] = ends_here ? split : SplitRow{-1, 0, 0};
    if (arrivals != nullptr && !ends_here) product.finish_split_row(own, -1, tile.vector, V{});
  }
  if (!is_split || (is_first ? first_tile >= own : first_tile != own)) return;
  const TileRange range{max(begin - tile.first_entry, tile.first_own), min(end - tile.first_entry, tile.entries)};
  const V sum = warp_sum(sum_terms(terms, range, lane, warp_size));
  if (lane == 0) product.keep_part(2 * own + (is_first ? 0 : 1), tile.vector, sum);
  if (lane == 0 && is_first && last_tile > own) product.keep_part(2 * own + 1, tile.vector, V{});
  if (arrivals == nullptr) return;
  finish_if_last(product, split, last_tile, tile.vector, arrivals + last_tile * tiles.vectors + tile.vector,
                 last_tile - first_tile + 1);
}

template <bool IsPlain, class Epilogue>
constexpr int registers = sizeof(typename Epilogue::Total) > 8 ? CsrTuning::many_registers
                          : IsPlain                            ? CsrTuning::plain_registers
                                                               : CsrTuning::registers;

// The threads leave the products of their entries in shared memory, and then add them up row by row.
template <bool IsPlain, class Value, class V, class Epilogue>
__global__ void __launch_bounds__(threads, blocks_with_registers(threads, registers<IsPlain, Epilogue>))
    csr_product(const CsrTiles tiles, const Value* values, Product<V, Epilogue> product, SplitRow* splits,
                unsigned* arrivals) {
  constexpr int batch = csr_batch<V>;
  __shared__ TileNumbers<V> terms;
  await_predecessor();
  if constexpr (IsPlain) assume_plain(product);
  const CsrTile tile(tiles);
  const TileEntries<batch, Value> own(tiles, values, tile.first_entry, product.needs_sums() ? tile.entries : 0);
  const int shift = tile.sharer_shift();
  TileRange next = tile.range_of(tiles, threadIdx.x >> shift);
  const VectorGather<V> gather(product.x, tile.vector);
  V x[batch];
#pragma unroll
  for (int b = 0; b < batch; ++b) x[b] = own.has(b) ? gather(own.columns[b]).of[0] : V{};
#pragma unroll
  for (int b = 0; b < batch; ++b) terms.of_thread(b) = masked_product(own.values[b], x[b]);
  __syncthreads();

  const int sharer = threadIdx.x & ((1 << shift) - 1);
  const int lane = threadIdx.x % warp_size;
  typename Epilogue::Total subtotal{};
  // The condition is the same for all lanes of a warp.
#pragma unroll 1
  for (int r = threadIdx.x >> shift; r - (lane >> shift) < tile.ended_rows; r += threads >> shift) {
    const bool is_whole = r < tile.ended_rows && next.first >= 0;
    const TileRange range = is_whole ? next : TileRange{};
    next = tile.range_of(tiles, r + (threads >> shift));
    const bool is_long = needs_warp(range, shift);
    V sum = warp_sum(is_long ? V{} : sum_terms(terms, range, sharer, 1 << shift), 1, 1 << shift);
    for_each_wanted(is_long && sharer == 0, range, [&](int owner, TileRange long_row) {
      const V long_sum = from_lane(warp_sum(sum_terms(terms, long_row, lane, warp_size)), 0);
      if (lane == owner) sum = long_sum;
    });
    if (is_whole && sharer == 0) product.finish_row(tile.first_row + r, tile.vector, sum, subtotal);
  }
  // The last two warps have the fewest rows.
  if (product.part_count > 0 && threadIdx.x >= threads - 2 * warp_size)
    keep_split_row(tiles, tile, threadIdx.x < threads - warp_size, terms, product, splits, arrivals);
  store_subtotal(product, subtotal);
}

// The threads leave each entry's element of x in shared memory, and then add their entries' products to z.
template <class Value, class V>
__global__ void __launch_bounds__(threads)
    transposed_csr_product(const CsrTiles tiles, const Value* values, const Product<V> product, bool conjugates) {
  __shared__ TileNumbers<V> x_of_entry;
  await_predecessor();
  if (!product.needs_sums()) return;
  const CsrTile tile(tiles);
  const TileEntries<csr_batch<V>, Value> own(tiles, values, tile.first_entry, tile.entries);
  const int shift = tile.sharer_shift();
  const int sharer = threadIdx.x & ((1 << shift) - 1);
  const auto spread = [&](int r, TileRange range, int first, int step) {
    if (range.first + first >= range.last) return;
    const V x = product.x(tile.first_row + r, tile.vector);
    for (int entry = range.first + first; entry < range.last; entry += step) x_of_entry[entry] = x;
  };
  for (int first = 0; first <= tile.ended_rows; first += threads >> shift) {
    const int r = first + (threadIdx.x >> shift);
    TileRange range = tile.range_of(tiles, r);
    range = {max(range.first, 0), min(range.last, tile.entries)};
    const bool is_long = needs_warp(range, shift);
    if (!is_long) spread(r, range, sharer, 1 << shift);
    for_each_wanted(is_long && sharer == 0, range, [&](int owner, TileRange long_row) {
      spread(__shfl_sync(all_lanes, r, owner), long_row, threadIdx.x % warp_size, warp_size);
    });
  }
  __syncthreads();
  const V alpha = product.epilogue.alpha.get();
#pragma unroll
  for (int b = 0; b < csr_batch<V>; ++b) {
    if (!own.has(b) || b * threads + static_cast<int>(threadIdx.x) < tile.first_own) continue;
    const V term = scaled(alpha, masked_product(conjugate_if(conjugates, own.values[b]), x_of_entry.of_thread(b)));
    auto* parts = reinterpret_cast<Real<V>*>(&product.epilogue.z(own.columns[b], tile.vector));
    atomicAdd(parts, real_part(term));
    if (is_complex<V>) atomicAdd(parts + 1, imag_part(term));
  }
}

bool is_large(const Queue& queue, const CsrLayout& layout, Index vectors) {
  return (layout.rows + layout.nnz) * vectors >
         CsrTuning::most_positions_in_one_launch * queue.device.multiProcessorCount;
}

// A small matrix gets short tiles, so that all multiprocessors have some. The room that is left is their overlap.
template <class V>
CsrTiles cut_into_tiles(const Queue& queue, const CsrLayout& layout, Index vectors) {
  constexpr Index capacity = csr_batch<V> * threads;
  const Index length = layout.rows + layout.nnz;
  const Index wanted = length * vectors / (CsrTuning::tiles_per_multiprocessor * queue.device.multiProcessorCount);
  const Index positions = smaller(larger(wanted, +CsrLayout::small_tile), capacity);
  CsrTiles tiles{layout.row_map.narrow(),
                 layout.columns.narrow(),
                 layout.row_map.wide ? 1 : 0,
                 layout.columns.wide,
                 static_cast<int>(layout.rows),
                 static_cast<int>(length),
                 static_cast<int>(divide_up(length, positions)),
                 static_cast<int>(positions),
                 static_cast<int>(capacity - positions),
                 static_cast<int>(vectors),
                 positions == CsrLayout::small_tile ? layout.tile_starts : nullptr};
  if (!is_large(queue, layout, vectors)) return tiles;
  auto* starts = queue.scratch.get<CsrLayout::TileStart>(tiles.count + 1);
  launch(queue, find_tile_starts, divide_up((tiles.count + 1) * CsrTuning::searching_threads, threads), threads, 0,
         tiles, starts);
  tiles.starts = starts;
  return tiles;
}

}  // namespace

template <class Values, class V, class Epilogue>
void multiply_vector(const Queue& queue, const CsrLayout& layout, const Values& values,
                     const Product<V, Epilogue>& operands) {
  const Index vectors = operands.vectors();
  const CsrTiles tiles = cut_into_tiles<V>(queue, layout, vectors);
  const bool in_one_launch = !is_large(queue, layout, vectors);
  const Index split_count = layout.longest_row >= 0 && layout.longest_row <= tiles.overlap ? 0 : tiles.count;
  const Splits splits{queue.scratch.get<SplitRow>(in_one_launch ? 0 : split_count), split_count, 2 * split_count};
  Product<V, Epilogue> product = operands;
  product.reserve(queue.scratch, tiles.count, splits);
  auto kernel = csr_product<false, typename Values::Value, V, Epilogue>;
  if constexpr (is_axpby<Epilogue>) {
    if (is_plain(product)) kernel = csr_product<true, typename Values::Value, V, Epilogue>;
  }
  launch(queue, kernel, tiles.count * vectors, threads, 0, tiles, values.data, product, splits.rows,
         in_one_launch ? queue.scratch.counters(split_count * vectors) : nullptr);
  if (!in_one_launch) finish_split_rows(queue, splits, product);
  finish_total(queue, splits, product);
}

template <class Value, class V>
void add_transposed(const Queue& queue, const CsrLayout& layout, const Value* values, const Product<V>& product,
                    bool conjugates) {
  const CsrTiles tiles = cut_into_tiles<V>(queue, layout, product.vectors());
  launch(queue, transposed_csr_product<Value, V>, tiles.count * product.vectors(), threads, 0, tiles, values, product,
         conjugates);
}

LAMINA_COMPILE_FORMAT(CsrLayout, ValueArray, 0, 1)

#define LAMINA_TRANSPOSED(Layout, Values, V) \
  template void add_transposed(const Queue&, const Layout&, const Values::Value*, const Product<V>&, bool);
LAMINA_PRODUCT_TYPES(LAMINA_TRANSPOSED, , CsrLayout, ValueArray, 0, )

}  // namespace Lamina::Impl::Cuda
