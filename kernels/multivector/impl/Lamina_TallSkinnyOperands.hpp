// Describes the products of tall and skinny matrices for the kernels that run them. No Kokkos header is included.
#pragma once

#include "core/impl/Lamina_Coefficient.hpp"
#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/Lamina_Squares.hpp"
#include "core/impl/Lamina_Strided.hpp"
#include "kernels/multivector/Lamina_VectorOptions.hpp"

namespace Lamina::Impl {

// H = V^H W.
template <class T>
struct Gram {
  Strided<const T> V;
  Strided<const T> W;
  Strided<T> H;
  const Real<T>* wanted = nullptr;  // if it points to zero, a kernel may skip the work and leave H undefined
  bool needs_short_sums = false;    // asks for less rounding error, even at some cost in speed

  LAMINA_INLINE bool is_wanted() const { return wanted == nullptr || *wanted != 0; }
};

// The coefficients of a Combination or an axpby, as values. An operand whose coefficient is zero is never read.
template <class T>
struct Weights {
  T alpha;
  T beta;

  LAMINA_INLINE bool reads_input() const { return !is_zero(alpha); }
  LAMINA_INLINE bool reads_output() const { return !is_zero(beta); }
  LAMINA_INLINE bool change_nothing() const { return !reads_input() && is_zero(beta - convert<T>(1)); }

  LAMINA_INLINE T result(const T& input, const T& output) const {
    if (!reads_output()) return reads_input() ? scaled(alpha, input) : T{};
    return reads_input() ? scaled(alpha, input) + scaled(beta, output) : scaled(beta, output);
  }
};

// W = beta W + alpha V Q. W may be the first columns of V, if beta is zero.
template <class T>
struct Combination {
  Coefficient<T> alpha;
  Strided<const T> V;
  Strided<const T> Q;
  Coefficient<T> beta;
  Strided<T> W;
  bool conjugates = false;  // whether the elements of Q are conjugated

  bool is_in_place() const { return V.data == W.data; }

  LAMINA_INLINE Weights<T> weights() const { return {alpha.get(), beta.get()}; }
  LAMINA_INLINE T factor(Index row, Index col) const { return conjugate_if(conjugates, Q(row, col)); }
};

template <class... Operands>
bool simd_supports(const Operands&... operands) {
  return (operands.has_contiguous_columns() && ...);
}

// Adds up partial results that lie side by side, each with `cols` columns.
template <class T>
struct SumOfParts {
  Strided<const T> parts;
  Index cols;

  LAMINA_INLINE T operator()(Index i, Index j) const {
    T sum{};
    for (; j < parts.cols; j += cols) sum += parts(i, j);
    return sum;
  }
};

// What Gram-Schmidt has decided so far. It lies in device memory, so that the host need not synchronise to decide.
template <class R>
struct GramSchmidtState {
  R first_length;
  R second_weight;  // -1 to subtract the second projection, or 0
  R last_alpha;     // the last step is w = last_beta w + last_alpha V (second coefficients)
  R last_beta;
  Remainder<R> remainder;
};

// Decides from the sums of a Gram-Schmidt pass whether to reorthogonalise, and whether w depends on the basis.
template <class T>
struct ReorthogonalizationRule {
  using R = Real<T>;

  GramSchmidtState<R>* state = nullptr;  // null for plain dot products, with nothing to decide
  bool is_second_pass = false;
  bool normalizes = false;
  Refinement refinement = Refinement::always;
  R most_projected = 0;  // 1 - eta^2; a larger |h|^2 / |w|^2 means cancellation
  R tolerance = 0;
  R least_length = 0;  // the smallest length that can be inverted
  Strided<T> h;
  R* length = nullptr;
  bool is_only_pass = false;  // tells apply_rule that no second pass follows

  LAMINA_INLINE bool uses_coefficients() const { return !is_second_pass || state->second_weight != 0; }

  // Stores or adds one coefficient in h, and returns its square as a fraction of |w|^2 before the pass.
  LAMINA_INLINE R record_coefficient(Index column, const T& coefficient, R norm) const {
    h(column) = is_second_pass ? h(column) + coefficient : coefficient;
    return norm == 0 ? 0 : squared_magnitude(coefficient / norm);
  }

  LAMINA_INLINE void decide(R projected, R norm) const {
    const bool cancelled = projected > most_projected;
    if (!is_second_pass) {
      const bool refines = refinement == Refinement::always || (refinement == Refinement::if_needed && cancelled);
      state->first_length = norm;
      // With the integers -1 and 0, oneAPI 2025's compiler for SYCL devices would store +1.
      state->second_weight = refines ? R(-1) : R(0);
      return;
    }
    // The new length follows from Pythagoras' theorem, which saves a reduction and is accurate unless w is dependent.
    const R remaining = projected > 1 ? 0 : norm * square_root(1 - projected);
    const bool dependent = is_finite(state->first_length) &&
                           (cancelled || remaining <= tolerance * state->first_length || remaining < least_length);
    const R factor = !normalizes ? 1 : dependent ? 0 : 1 / remaining;
    state->last_beta = factor;
    state->last_alpha = state->second_weight == 0 ? 0 : -factor;
    state->remainder = {remaining, dependent};
    if (length != nullptr) *length = dependent ? 0 : remaining;
  }

  // Used when the first pass cancels so little that its sums also give the new length. The last step then subtracts.
  LAMINA_INLINE void decide_after_only_pass(R projected, R norm) const {
    ReorthogonalizationRule both = *this;
    both.refinement = Refinement::always;
    both.most_projected = 1;
    both.decide(projected, norm);
    both.is_second_pass = true;
    both.decide(projected, norm);
  }
};

// One pass of classical Gram-Schmidt, in one read of V. First w -= V subtract, if `subtract` is set. Then H = V^H W,
// where W is w, or B w for an inner product. Last, if the rule has a state, w's length is found and the rule applied.
template <class T>
struct ProjectionPass : Gram<T> {
  Strided<T> w = {};
  const T* subtract = nullptr;
  ReorthogonalizationRule<T> rule = {};
  Squares<Real<T>>* local_squares = nullptr;  // if set, receives |w|^2 for a sum over ranks; no rule is applied
};

// Asks for all passes of classical Gram-Schmidt in one kernel. The later passes follow from the first.
template <class T>
struct AllProjectionPasses {
  ProjectionPass<T> first;
};

}  // namespace Lamina::Impl
