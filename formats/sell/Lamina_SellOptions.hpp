#pragma once

#include <cstdint>

namespace Lamina {

/// How the tuned CUDA kernels divide a SellMatrix among threads. Other back ends ignore the choice.
enum class SellKernel {
  automatic,        ///< chosen from the number of rows and the mean and largest slice width
  thread_per_row,   ///< many short, even rows
  threads_per_row,  ///< few rows; see SellOptions::threads_per_row
  warp_per_slice,   ///< narrow slices (a slice of 64 rows gets two warps)
  block_per_slice,  ///< wide slices; see SellOptions::warps_per_slice
  chunks            ///< uneven slices; see SellOptions::chunk_size and chunks_per_block
};

/// Options of a SellMatrix. Zero means that Lamina chooses, from the pattern alone. The slices and their sorting
/// count on every back end; `kernel` and its four tuning values, on CUDA only.
struct SellOptions {
  int slice_height = 0;                       ///< 1, 2, 4, 8, 16, 32 or 64 rows
  std::int64_t sorting_window = 0;            ///< rows are sorted by length in such windows; 1 sorts nothing
  SellKernel kernel = SellKernel::automatic;  ///< if automatic, tuning values of a single kernel ask for it
  int threads_per_row = 0;                    ///< 2, 4, 8, 16 or 32 (at most 16 are used in slices of 64 rows)
  int warps_per_slice = 0;                    ///< 2, 4, 8, 16 or 32
  int chunk_size = 0;                         ///< stored values to a warp: a multiple of 64, up to 2^20
  int chunks_per_block = 0;                   ///< 1 to 32
  bool portable = false;                      ///< take the portable kernel even where there is a tuned one
};

}  // namespace Lamina
