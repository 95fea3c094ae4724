// The model behind optimize, and the words of describe(). docs/optimize.md explains it.
#pragma once

#include <string>
#include <vector>

#include "formats/Lamina_Options.hpp"
#include "formats/dia/impl/Lamina_DiagonalSet.hpp"
#include "formats/impl/Lamina_Formats.hpp"

namespace Lamina::Impl {

struct CostInputs {
  Shape shape;
  Index longest_row;
  Index value_bytes;
  Index threads;  // that the execution space runs at once
  bool on_gpu;
  bool half_storage;
  bool has_simd_kernel;
  Index scalar_bytes = sizeof(double);
  Index cuda_multiprocessors = 0;     // zero unless the tuned CUDA kernels will run
  Index cuda_shared_bytes = 0;        // that a block of threads can have
  bool has_distant_clusters = false;  // it could be a large mesh, and most rows have a gap too long for 16 bits
};

void check_options(const Options& options);

// The model's choice comes first; the others are worth timing.
std::vector<PackedTuning> packed_tunings(const CostInputs& inputs);

bool could_be_large_mesh(const CostInputs& inputs);

// For a layout that has been planned; no copy unless it pays.
SortedCopyTuning sorted_copy_for(const CostInputs& inputs, const PackedLayout& layout);

// Whether the GPU multiplies it, in any format, in less time than the host takes to launch a kernel.
bool is_bound_by_launch(const CostInputs& inputs);

// The cost of a product, in bytes read from the matrix; time spent waiting counts as the bytes it could have read.
double csr_cost(const CostInputs& inputs);
double dia_cost(const CostInputs& inputs, Index diagonals);
double dia_cost(const CostInputs& inputs, const DiagonalSet& diagonals);
double packed_cost(const CostInputs& inputs, const PackedLayout& layout);
double least_packed_cost(const CostInputs& inputs);
double most_packed_cost(const CostInputs& inputs);

bool worth_finding_diagonals(const CostInputs& inputs);

const char* name_of(Format format);

// With two decimals, in any locale.
std::string per_entry(double bytes, const Shape& shape);

}  // namespace Lamina::Impl
