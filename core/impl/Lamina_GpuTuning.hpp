// The numbers that were tuned for a GPU architecture, apart from the kernels that use them. Each has its reason.
//
// Only Hopper has been measured, so every GPU takes its table. To tune another, derive a table from it, override what
// differs, and choose it in the last line.
#pragma once

#include "core/impl/Lamina_Indices.hpp"

namespace Lamina::Impl {

struct HopperTuning {
  // The shape of the packed layout.
  struct PackedLayout {
    static constexpr Index window = 1024;        // pads little, and keeps the rows of a small block of threads close
    static constexpr Index large_window = 4096;  // pads less, but needs large blocks of threads
    static constexpr Index rows_per_thread_for_large_window = 8;  // large blocks need several rounds to end together
    static constexpr Index most_width = 32;                       // longer lanes leave a product's end to a few warps
    static constexpr Index least_width = 6;                       // two batches of loads
    static constexpr int least_part_width = 12;  // splitting a row costs about as much as this many steps
  };

  // The choices that SellOptions leaves open.
  struct SellLayout {
    static constexpr int height = 32;               // a warp reads one step of a slice in one piece
    static constexpr Index long_rows = 256;         // from this mean length on, lanes along a row gather x better
    static constexpr double tolerated_fill = 1.06;  // about what sorting the rows costs in bytes and locality
    static constexpr Index busy_threads = 1 << 17;  // fewer leave the GPU waiting on latency
    static constexpr Index least_steps = 2;         // with fewer for each thread, sharing a row only adds a reduction
    static constexpr Index uneven_steps = 64;       // a thread that has more steps than this,
    static constexpr Index uneven_ratio = 8;        // and this many times the mean, holds up the whole product
    static constexpr Index chunk = 1024;            // long enough to hide a warp's start and its reduction
    static constexpr Index small_chunk = 256;       // for a matrix with too few usual chunks to fill the GPU
    static constexpr int chunks_per_block = 4;      // small blocks end together more often
  };

  // A batch is the number of steps whose loads a thread has in flight together.
  struct DiaProduct {
    static constexpr int threads = 256;
    static constexpr int batch_bytes = 64;     // of x; as many as leave the multiprocessor nearly full
    static constexpr int most_batch = 8;       // so more diagonals make a thread wait for memory again
    static constexpr unsigned half_batch = 2;  // in half storage, where each step has twice the loads
  };

  struct SellProduct {
    static constexpr int least_threads = 128;  // a small block ends together
    static constexpr int batch = 2;            // fits 32 registers; full occupancy beats longer batches
  };

  struct PackedProduct {
    // Rows that are sorted in a large window lie far apart, and only a large block finds their x in its L1 cache.
    // Otherwise small blocks are better, as they end together.
    static constexpr int large_block = 1024;
    static constexpr unsigned slices_in_large_block = 64;
    static constexpr int small_block = 256;

    // Occupancy hides more latency than long batches do, unless nearly every gather misses the L1 cache. Each batch
    // is the longest that the registers hold.
    static constexpr int registers = 32;
    static constexpr int many_registers = 64;  // for scattered columns, and for complex doubles
    static constexpr int batch = 2;
    static constexpr int store_only_batch = 3;
    static constexpr int scattered_batch = 6;
    static constexpr int complex_double_batch = 4;

    // Finishing long rows in the same kernel saves a launch, but its memory fences empty the L1 cache.
    static constexpr Index most_slices_in_one_launch = 16384;
  };

  struct MultiVectorProduct {
    static constexpr int threads = 256;
    static constexpr Index least_reads_to_copy_x = 3;  // of each element; with fewer, a row-major copy does not pay
  };

  // The kernels that add up what a product's blocks of threads have left.
  struct ProductEnd {
    static constexpr int split_row_threads = 128;  // a warp for each row
    static constexpr int total_threads = 1024;     // a single block, so as large as it can be
    static constexpr int batch = 8;
  };

  // Dense arithmetic on the blocks of a block tridiagonal matrix.
  struct Blocks {
    static constexpr int panel_columns = 256;  // past this, the products within a panel are better left to cuBLAS
  };
};

using GpuTuning = HopperTuning;

}  // namespace Lamina::Impl
