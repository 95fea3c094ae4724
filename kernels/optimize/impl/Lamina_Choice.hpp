// Chooses a layout for a matrix, and builds it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "formats/dia/Lamina_DiaMatrix.hpp"
#include "formats/packed/impl/Lamina_PackedBuilder.hpp"
#include "formats/sell/impl/Lamina_SellBuilder.hpp"
#include "kernels/optimize/impl/Lamina_Form.hpp"
#include "kernels/optimize/impl/Lamina_Model.hpp"
#include "kernels/spmv/impl/Lamina_Multiply.hpp"

namespace Lamina::Impl {

template <class Exec, class Scalar>
class Chooser {
 public:
  using Choice = OwnedMatrix<AnyForm<Scalar>>;

  Chooser(const Exec& exec, const Source<Scalar>& source, const Options& options)
      : exec_(exec),
        source_(source),
        pattern_(source.pattern),
        options_(options),
        facts_{pattern_.csr,
               pattern_.longest_row,
               static_cast<Index>(options.float_storage ? sizeof(Single<Scalar>) : sizeof(Scalar)),
               static_cast<Index>(exec.concurrency()),
               gpu_schedule<Exec>(),
               options.symmetry != Symmetry::general,
               !gpu_schedule<Exec>() && !options.portable && Simd::product_kernel() != nullptr} {}

  Choice forced() const {
    const std::string reason = "it was asked for";
    switch (options_.format) {
      case Format::csr: return with_values(build_csr(exec_, pattern_), reason);
      case Format::sell: return with_values(build_sell(exec_, pattern_, options_.sell), reason);
      case Format::dia:
        return with_values(build_dia_within("optimize", exec_, pattern_, options_.max_fill, options_.symmetry), reason);
      default:
        if (!fits_packed(facts_.shape)) {
          fail("optimize", "Format::packed cannot index a ", facts_.shape.rows, " x ", facts_.shape.cols,
               " matrix with ", facts_.shape.nnz, " entries");
        }
        return packed(packed_tunings(facts_).front(), reason);
    }
  }

  Choice modelled() const {
    const Shape& shape = facts_.shape;
    std::optional<DiagonalSet> diagonals;
    if (worth_finding_diagonals(facts_)) diagonals = find_diagonals(exec_, pattern_);
    const double dia = diagonals ? dia_cost(facts_, *diagonals) : dia_cost(facts_, facts_.longest_row);
    const std::string dia_words = text(diagonals ? "" : "at least ", diagonals ? diagonals->count : facts_.longest_row,
                                       " diagonals cost ", per_entry(dia, shape), " bytes per entry");
    const auto take_dia = [&](const std::string& against) {
      return with_values(build_dia(exec_, pattern_, *diagonals, options_.symmetry), dia_words + against);
    };
    if (diagonals && dia <= 1.03 * least_packed_cost(facts_)) return take_dia(", which no indices can improve on");
    if (!fits_packed(shape)) {
      if (diagonals && dia <= most_packed_cost(facts_)) return take_dia(", less than 64-bit indices would");
      return with_values(build_sell(exec_, pattern_, options_.sell),
                         dia_words + ", and the matrix is too large to pack");
    }
    const PackedTuning tuning = packed_tunings(facts_).front();
    auto plan = plan_packed(exec_, pattern_, tuning);
    const double cost = packed_cost(facts_, plan.layout);
    const std::string against = "; packed slices cost " + per_entry(cost, shape);
    if (!diagonals || dia > cost) return finished(std::move(plan), tuning, dia_words + against);
    plan = {};
    return take_dia(against);
  }

  // Holds at most two layouts at a time.
  Choice measured() const {
    Arena vectors = pattern_.arrays.sibling();
    const Shape& shape = facts_.shape;
    auto* x = vectors.allocate<Scalar>("Lamina::optimize::x", shape.cols);
    const auto y = Strided<Scalar>::contiguous(vectors.allocate<Scalar>("Lamina::optimize::y", shape.rows), shape.rows);
    fill_zero(exec_, x, shape.cols);
    const Product<Scalar> product{
        {convert<Scalar>(1)}, {}, Strided<const Scalar>::contiguous(x, shape.cols), y.as_const(), y};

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
    if (allows(Format::dia) && dia_fill(shape, facts_.longest_row) <= 2) {
      const DiagonalSet diagonals = find_diagonals(exec_, pattern_);
      if (dia_fill(shape, diagonals.count) <= 2)
        consider("dia", with_values(build_dia(exec_, pattern_, diagonals, options_.symmetry), ""));
    }
    if (allows(Format::packed) && fits_packed(shape)) {
      for (const PackedTuning& tuning : packed_tunings(facts_)) {
        consider(text("packed (window ", tuning.window, ", width ", tuning.width,
                      tuning.expansion == Expansion::all ? ", expanded)" : ")"),
                 packed(tuning, ""));
      }
    }
    if (options_.format == Format::automatic && !options_.float_storage) {
      consider("sell", with_values(build_sell(exec_, pattern_, options_.sell), ""));
      consider("csr", with_values(build_csr(exec_, pattern_), ""));
    }
    if (!best) return options_.format == Format::automatic ? modelled() : forced();
    best->form.reason = "it was the fastest of " + times;
    return *best;
  }

  Choice packed(const PackedTuning& tuning, const std::string& reason) const {
    return finished(plan_packed(exec_, pattern_, tuning), tuning, reason);
  }

 private:
  Choice finished(BuiltLayout<PackedLayout> plan, const PackedTuning& tuning, const std::string& reason) const {
    finish_packed(exec_, pattern_, tuning, plan);
    return with_values(std::move(plan), reason);
  }

  template <class Layout>
  Choice with_values(BuiltLayout<Layout> built, const std::string& reason) const {
    const bool portable = options_.portable || (std::is_same_v<Layout, SellLayout> && options_.sell.portable);
    const auto keep = [&](auto owned) { return Choice{{owned.form, reason}, owned.arrays, owned.origin}; };
    if constexpr (std::is_same_v<Layout, DiaLayout> || std::is_same_v<Layout, PackedLayout>) {
      if (options_.float_storage) return keep(add_values<Single<Scalar>>(exec_, std::move(built), source_, portable));
    }
    return keep(add_values<Scalar>(exec_, std::move(built), source_, portable));
  }

  // The median of a few batches, each long enough to hide the fence.
  double time(const Choice& candidate, const Product<Scalar>& product) const {
    const Index repeats = smaller<Index>(50, 1 + facts_.threads * 400 / (facts_.shape.nnz + 1));
    std::array<double, 5> seconds{};
    for (double& batch : seconds) {
      const Kokkos::Timer timer;
      for (Index repeat = 0; repeat < repeats; ++repeat) {
        Scratch scratch = scratch_of(exec_);
        visit_form(candidate.form, [&](const auto& A) { multiply(exec_, Op::none, A.as_const(), product, scratch); });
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
  CostInputs facts_;
};

template <class Exec, class Scalar>
OwnedMatrix<AnyForm<Scalar>> choose_form(const Exec& exec, const Source<Scalar>& source, const Options& options) {
  check_options(options);
  if (options.symmetry != Symmetry::general) {
    check_symmetry("optimize", exec, source.pattern.csr, source.pattern.map, source.values, options.symmetry);
  }
  const Chooser<Exec, Scalar> chooser(exec, source, options);
  if (options.measure) return chooser.measured();
  return options.format == Format::automatic ? chooser.modelled() : chooser.forced();
}

#define LAMINA_CHOOSE_FORM(Scalar) \
  template OwnedMatrix<AnyForm<Scalar>> choose_form(const DefaultExec&, const Source<Scalar>&, const Options&);
#define LAMINA_DECLARE(Scalar) extern LAMINA_CHOOSE_FORM(Scalar)
LAMINA_FOR_SCALAR_TYPES(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
