#pragma once

#include <cstdint>

namespace Lamina {

/// How the tuned CUDA kernels divide a SellMatrix among threads. Other back ends ignore the choice.
enum class SellKernel {
  automatic,        ///< chosen from the number of rows and the mean and largest slice width
  thread_per_row,   ///< one thread for each row; suits many short rows of similar length
  threads_per_row,  ///< several threads for each row; suits few rows; see SellOptions::threads_per_row
  warp_per_slice,   ///< one warp for each slice (two for 64 rows); suits narrow slices
  block_per_slice,  ///< one thread block for each slice; suits wide slices; see SellOptions::warps_per_slice
  chunks            ///< slices are cut into equal chunks; suits uneven slices; see SellOptions::chunk_size
};

/// Options of a SellMatrix. A member left at zero is chosen from the sparsity pattern, and a value that is not allowed
/// makes the conversion throw Error. `kernel` and the four tuning values after it matter only on CUDA.
struct SellOptions {
  int slice_height = 0;                       ///< the rows in a slice: 1, 2, 4, 8, 16, 32 or 64
  std::int64_t sorting_window = 0;            ///< this many rows are sorted by length at a time; 1 sorts nothing
  SellKernel kernel = SellKernel::automatic;  ///< if automatic, setting one kernel's tuning values selects it
  int threads_per_row = 0;                    ///< 2, 4, 8, 16 or 32; at most 16 are used in slices of 64 rows
  int warps_per_slice = 0;                    ///< for SellKernel::block_per_slice: 2, 4, 8, 16 or 32
  int chunk_size = 0;                         ///< the stored values for each warp: a multiple of 64, up to 2^20
  int chunks_per_block = 0;                   ///< the chunks for each thread block: 1 to 32
  bool portable = false;                      ///< take the portable kernel even where there is a tuned one
};

}  // namespace Lamina
