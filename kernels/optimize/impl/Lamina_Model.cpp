#include "kernels/optimize/impl/Lamina_Model.hpp"

#include <iomanip>

#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/Lamina_Messages.hpp"
#include "formats/impl/Lamina_HostShares.hpp"
#include "formats/sell/impl/Lamina_SellTuning.hpp"

namespace Lamina::Impl {
namespace {

using Gpu = GpuTuning::PackedLayout;
using Cpu = CpuTuning::PackedLayout;

constexpr Index slice_bytes = sizeof(PackedSlice) + PackedSlice::index_unit;

double bytes(Index count, Index size) { return static_cast<double>(count) * static_cast<double>(size); }

// In the cache, a SIMD product is bound by its instructions and not by its bytes.
bool in_cpu_cache(const CostInputs& inputs) {
  return inputs.has_simd_kernel && stays_in_cache(inputs.shape.nnz * inputs.value_bytes, inputs.threads);
}

std::vector<PackedTuning> cpu_tunings(const CostInputs& inputs) {
  const bool alone = share_count(inputs.threads, inputs.shape.rows, inputs.shape.nnz) == 1;
  Index window = alone ? Cpu::most_window : Cpu::least_window;
  while (window < Cpu::most_window && 2 * window * Cpu::windows_per_thread * inputs.threads <= inputs.shape.rows)
    window *= 2;
  // Even rows pad little in any window, and the least keeps x in the L1 cache while the values pass through it.
  const bool has_even_rows = inputs.longest_row <= 3 * inputs.shape.nnz / larger<Index>(2 * inputs.shape.rows, 1);
  if (has_even_rows && inputs.has_simd_kernel && !in_cpu_cache(inputs)) window = Cpu::least_window;
  // In the cache, instructions count and bytes do not.
  Expansion expansion = in_cpu_cache(inputs) ? Expansion::all : Expansion::uncompressed;
  if (!inputs.has_simd_kernel) expansion = Expansion::none;
  return {{window, Cpu::width, Cpu::part_width, expansion},
          {4 * window, Cpu::width, Cpu::part_width, expansion},
          {window, Cpu::width, Cpu::part_width, expansion == Expansion::all ? Expansion::none : Expansion::all}};
}

bool has_float_storage(Format format) {
#define LAMINA_OR(X, name, Layout, Values, floats, ...) || (format == Format::name && (floats))
  return format == Format::automatic LAMINA_FORMATS(LAMINA_OR, );
#undef LAMINA_OR
}

}  // namespace

void check_options(const Options& options) {
  if (name_of(options.format) == nullptr) {
    fail("optimize", "Options::format is ", static_cast<int>(options.format), ", which is no Format");
  }
  if (name_of(options.symmetry) == nullptr || options.symmetry == Symmetry::skew_symmetric) {
    fail("optimize", "Options::symmetry must be general, symmetric or hermitian");
  }
  if (options.float_storage && !has_float_storage(options.format)) {
    fail("optimize", "Options::float_storage needs Format::dia or Format::packed, not ", name_of(options.format));
  }
  if (!(options.max_fill >= 1)) fail("optimize", "Options::max_fill is ", options.max_fill, ", but must be at least 1");
  check_options("optimize", options.sell);
}

std::vector<PackedTuning> packed_tunings(const CostInputs& inputs) {
  if (!inputs.on_gpu) return cpu_tunings(inputs);
  // A matrix too small to fill the GPU is bound by its longest chain of loads, so it gets more and shorter lanes.
  const auto width =
      static_cast<int>(smaller(larger(inputs.shape.nnz / inputs.threads, Gpu::least_width), Gpu::most_width));
  const int part_width = larger(width, Gpu::least_part_width);
  // Complex doubles need the registers of a large block, and the cache of a large window, twice over. The portable
  // kernel has no large blocks.
  const bool large = inputs.shape.rows >= Gpu::rows_per_thread_for_large_window * inputs.threads &&
                     inputs.value_bytes <= 8 && inputs.cuda_multiprocessors > 0;
  const Index window = inputs.has_distant_clusters ? Gpu::mesh_window : large ? Gpu::large_window : Gpu::window;
  std::vector<PackedTuning> tunings{{window, width, part_width},
                                    {large ? Gpu::window : Gpu::large_window, width, part_width},
                                    {window, 2 * width, 2 * part_width}};
  for (PackedTuning& tuning : tunings) {
    tuning.least_saving_of_pages = Gpu::least_saving_of_pages * static_cast<double>(inputs.value_bytes);
    tuning.orders_windows = inputs.shape.cols * inputs.scalar_bytes > Gpu::x_bytes_in_cache;
  }
  return tunings;
}

bool could_be_large_mesh(const CostInputs& inputs) {
  const Shape& shape = inputs.shape;
  return inputs.on_gpu && shape.cols > UINT16_MAX && shape.nnz > GpuTuning::CsrProduct::most_small_positions &&
         inputs.longest_row <= Gpu::most_mesh_row_over_mean * (shape.nnz / shape.rows);
}

SortedCopyTuning sorted_copy_for(const CostInputs& inputs, const PackedLayout& layout) {
  using Sorted = GpuTuning::SortedProduct;
  if (!inputs.on_gpu || layout.nnz < Sorted::least_entries || !layout.is_scattered()) return {};
  const bool is_tuned = inputs.cuda_multiprocessors > 0;
  // A team also needs room for the starts of its rounds, and for a sum over its threads.
  const Index shared_bytes =
      is_tuned ? smaller(Sorted::shared_bytes, inputs.cuda_shared_bytes - 4096) : Sorted::portable_shared_bytes;
  const SortedCopyTuning tuning{
      is_tuned ? inputs.cuda_multiprocessors : divide_up(inputs.threads, Sorted::threads_per_portable_team),
      smaller(shared_bytes / inputs.scalar_bytes, Index{1} << SortedCopy::accumulator_bits),
      is_tuned ? Sorted::round_entries : Sorted::portable_round_entries};
  // The teams of one multiprocessor share its L1 cache.
  const Index together = is_tuned ? 1 : Sorted::portable_teams_together;
  const double sectors = bytes(layout.cols, inputs.scalar_bytes) / 32;
  const bool shares_loads =
      bytes(tuning.entries_per_block(layout), together) >= Sorted::least_reads_of_sector * sectors;
  return shares_loads ? tuning : SortedCopyTuning{};
}

bool is_bound_by_launch(const CostInputs& inputs) {
  return inputs.cuda_multiprocessors > 0 &&
         inputs.shape.rows + inputs.shape.nnz <= GpuTuning::CsrProduct::most_small_positions;
}

double csr_cost(const CostInputs& inputs) {
  return bytes(inputs.shape.nnz, inputs.value_bytes + 4) + bytes(inputs.shape.rows, 4);
}

double dia_cost(const CostInputs& inputs, Index diagonals) {
  const Index kept = inputs.half_storage ? diagonals - diagonals / 2 : diagonals;
  // A GPU gives each row one thread. With few rows and many diagonals it mostly waits, and takes as long as it would
  // for enough rows to fill it.
  const bool starves = inputs.on_gpu && diagonals > GpuTuning::DiaProduct::most_batch;
  return bytes(starves ? larger(inputs.shape.rows, inputs.threads / 4) : inputs.shape.rows, kept * inputs.value_bytes);
}

double dia_cost(const CostInputs& inputs, const DiagonalSet& diagonals) {
  const double whole = dia_cost(inputs, diagonals.count);
  if (inputs.on_gpu) return whole;
  // A CPU never reads what lies outside the matrix. It still takes memory, so it counts for at least half.
  Index inside = 0;
  for (Index word = 0; word < diagonals.words; ++word) {
    for (std::uint32_t rest = diagonals.bits[word]; rest != 0; rest &= rest - 1) {
      const Index offset = diagonals.lowest + 32 * word + __builtin_ctz(rest);
      inside += smaller(inputs.shape.rows, inputs.shape.cols - offset) - larger<Index>(0, -offset);
    }
  }
  return whole * larger(0.5, static_cast<double>(inside) / larger(1.0, bytes(diagonals.count, inputs.shape.rows)));
}

double packed_cost(const CostInputs& inputs, const PackedLayout& layout) {
  if (in_cpu_cache(inputs))
    return bytes(layout.slots(), inputs.value_bytes + Cpu::gather_bytes) + bytes(layout.rows, Cpu::gather_bytes);
  return bytes(layout.slots(), inputs.value_bytes) + static_cast<double>(layout.index_bytes_read());
}

double least_packed_cost(const CostInputs& inputs) {
  return bytes(inputs.shape.nnz, inputs.value_bytes) +
         bytes(divide_up(inputs.shape.rows, lanes_per_slice), slice_bytes);
}

double most_packed_cost(const CostInputs& inputs) {
  // Sorted rows seldom pad by more than a quarter. An entry has at most 4 bytes of index, and a row 2 for its place.
  return 1.25 * (least_packed_cost(inputs) + bytes(inputs.shape.nnz, 4)) + bytes(inputs.shape.rows, 2);
}

bool worth_finding_diagonals(const CostInputs& inputs) {
  // There are at least as many as the longest row has entries. The search takes a bit for each possible one.
  return dia_cost(inputs, inputs.longest_row) <= most_packed_cost(inputs) &&
         inputs.shape.cols / 32 <= inputs.shape.nnz + inputs.shape.rows;
}

const char* name_of(Format format) {
#define LAMINA_NAME(X, name, ...) \
  if (format == Format::name) return #name;
  LAMINA_FORMATS(LAMINA_NAME, )
#undef LAMINA_NAME
  return format == Format::automatic ? "automatic" : nullptr;
}

std::string per_entry(double bytes, const Shape& shape) {
  return text(std::fixed, std::setprecision(2), bytes / static_cast<double>(larger<Index>(shape.nnz, 1)));
}

}  // namespace Lamina::Impl
