#include "formats/sell/impl/Lamina_SellTuning.hpp"

#include <vector>

#include "core/impl/Lamina_Messages.hpp"

namespace Lamina::Impl {
namespace {

constexpr int usual_height = 32;           // a warp reads a step of a slice in one piece
constexpr Index long_rows = 256;           // from this mean length on, lanes along a row gather x better
constexpr double tolerated_fill = 1.06;    // about what a row permutation costs in bytes and locality
constexpr Index busy_threads = 1 << 17;    // fewer leave a large GPU waiting on latency
constexpr Index least_steps = 2;           // for a thread, below which sharing a row only adds a reduction
constexpr Index uneven_steps = 64;         // a thread with more steps than this ...
constexpr Index uneven_ratio = 8;          // ... and this many times the mean holds up the whole product
constexpr Index usual_chunk = 1024;        // long enough to hide a warp's start and its reduction
constexpr Index small_chunk = 256;         // for a matrix with too few usual chunks to fill a GPU
constexpr int usual_chunks_per_block = 4;  // small blocks end together more often
constexpr int max_team_shift = 10;         // CUDA's largest block

void check_power_of_two(const char* operation, const char* name, int value, int lowest, int highest) {
  if (value != 0 && (!is_power_of_two(value) || value < lowest || value > highest)) {
    fail(operation, "SellOptions::", name, " is ", value, ", but must be a power of two from ", lowest, " to ",
         highest);
  }
}

// The team that keeps a GPU busy without starving its threads.
int natural_team_shift(const SellLayout& layout) {
  const Index mean_slots = layout.slot_count / larger<Index>(layout.slices, 1);
  int shift = layout.height_shift;
  while (shift < max_team_shift - 2 && (mean_slots >> (shift + 1)) >= least_steps &&
         (shift < 5 || (layout.slices << shift) < busy_threads || (mean_slots >> shift) > uneven_steps)) {
    ++shift;
  }
  return shift;
}

SellKernel natural_kernel(const SellLayout& layout, Index largest_slice, int team_shift) {
  const Index longest_steps = largest_slice >> team_shift;
  const Index mean_steps = (layout.slot_count / larger<Index>(layout.slices, 1)) >> team_shift;
  if (longest_steps > uneven_steps && longest_steps > uneven_ratio * mean_steps) return SellKernel::chunks;
  if (team_shift == layout.height_shift) return SellKernel::thread_per_row;
  if (team_shift == 5) return SellKernel::warp_per_slice;
  return team_shift - layout.height_shift <= 5 ? SellKernel::threads_per_row : SellKernel::block_per_slice;
}

// Tuning values of a single kernel ask for that kernel.
SellKernel requested_kernel(const SellOptions& options) {
  if (options.kernel != SellKernel::automatic) return options.kernel;
  std::vector<SellKernel> tuned;
  if (options.threads_per_row != 0) tuned.push_back(SellKernel::threads_per_row);
  if (options.warps_per_slice != 0) tuned.push_back(SellKernel::block_per_slice);
  if (options.chunk_size != 0 || options.chunks_per_block != 0) tuned.push_back(SellKernel::chunks);
  return tuned.size() == 1 ? tuned.front() : SellKernel::automatic;
}

int team_shift_for(const SellOptions& options, const SellLayout& layout, int natural) {
  const int height = layout.height_shift;
  switch (layout.kernel) {
    case SellKernel::thread_per_row: return height;
    case SellKernel::threads_per_row:
      if (options.threads_per_row != 0) return smaller(height + log2_up(options.threads_per_row), max_team_shift);
      return height + smaller(larger(natural - height, 1), 5);
    case SellKernel::block_per_slice:
      return options.warps_per_slice != 0 ? 5 + log2_up(options.warps_per_slice) : larger(natural, 6);
    default: return larger(height, 5);
  }
}

}  // namespace

void check_options(const char* operation, const SellOptions& options) {
  check_power_of_two(operation, "slice_height", options.slice_height, 1, 64);
  check_power_of_two(operation, "threads_per_row", options.threads_per_row, 2, 32);
  check_power_of_two(operation, "warps_per_slice", options.warps_per_slice, 2, 32);
  if (options.sorting_window < 0) {
    fail(operation, "SellOptions::sorting_window is ", options.sorting_window, ", but cannot be negative");
  }
  if (options.chunk_size < 0 || options.chunk_size % 64 != 0 || options.chunk_size > 1 << 20) {
    fail(operation, "SellOptions::chunk_size is ", options.chunk_size, ", but must be a multiple of 64, up to ",
         1 << 20);
  }
  if (options.chunks_per_block < 0 || options.chunks_per_block > 32) {
    fail(operation, "SellOptions::chunks_per_block is ", options.chunks_per_block, ", but must be from 1 to 32");
  }
  if (name_of(options.kernel) == nullptr) {
    fail(operation, "SellOptions::kernel is ", static_cast<int>(options.kernel), ", which is no SellKernel");
  }
}

SellGeometry choose_sell_geometry(const SellOptions& options, const Shape& shape,
                                  const std::function<Index(SellGeometry)>& count_slots) {
  const Index all_rows = larger<Index>(shape.rows, 1);
  std::vector<int> heights{usual_height, 8, 1};
  if (shape.nnz / all_rows >= long_rows) heights = {1};
  if (options.slice_height != 0) heights = {options.slice_height};
  std::vector<Index> windows{1, 256, 1024, 16384, all_rows};
  if (options.sorting_window != 0) windows = {options.sorting_window};

  // Earlier candidates have the better locality, so a later one must save its keep.
  SellGeometry best{};
  double best_slots = -1;
  for (const int height : heights) {
    for (const Index window : windows) {
      const SellGeometry geometry{height, smaller(window, all_rows)};
      const auto slots = static_cast<double>(count_slots(geometry));
      const double margin = height == best.height ? tolerated_fill : 1.5;
      if (best_slots < 0 || slots * margin < best_slots) {
        best = geometry;
        best_slots = slots;
      }
      if (best_slots <= tolerated_fill * static_cast<double>(shape.nnz)) return best;
      if (window >= all_rows) break;
    }
  }
  return best;
}

void choose_sell_kernel(const SellOptions& options, Index largest_slice, SellLayout& layout) {
  const int natural = natural_team_shift(layout);
  layout.kernel = requested_kernel(options);
  if (layout.kernel == SellKernel::automatic) layout.kernel = natural_kernel(layout, largest_slice, natural);
  layout.team_shift = team_shift_for(options, layout, natural);
  layout.chunk_size = layout.slot_count / usual_chunk * lanes_per_slice < busy_threads ? small_chunk : usual_chunk;
  if (options.chunk_size != 0) layout.chunk_size = options.chunk_size;
  layout.chunks_per_block = options.chunks_per_block != 0 ? options.chunks_per_block : usual_chunks_per_block;
}

const char* name_of(SellKernel kernel) {
  switch (kernel) {
    case SellKernel::automatic: return "automatic";
    case SellKernel::thread_per_row: return "thread_per_row";
    case SellKernel::threads_per_row: return "threads_per_row";
    case SellKernel::warp_per_slice: return "warp_per_slice";
    case SellKernel::block_per_slice: return "block_per_slice";
    case SellKernel::chunks: return "chunks";
  }
  return nullptr;
}

}  // namespace Lamina::Impl
