#include "Subject.hpp"
#include "core/impl/Lamina_InstructionSet.hpp"
#include "formats/impl/Lamina_Formats.hpp"

namespace Testing {
namespace {

using Lamina::Format;
using Lamina::SellKernel;
using Lamina::Impl::Expansion;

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

Variant with_sorted_copy(Lamina::Impl::SortedCopyTuning copy) {
  Variant variant = packed({64, 8, 3, Expansion::none, -1, true, copy});
  variant.name += ", with a sorted copy";
  return variant;
}

// Each of these is tested once. A new format begins here.
std::vector<Variant> on_their_usual_path() {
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

// Each of these is tested with several kernels. list_variants picks some by position, so new ones go at the end.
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

// These differ from the others only on a CPU.
std::vector<Variant> other_simd_kernels() {
  return {{"csr", Kind::csr},
          packed({64, 8, 3, Expansion::all}),
          packed({128, 9, 3, Expansion::uncompressed}),
          sell("low", {8, 32}),
          sell("low", {16, 1})};
}

Variant on_path(Variant variant, const char* name, Path path, Index shares = 0) {
  variant.name += name;
  variant.options.portable = variant.options.sell.portable = path == Path::portable;
  variant.path = path;
  variant.shares = shares;
  return variant;
}

std::vector<Variant> list_variants() {
  take_path(Path::tuned);
  std::vector<Variant> all = on_their_usual_path();
  std::vector<Variant> tuned = with_tuned_kernel();
  for (const Variant& variant : {tuned[2], tuned[3]})
    all.push_back(on_path(variant, ", for wavefronts of 64", Path::wide_warps));
  // A CPU takes these only under a GPU's schedule.
  const Variant for_gpus[] = {with_sorted_copy({3, 70, 16}),
                              optimized("compressed dia", Format::dia, &Lamina::Options::compress_values),
                              optimized("compressed packed", Format::packed, &Lamina::Options::compress_values)};
  for (const Variant& variant : for_gpus) {
    all.push_back(on_path(variant, ", portable", Path::gpu_schedule));
    if (default_space_is_cuda()) all.push_back(variant);
  }
  if (paths().size() == 1) {
    // This GPU has only the portable kernels.
    all.insert(all.end(), tuned.begin(), tuned.end());
    return all;
  }
  if (!default_space_is_host()) {
    for (const Variant& variant : tuned)
      all.insert(all.end(), {variant, on_path(variant, ", portable", Path::portable)});
    for (const Variant& variant : {tuned[0], tuned[2], tuned[6]})
      all.push_back(on_path(variant, ", on a small GPU", Path::small_gpu));
    all.push_back(on_path({"csr", Kind::csr}, ", portable", Path::portable));
    for (const Variant& variant : other_sell_kernels()) all.push_back(variant);
    return all;
  }
  for (const Variant& variant : tuned) all.push_back(on_path(variant, ", scheduled as on a GPU", Path::gpu_schedule));
  for (const Variant& variant : {Variant{"assembled csr", Kind::assembled}, Variant{"optimize", Kind::optimized}})
    all.push_back(on_path(variant, ", scheduled as on a GPU", Path::gpu_schedule));
  for (const Variant& variant : {tuned[0], tuned[2], tuned[4]})
    all.push_back(on_path(variant, ", portable", Path::portable));
  all.push_back(on_path({"csr", Kind::csr}, ", without AVX", Path::baseline));

  for (const Variant& variant : other_simd_kernels()) tuned.push_back(variant);
  for (const Variant& variant : tuned) all.push_back(on_path(variant, ", streamed in 3 shares", Path::tuned, 3));
  if (Lamina::Impl::instruction_set() != Lamina::Impl::InstructionSet::avx512) return all;
  tuned.push_back(optimized("dia in float", Format::dia, &Lamina::Options::float_storage));
  tuned.push_back(optimized("packed in float", Format::packed, &Lamina::Options::float_storage));
  for (const Variant& variant : tuned) all.push_back(on_path(variant, ", AVX2", Path::avx2));
  return all;
}

}  // namespace

bool Variant::has_only_portable_kernel(bool on_host) const {
#define LAMINA_CASE(X, name, Layout, Values, floats, simd, cuda, fused) \
  if (options.format == Format::name) return (on_host ? (simd) : (cuda)) == 0;
  LAMINA_FORMATS(LAMINA_CASE, )
#undef LAMINA_CASE
  return false;
}

const std::vector<Variant>& variants() {
  static const std::vector<Variant> all = list_variants();
  return all;
}

}  // namespace Testing
