// Chooses a layout for a matrix, and builds it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "formats/dia/Lamina_DiaMatrix.hpp"
#include "formats/packed/impl/Lamina_PackedBuilder.hpp"
#include "formats/sell/impl/Lamina_SellBuilder.hpp"
#include "kernels/optimize/impl/Lamina_Model.hpp"
#include "kernels/optimize/impl/Lamina_Storage.hpp"
#include "kernels/spmv/impl/Lamina_Multiply.hpp"

namespace Lamina::Impl {

template <class Exec, class Scalar>
class Chooser {
 public:
  using Choice = AnyMatrix<Scalar>;

  Chooser(const Exec& exec, const Source<Scalar>& source, const Options& options)
      : exec_(exec),
        source_(source),
        pattern_(source.pattern),
        options_(options),
        inputs_{pattern_.csr,
                pattern_.longest_row,
                static_cast<Index>(options.float_storage ? sizeof(Single<Scalar>) : sizeof(Scalar)),
                static_cast<Index>(exec.concurrency()),
                gpu_schedule<Exec>(),
                options.symmetry != Symmetry::general,
                takes_simd_kernel<Exec>(options.portable),
                sizeof(Scalar)} {
#ifdef KOKKOS_ENABLE_CUDA
    if constexpr (std::is_same_v<Exec, Kokkos::Cuda> && is_compiled_scalar<Scalar>) {
      if (options.portable || tests_want_portable()) return;
      const cudaDeviceProp& device = Cuda::planned_device(exec.cuda_device_prop());
      inputs_.cuda_multiprocessors = device.multiProcessorCount;
      inputs_.cuda_shared_bytes = static_cast<Index>(device.sharedMemPerBlockOptin);
    }
#endif
  }

  // DIA is taken without planning the packed layout if that could be no better than this factor.
  static constexpr double dia_margin = 1.03;
  // A DIA matrix with more slots than this for each entry is not worth timing.
  static constexpr double most_timed_fill = 2;

  // The format that the options name, or else the one that the model chooses.
  Choice without_timing() const {
#define LAMINA_CASE(X, name, Layout, ...) \
  if (options_.format == Format::name) return with_values(build(Layout()), "it was asked for");
    LAMINA_FORMATS(LAMINA_CASE, )
#undef LAMINA_CASE
    return modelled();
  }

  Choice modelled() const {
    const Shape& shape = inputs_.shape;
    std::optional<DiagonalSet> diagonals;
    if (worth_finding_diagonals(inputs_)) diagonals = find_diagonals(exec_, pattern_);
    const double dia = diagonals ? dia_cost(inputs_, *diagonals) : dia_cost(inputs_, inputs_.longest_row);
    const std::string dia_words = text(diagonals ? "" : "at least ", diagonals ? diagonals->count : inputs_.longest_row,
                                       " diagonals cost ", per_entry(dia, shape), " bytes per entry");
    const auto take_dia = [&](const std::string& against) {
      return with_values(build_dia(exec_, pattern_, *diagonals), dia_words + against);
    };
    if (diagonals && dia <= dia_margin * least_packed_cost(inputs_))
      return take_dia(", which no indices can improve on");
    if (!fits_packed(shape)) {
      if (diagonals && dia <= most_packed_cost(inputs_)) return take_dia(", less than 64-bit indices would");
      return with_values(build_sell(exec_, pattern_, options_.sell),
                         dia_words + ", and the matrix is too large to pack");
    }
    if (is_bound_by_launch(inputs_) && !options_.float_storage) {
      if (diagonals && dia <= csr_cost(inputs_)) return take_dia(", less than CSR");
      if (options_.compress_values) {
        Choice coded = packed(tunings().front(), dia_words + ", and its values repeat");
        if (visit_stored(coded.stored, [](const auto& A) { return decltype(A.values)::is_table; })) return coded;
      }
      return with_values(build(CsrLayout()), "so small a product takes as long as a launch in any format");
    }
    PackedTuning tuning = tunings().front();
    auto plan = plan_packed(exec_, pattern_, tuning);
    tuning.sorted_copy = sorted_copy_for(inputs_, plan.layout);
    const double cost = packed_cost(inputs_, plan.layout);
    const std::string against = "; packed slices cost " + per_entry(cost, shape);
    if (!diagonals || dia > cost) return with_values(finished(std::move(plan), tuning), dia_words + against);
    plan = {};
    return take_dia(against);
  }

  // Times the layouts that suit the matrix, and holds at most two of them at a time.
  Choice measured() const {
    Arena vectors = pattern_.arrays.sibling();
    const Shape& shape = inputs_.shape;
    auto* x = vectors.allocate<Scalar>("Lamina::optimize::x", shape.cols);
    const auto y = Strided<Scalar>::contiguous(vectors.allocate<Scalar>("Lamina::optimize::y", shape.rows), shape.rows);
    fill_zero(exec_, x, shape.cols);
    const auto product = plain_product(Strided<const Scalar>::contiguous(x, shape.cols), y);

    std::optional<Choice> best;
    double best_seconds = 0;
    std::string times;
    const auto consider = [&](const std::string& name, Choice candidate) {
      const double seconds = time(candidate, product);
      times += text(times.empty() ? "" : ", ", name, " ", static_cast<Index>(seconds * 1e9), " ns");
      if (best && seconds >= best_seconds) return;
      best = std::move(candidate);
      best_seconds = seconds;
    };
    const auto allows = [&](Format format) {
      return options_.format == Format::automatic || options_.format == format;
    };
    if (allows(Format::dia) && dia_fill(shape, inputs_.longest_row) <= most_timed_fill) {
      const DiagonalSet diagonals = find_diagonals(exec_, pattern_);
      if (dia_fill(shape, diagonals.count) <= most_timed_fill)
        consider("dia", with_values(build_dia(exec_, pattern_, diagonals), ""));
    }
    if (allows(Format::packed) && fits_packed(shape)) {
      for (PackedTuning tuning : tunings()) {
        auto plan = plan_packed(exec_, pattern_, tuning);
        if (options_.format == Format::automatic) tuning.sorted_copy = sorted_copy_for(inputs_, plan.layout);
        consider(text("packed (window ", tuning.window, ", width ", tuning.width,
                      tuning.expansion == Expansion::all ? ", expanded)" : ")"),
                 with_values(finished(std::move(plan), tuning), ""));
      }
    }
    if (options_.format == Format::automatic && !options_.float_storage) {
      consider("csr", with_values(build(CsrLayout()), ""));
      consider("sell", with_values(build(SellLayout()), ""));
    }
    if (!best) return without_timing();
    best->stored.reason = "it was the fastest of " + times;
    return *best;
  }

  Choice packed(const PackedTuning& tuning, const std::string& reason) const {
    return with_values(finished(plan_packed(exec_, pattern_, tuning), tuning), reason);
  }

 private:
  std::vector<PackedTuning> tunings() const {
    CostInputs inputs = inputs_;
    inputs.has_distant_clusters = could_be_large_mesh(inputs) && most_rows_have_long_gaps(exec_, pattern_.csr);
    return packed_tunings(inputs);
  }

  // There is one of these for each layout. The argument only selects the overload.
  auto build(const CsrLayout& /*kind*/) const { return build_csr(exec_, pattern_); }
  auto build(const SellLayout& /*kind*/) const { return build_sell(exec_, pattern_, options_.sell); }
  auto build(const DiaLayout& /*kind*/) const {
    return build_dia_within("optimize", exec_, pattern_, options_.max_fill);
  }
  auto build(const PackedLayout& /*kind*/) const {
    const Shape& shape = inputs_.shape;
    if (!fits_packed(shape)) {
      fail("optimize", "Format::packed cannot index a ", shape.rows, " x ", shape.cols, " matrix with ", shape.nnz,
           " entries");
    }
    const PackedTuning tuning = tunings().front();
    return finished(plan_packed(exec_, pattern_, tuning), tuning);
  }

  BuiltLayout<PackedLayout> finished(BuiltLayout<PackedLayout> plan, const PackedTuning& tuning) const {
    finish_packed(exec_, pattern_, tuning, plan);
    return plan;
  }

  template <class Layout>
  Choice with_values(BuiltLayout<Layout> built, const std::string& reason) const {
    const Choice in_array = store_in_array(exec_, std::move(built), source_, options_, reason);
    return options_.compress_values ? compressed(exec_, in_array) : in_array;
  }

  // The median of a few batches, each long enough to hide the fence.
  double time(const Choice& candidate, const Product<Scalar>& product) const {
    const Index repeats = smaller<Index>(50, 1 + inputs_.threads * 400 / (inputs_.shape.nnz + 1));
    std::array<double, 5> seconds{};
    for (double& batch : seconds) {
      const Kokkos::Timer timer;
      for (Index repeat = 0; repeat < repeats; ++repeat) {
        Scratch scratch = scratch_of(exec_);
        visit_stored(candidate.stored, [&](const auto& A) { multiply(exec_, Op::none, A, product, scratch); });
      }
      Impl::fence(exec_);
      batch = timer.seconds() / static_cast<double>(repeats);
    }
    std::sort(seconds.begin(), seconds.end());
    return seconds[seconds.size() / 2];
  }

  const Exec& exec_;
  const Source<Scalar>& source_;
  const Pattern& pattern_;
  const Options& options_;
  CostInputs inputs_;
};

// The options, and any claim of symmetry in them, have been checked.
template <class Exec, class Scalar>
AnyMatrix<Scalar> choose_checked_format(const Exec& exec, const Source<Scalar>& source, const Options& options) {
  const Chooser<Exec, Scalar> chooser(exec, source, options);
  return options.measure ? chooser.measured() : chooser.without_timing();
}

template <class Exec, class Scalar>
AnyMatrix<Scalar> choose_format(const Exec& exec, const Source<Scalar>& source, const Options& options) {
  check_options(options);
  if (options.symmetry != Symmetry::general) {
    check_symmetry("optimize", exec, source.pattern.csr, source.pattern.map, source.values, options.symmetry);
  }
  return choose_checked_format(exec, source, options);
}

#define LAMINA_CHOOSE_FORMAT(Scalar) \
  template AnyMatrix<Scalar> choose_checked_format(const DefaultExec&, const Source<Scalar>&, const Options&);
LAMINA_FOR_SCALAR_TYPES(extern LAMINA_CHOOSE_FORMAT)

}  // namespace Lamina::Impl
