#include "formats/sell/impl/Lamina_SellTuning.hpp"

#include <vector>

#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/Lamina_Messages.hpp"

namespace Lamina::Impl {
namespace {

using SliceTuning = GpuTuning::SellLayout;

constexpr int max_team_shift = 10;  // CUDA's largest block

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
  while (shift < max_team_shift - 2 && (mean_slots >> (shift + 1)) >= SliceTuning::least_steps &&
         (shift < 5 || (layout.slices << shift) < SliceTuning::busy_threads ||
          (mean_slots >> shift) > SliceTuning::uneven_steps)) {
    ++shift;
  }
  return shift;
}

SellKernel natural_kernel(const SellLayout& layout, Index largest_slice, int team_shift) {
  const Index longest_steps = largest_slice >> team_shift;
  const Index mean_steps = (layout.slot_count / larger<Index>(layout.slices, 1)) >> team_shift;
  if (longest_steps > SliceTuning::uneven_steps && longest_steps > SliceTuning::uneven_ratio * mean_steps)
    return SellKernel::chunks;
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

SellGeometry choose_sell_geometry(const SellOptions& options, const Shape& shape, int warp_width,
                                  const std::function<Index(SellGeometry)>& count_slots) {
  const Index all_rows = larger<Index>(shape.rows, 1);
  // At the first height, a warp reads one step of a slice in one piece.
  std::vector<int> heights{warp_width, 8, 1};
  if (shape.nnz / all_rows >= SliceTuning::long_rows) heights = {1};
  if (options.slice_height != 0) heights = {options.slice_height};
  std::vector<Index> windows{1, 256, 1024, 16384, all_rows};
  if (options.sorting_window != 0) windows = {options.sorting_window};

  // Earlier candidates have the better locality, so a later one is taken only if it has clearly fewer slots.
  SellGeometry best{};
  double best_slots = -1;
  for (const int height : heights) {
    for (const Index window : windows) {
      const SellGeometry geometry{height, smaller(window, all_rows)};
      const auto slots = static_cast<double>(count_slots(geometry));
      const double margin = height == best.height ? SliceTuning::tolerated_fill : SliceTuning::least_gain;
      if (best_slots < 0 || slots * margin < best_slots) {
        best = geometry;
        best_slots = slots;
      }
      if (best_slots <= SliceTuning::tolerated_fill * static_cast<double>(shape.nnz)) return best;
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
  layout.chunk_size = layout.slot_count / SliceTuning::chunk * lanes_per_slice < SliceTuning::busy_threads
                          ? SliceTuning::small_chunk
                          : SliceTuning::chunk;
  if (options.chunk_size != 0) layout.chunk_size = options.chunk_size;
  layout.chunks_per_block = options.chunks_per_block != 0 ? options.chunks_per_block : SliceTuning::chunks_per_block;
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
