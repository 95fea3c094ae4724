// Gram-Schmidt for one vector. Kernels decide whether to reorthogonalise, so the host queues the same steps either way
// and never synchronises. With several ranks it must synchronise anyway, and so skips a second pass that is not needed.
#pragma once

#include "kernels/multivector/impl/Lamina_ReductionSteps.hpp"

namespace Lamina::Impl {

// The device memory in which one pass leaves its results for the next.
template <class R>
struct PassSums {
  GramSchmidtState<R> state;
  Squares<R> squares;
};

template <class Exec, class T>
class GramSchmidtPasses {
  using R = Real<T>;
  using Wide = typename Squares<R>::Wide;
  using Kernels = TallSkinnyKernels<Exec, T>;

 public:
  // The basis is the columns of V and then those of `more`. `buffer` must hold two numbers for each of these columns.
  GramSchmidtPasses(const Exec& exec, Scratch& scratch, const Basis<T>& basis, const Strided<const T>& more, T* buffer)
      : exec_(exec),
        scratch_(scratch),
        basis_(basis),
        blocks_{basis.V, more},
        buffer_(buffer),
        sums_(scratch.get<PassSums<R>>(1)) {
    if (basis.V.cols == 0) std::swap(blocks_[0], blocks_[1]);
  }

  // Returns the device address of the result. If `length` is not null, w is also normalised, and its length is stored.
  const Remainder<R>* apply(const Strided<T>& w, const Strided<T>& h, R* length, const OrthogonalizeOptions& options) {
    const Index k = h.rows;
    const double tolerance = options.tolerance.value_or(8 * std::sqrt(k + 1.0) * machine_epsilon<R>);
    GramSchmidtState<R>* state = &sums_->state;
    ReorthogonalizationRule<T> rule{state,
                                    false,
                                    length != nullptr,
                                    options.refinement,
                                    static_cast<R>(1 - options.eta * options.eta),
                                    static_cast<R>(tolerance),
                                    std::numeric_limits<R>::min(),
                                    h,
                                    length};
    T* const first = buffer_;
    T* const second = buffer_ + k;
    Coefficient<T> last_alpha;
    if (options.method == GramSchmidt::classical) {
      const ProjectionPass<T> whole{{blocks_[0], w.as_const(), {}}, w, nullptr, rule};
      const bool is_plain = blocks_[1].cols == 0 && basis_.B == nullptr && basis_.ranks == nullptr;
      if (is_plain && try_tuned(exec_, scratch_, AllProjectionPasses<T>{whole})) return &state->remainder;
      classical_pass(w, nullptr, first, rule);
      if (rule.is_only_pass) {
        update(w, {T{}, &state->last_alpha}, first, {T{}, &state->last_beta});
        return &state->remainder;
      }
      rule.is_second_pass = true;
      classical_pass(w, first, second, rule);
      last_alpha.parts = &state->last_alpha;
    } else {
      modified_pass(w, {convert<T>(-1)}, first, rule);
      rule.is_second_pass = true;
      modified_pass(w, {T{}, &state->second_weight}, second, rule);
    }
    const bool subtracts = last_alpha.parts != nullptr && options.refinement != Refinement::never;
    if (subtracts || rule.normalizes) update(w, last_alpha, second, {T{}, &state->last_beta});
    return &state->remainder;
  }

 private:
  const R* second_pass_flag(const ReorthogonalizationRule<T>& rule) const {
    return rule.is_second_pass ? &sums_->state.second_weight : nullptr;
  }

  // w = beta w + alpha (basis) coefficients.
  void update(const Strided<T>& w, const Coefficient<T>& alpha, const T* coefficients, const Coefficient<T>& beta) {
    const auto list = [&](Index first, Index count) {
      return Strided<const T>::contiguous(coefficients + first, count);
    };
    Kernels::combine(exec_, scratch_, {alpha, blocks_[0], list(0, blocks_[0].cols), beta, w});
    if (blocks_[1].cols == 0) return;
    Kernels::combine(exec_, scratch_, {alpha, blocks_[1], list(blocks_[0].cols, blocks_[1].cols), {convert<T>(1)}, w});
  }

  // One pass of classical Gram-Schmidt. With several ranks, it sets rule.is_only_pass if no second pass is needed.
  void classical_pass(const Strided<T>& w, const T* subtract, T* coefficients, ReorthogonalizationRule<T>& rule) {
    const bool is_tuned = project_local_rows(w, subtract, coefficients, rule);
    if (basis_.ranks != nullptr) {
      const Wide* totals = add_over_ranks({Strided<T>::contiguous(coefficients, rule.h.rows), {}, &sums_->squares, 1});
      rule.is_only_pass = !rule.is_second_pass && rule.refinement != Refinement::always &&
                          projected_fraction(totals, rule.h.rows) <= smaller<Wide>(0.5, rule.most_projected);
    } else if (is_tuned) {
      return;  // the tuned kernel has already applied the rule
    }
    apply_rule(exec_, rule, coefficients, &sums_->squares);
  }

  const Wide* add_over_ranks(const LocalSums<T>& local) {
    return RankSums<Exec, T>::add_up("orthogonalize", exec_, scratch_, basis_.ranks, local);
  }

  // Returns |h|^2 / |w|^2 from the sums of a pass over all ranks, or 1 if the length of w is not finite.
  static Wide projected_fraction(const Wide* totals, Index k) {
    const Wide* bins = totals + k * MoveSums<T>::parts;
    const R norm = Squares<R>{{bins[0], bins[1], bins[2]}}.root();
    if (!is_finite(norm)) return 1;
    Wide share = 0;
    for (const Wide* part = totals; part != bins && norm != 0; ++part) share += squared_magnitude(*part / norm);
    return share;
  }

  // Runs a ProjectionPass on this rank's rows. Returns true if a tuned kernel did it, in one read of the basis.
  // Otherwise separate kernels compute the sums, and the caller must apply the rule.
  bool project_local_rows(const Strided<T>& w, const T* subtract, T* coefficients,
                          const ReorthogonalizationRule<T>& rule) {
    const bool is_one_block = blocks_[1].cols == 0;
    ProjectionPass<T> pass{
        {blocks_[0], w.as_const(), Strided<T>::contiguous(coefficients, blocks_[0].cols), second_pass_flag(rule)},
        w,
        subtract,
        rule,
        basis_.ranks == nullptr ? nullptr : &sums_->squares};
    if (is_one_block && basis_.B == nullptr && try_tuned(exec_, scratch_, pass)) return true;
    if (subtract != nullptr) update(w, {convert<T>(-1)}, subtract, {convert<T>(1)});
    pass.subtract = nullptr;
    Scratch frame = scratch_.nested();
    pass.W = basis_.weighted(exec_, frame, w.as_const());
    if (is_one_block && try_tuned(exec_, scratch_, pass)) return true;
    Kernels::gram(exec_, scratch_, pass);
    Kernels::gram(
        exec_, scratch_,
        {blocks_[1], pass.W, Strided<T>::contiguous(coefficients + blocks_[0].cols, blocks_[1].cols), pass.wanted});
    Kernels::squares(exec_, scratch_, w.as_const(), pass.W, &sums_->squares);
    return false;
  }

  // One pass of modified Gram-Schmidt. It uses V only, and not the further columns of the basis.
  void modified_pass(const Strided<T>& w, const Coefficient<T>& weight, T* coefficients,
                     const ReorthogonalizationRule<T>& rule) {
    Scratch frame = scratch_.nested();
    const auto first_weighted = basis_.weighted(exec_, frame, w.as_const());
    Kernels::squares(exec_, scratch_, w.as_const(), first_weighted, &sums_->squares);
    add_over_ranks({{}, {}, &sums_->squares, 1});
    const bool is_skipped =
        rule.is_second_pass && (rule.refinement == Refinement::never ||
                                (basis_.ranks != nullptr && read_back(exec_, second_pass_flag(rule)) == 0));
    const Index count = is_skipped ? 0 : basis_.V.cols;
    for (Index j = 0; j < count; ++j) {
      Scratch column_frame = frame.nested();
      const auto weighted = j == 0 ? first_weighted : basis_.weighted(exec_, column_frame, w.as_const());
      const auto coefficient = Strided<T>::contiguous(coefficients + j, 1);
      Kernels::gram(exec_, scratch_, {basis_.V.columns(j, 1), weighted, coefficient, second_pass_flag(rule)});
      add_over_ranks(LocalSums<T>{coefficient});
      Kernels::combine(exec_, scratch_, {weight, basis_.V.columns(j, 1), coefficient.as_const(), {convert<T>(1)}, w});
    }
    apply_rule(exec_, rule, coefficients, &sums_->squares);
  }

  const Exec& exec_;
  const Scratch& scratch_;
  Basis<T> basis_;
  Strided<const T> blocks_[2];
  T* buffer_;
  PassSums<R>* sums_;
};

inline void check_options(const char* operation, const OrthogonalizeOptions& options) {
  if (options.method != GramSchmidt::classical && options.method != GramSchmidt::modified) {
    fail(operation, "method is ", static_cast<int>(options.method), ", which is no Lamina::GramSchmidt");
  }
  if (options.refinement != Refinement::if_needed && options.refinement != Refinement::always &&
      options.refinement != Refinement::never) {
    fail(operation, "refinement is ", static_cast<int>(options.refinement), ", which is no Lamina::Refinement");
  }
  if (!(options.eta > 0 && options.eta < 1)) fail(operation, "eta is ", options.eta, ", but must lie between 0 and 1");
  if (options.tolerance && !(*options.tolerance >= 0 && *options.tolerance < 1)) {
    fail(operation, "tolerance is ", *options.tolerance, ", but must be at least 0 and less than 1");
  }
}

template <class Exec, class T>
struct GramSchmidtSteps {
  using R = Real<T>;

  static Remainder<R> orthogonalize(const Exec& exec, const Basis<T>& basis, const Strided<T>& w,
                                    const StagedOperand<T>& h, const OrthogonalizeOptions& options);
  static void orthogonalize_and_normalize(const Exec& exec, const Basis<T>& basis, const Strided<T>& w,
                                          const StagedOperand<T>& h, const StagedOperand<R>& length,
                                          const OrthogonalizeOptions& options);

 private:
  static Checks checked(const char* operation, const Basis<T>& basis, const Strided<T>& w, const StagedOperand<T>& h,
                        const OrthogonalizeOptions& options) {
    check_options(operation, options);
    Checks checks = basis.template checks<Exec>(operation);
    checks.input("V", basis.V).output("w", w).shape(basis.V.rows, 1, "as long as the columns of V");
    return checks.output("h", h).shape(basis.V.cols, 1, "one for each column of V");
  }

  static const Remainder<R>* run(const Exec& exec, Scratch& scratch, const Basis<T>& basis, const Strided<T>& w,
                                 const StagedOperand<T>& h, R* length, const OrthogonalizeOptions& options) {
    const auto place = device_buffer_for(scratch, h);
    GramSchmidtPasses<Exec, T> passes(exec, scratch, basis, {}, scratch.get<T>(2 * h.rows));
    const Remainder<R>* remainder = passes.apply(w, place, length, options);
    stage_out(exec, scratch, place, h);
    return remainder;
  }
};

template <class Exec, class T>
Remainder<Real<T>> GramSchmidtSteps<Exec, T>::orthogonalize(const Exec& exec, const Basis<T>& basis,
                                                            const Strided<T>& w, const StagedOperand<T>& h,
                                                            const OrthogonalizeOptions& options) {
  checked("orthogonalize", basis, w, h, options);
  Scratch scratch = scratch_of(exec);
  return read_back(exec, run(exec, scratch, basis, w, h, nullptr, options));
}

template <class Exec, class T>
void GramSchmidtSteps<Exec, T>::orthogonalize_and_normalize(const Exec& exec, const Basis<T>& basis,
                                                            const Strided<T>& w, const StagedOperand<T>& h,
                                                            const StagedOperand<R>& length,
                                                            const OrthogonalizeOptions& options) {
  checked("orthogonalize_and_normalize", basis, w, h, options).output("length", length);
  Scratch scratch = scratch_of(exec);
  const auto place = device_buffer_for(scratch, length);
  run(exec, scratch, basis, w, h, place.data, options);
  stage_out(exec, scratch, place, length);
}

LAMINA_INSTANTIATE(extern template struct GramSchmidtSteps);

}  // namespace Lamina::Impl
