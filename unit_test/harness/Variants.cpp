#include <cstdlib>
#include <filesystem>

#include "Subject.hpp"

namespace Testing {
namespace {

using Lamina::Format;
using Lamina::SellKernel;

Variant sell(const std::string& name, const Lamina::SellOptions& sell_options) {
  Variant variant{"sell " + name + ", height " + std::to_string(sell_options.slice_height), Kind::sell};
  variant.options.sell = sell_options;
  return variant;
}

Variant optimized(const std::string& name, Format format, bool Lamina::Options::*flag = nullptr) {
  Variant variant{"optimize " + name, Kind::optimized};
  variant.options.format = format;
  variant.options.max_fill = 1e9;
  if (flag != nullptr) variant.options.*flag = true;
  return variant;
}

Variant packed(Lamina::Impl::PackedTuning tuning) {
  Variant variant = optimized("packed, width " + std::to_string(tuning.width), Format::packed);
  variant.tuning = tuning;
  return variant;
}

std::vector<Variant> with_one_portable_kernel() {
  return {{"coo", Kind::coo},
          {"csr", Kind::csr},
          {"assembled csr", Kind::assembled},
          {"crs", Kind::crs},
          optimized("csr", Format::csr),
          optimized("measuring", Format::automatic, &Lamina::Options::measure),
          optimized("dia in float", Format::dia, &Lamina::Options::float_storage),
          optimized("packed in float", Format::packed, &Lamina::Options::float_storage),
          optimized("sell", Format::sell),
          optimized("by model", Format::automatic),
          packed({64, 255, 255})};
}

std::vector<Variant> with_tuned_kernel() {
  return {{"dia", Kind::dia},
          packed({32, 1, 1}),
          packed({4096, 6, 16}),
          sell("automatic", {}),
          sell("thread", {64, 100, SellKernel::thread_per_row}),
          sell("warp", {4, 1, SellKernel::warp_per_slice}),
          sell("chunks", {1, 7, SellKernel::chunks, 0, 0, 64, 1})};
}

// These differ from the others only on a GPU.
std::vector<Variant> other_sell_kernels() {
  return {sell("thread", {2, 1, SellKernel::thread_per_row}),
          sell("2 threads", {32, 1, SellKernel::threads_per_row, 2}),
          sell("4 threads", {1, 1, SellKernel::threads_per_row, 4}),
          sell("8 threads", {16, 64, SellKernel::threads_per_row, 8}),
          sell("32 threads", {64, 1, SellKernel::threads_per_row, 32}),
          sell("warp", {64, 1, SellKernel::warp_per_slice}),
          sell("2 warps", {8, 1, SellKernel::block_per_slice, 0, 2}),
          sell("32 warps", {32, 1 << 20, SellKernel::block_per_slice, 0, 32}),
          sell("chunks", {64, 1, SellKernel::chunks, 0, 0, 192, 32}),
          sell("chunks", {16, 50, SellKernel::chunks, 0, 0, 0, 3})};
}

std::vector<Variant> list_variants() {
  std::vector<Variant> all = with_one_portable_kernel();
  for (Variant variant : with_tuned_kernel()) {
    all.push_back(variant);
    if (default_space_is_host()) {
      variant.name += ", scheduled as on a GPU";
      variant.gpu_schedule = true;
    } else {
      variant.name += ", portable";
      variant.options.portable = variant.options.sell.portable = true;
    }
    all.push_back(variant);
  }
  if (default_space_is_host()) {
    all.push_back({"assembled csr, scheduled as on a GPU", Kind::assembled, {}, {}, true});
    all.push_back({"optimize as for a GPU", Kind::optimized, {}, {}, true});
  } else {
    for (const Variant& variant : other_sell_kernels()) all.push_back(variant);
  }
  return all;
}

}  // namespace

const std::vector<Variant>& variants() {
  static const std::vector<Variant> all = list_variants();
  return all;
}

std::string matrices_folder() {
  const char* named = std::getenv("LAMINA_MATRICES");
  const std::string folder = named != nullptr ? named : LAMINA_DEFAULT_MATRICES;
  return std::filesystem::exists(folder + "/reference.tsv") ? folder : "";
}

}  // namespace Testing
