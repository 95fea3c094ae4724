// How the CSR kernels share a matrix with no set-up: by the merge path of Merrill and Garland. The path has a position
// for each entry, and after each row one for its end. A block of threads takes a tile of positions, so neither a long
// row nor a run of empty ones holds it up. All positions fit 31 bits.
#pragma once

#include "kernels/spmv/impl/cuda/Lamina_CudaDevice.cuh"

namespace Lamina::Impl::Cuda {

using CsrTuning = GpuTuning::CsrProduct;

// The entries of a thread.
template <class V>
inline constexpr int csr_batch = sizeof(V) > 8 ? CsrTuning::batch / 2 : CsrTuning::batch;

struct CsrTiles {
  // Only the low half of a 64-bit index is read.
  const int* row_map;
  const int* columns;
  int row_map_shift;
  bool has_wide_columns;
  int rows;
  int path_length;

  int count;
  int positions;  // of each tile
  int overlap;    // a tile can load this many entries before its own, so as to finish its first row alone
  int vectors;    // each has blocks of its own, and those of one tile are neighbours
  const CsrLayout::TileStart* starts;  // of each tile and one more, or null if the blocks search for their own

  __device__ int row_begin(int row) const { return row_map[static_cast<unsigned>(row) << row_map_shift]; }
  __device__ int position_of(int tile) const { return tile < count ? tile * positions : path_length; }

  // Groups of Threads lanes search together, and whole warps must call.
  template <int Threads>
  __device__ CsrLayout::TileStart find_start(int tile) const {
    const int position = position_of(tile);
    const unsigned member = threadIdx.x % Threads;
    const unsigned group = (all_lanes >> (warp_size - Threads)) << (threadIdx.x % warp_size - member);
    unsigned first = 0;
    for (unsigned candidates = rows + 1; candidates > 1;) {
      candidates = (candidates + Threads - 1) / Threads;
      const unsigned row = first + (member + 1) * candidates - 1;
      const bool ends_before =
          row < static_cast<unsigned>(rows) && row_begin(row + 1) + static_cast<int>(row) < position;
      first += candidates * __popc(__ballot_sync(all_lanes, ends_before) & group);
    }
    return {static_cast<int>(first), row_begin(first)};
  }
};

// Entries, counted from the first that a tile has loaded.
struct TileRange {
  int first = 0;
  int last = 0;
};

struct CsrTile {
  int number;
  int vector;
  int first_entry;  // that it loads
  int first_own;    // the entries before this one are the overlap
  int entries;
  int first_row;
  int ended_rows;  // the row after these may begin in the tile

  // For the whole block.
  __device__ explicit CsrTile(const CsrTiles& tiles)
      : number(tiles.vectors == 1 ? blockIdx.x : blockIdx.x / tiles.vectors),
        vector(blockIdx.x - number * tiles.vectors) {
    CsrLayout::TileStart start, next;
    if (tiles.starts != nullptr) {
      start = tiles.starts[number];
      next = tiles.starts[number + 1];
    } else {
      __shared__ CsrLayout::TileStart found[2];
      const int warp = threadIdx.x / warp_size;
      if (warp < 2) {
        const CsrLayout::TileStart own = tiles.find_start<warp_size>(number + warp);
        if (threadIdx.x % warp_size == 0) found[warp] = own;
      }
      __syncthreads();
      start = found[0];
      next = found[1];
    }
    first_row = start.row;
    ended_rows = next.row - first_row;
    const int own_entry = tiles.position_of(number) - first_row;
    first_own = own_entry - start.row_begin <= tiles.overlap ? own_entry - start.row_begin : 0;
    first_entry = own_entry - first_own;
    // The arrays of a Kokkos Kernels matrix may have entries that no row has. A tile among those gets a count below 1.
    entries = (next.row == tiles.rows ? next.row_begin : tiles.position_of(number + 1) - next.row) - first_entry;
  }

  // Of the tile's r-th row, which may reach past the tile at either end.
  __device__ TileRange range_of(const CsrTiles& tiles, int r) const {
    if (r > ended_rows || first_row + r == tiles.rows) return {};
    return {tiles.row_begin(first_row + r) - first_entry, tiles.row_begin(first_row + r + 1) - first_entry};
  }

  // 2^shift threads share each row, as far as there are threads for all rows.
  __device__ int sharer_shift() const { return min(5, max(0, __clz(ended_rows) - __clz(CsrTuning::threads - 1))); }
};

// A thread's entries are threadIdx.x, threadIdx.x + threads, ...
template <int Batch, class Value>
struct TileEntries {
  static constexpr int step = CsrTuning::threads;

  int left;  // entry b exists if b * step is less
  unsigned columns[Batch];
  Value values[Batch];

  __device__ TileEntries(const CsrTiles& tiles, const Value* all_values, int first, int count)
      : left(count - static_cast<int>(threadIdx.x)) {
    const unsigned own = first + threadIdx.x;
    if (tiles.has_wide_columns) {
      load_columns(reinterpret_cast<const long long*>(tiles.columns) + own);
    } else {
      load_columns(tiles.columns + own);
    }
#pragma unroll
    for (int b = 0; b < Batch; ++b) values[b] = has(b) ? StreamingLoads::matrix(all_values + own + b * step) : Value{};
  }

  __device__ bool has(int b) const { return b * step < left; }

 private:
  template <class Column>
  __device__ void load_columns(const Column* own) {
#pragma unroll
    for (int b = 0; b < Batch; ++b) columns[b] = has(b) ? __ldcs(reinterpret_cast<const unsigned*>(own + b * step)) : 0;
  }
};

// A number for each entry of a tile. The gaps spread rows of an even length over the banks of shared memory.
template <class V>
struct TileNumbers {
  V numbers[csr_batch<V> * CsrTuning::threads * 17 / 16];

  __device__ V& operator[](int entry) { return numbers[entry + (entry >> 4)]; }
  __device__ V& of_thread(int b) { return (&(*this)[threadIdx.x])[b * CsrTuning::threads * 17 / 16]; }
};

// A row is too long for the threads that share it if each would have more entries than a warp has lanes.
__device__ __forceinline__ bool needs_warp(TileRange range, int sharer_shift) {
  return range.last - range.first > warp_size << sharer_shift && sharer_shift < 5;
}

// The whole warp calls visit(lane, range) for each of its lanes that has `wanted` set.
template <class Visit>
__device__ __forceinline__ void for_each_wanted(bool wanted, TileRange range, const Visit& visit) {
  for (unsigned lanes = __ballot_sync(all_lanes, wanted); lanes != 0; lanes &= lanes - 1) {
    const int lane = __ffs(static_cast<int>(lanes)) - 1;
    visit(lane, TileRange{__shfl_sync(all_lanes, range.first, lane), __shfl_sync(all_lanes, range.last, lane)});
  }
}

}  // namespace Lamina::Impl::Cuda
