// One cycle of flexible GMRES, after Saad. The solve restarts it from the true residual. A step takes one product, and
// one or two sums over the ranks for each right-hand side.
#pragma once

#include "solvers/krylov/impl/Lamina_Krylov.hpp"

namespace Lamina::Impl {

template <class T>
struct GmresState : KrylovState<T> {
  Index size = 0;      // the steps that count
  Real<T> length = 0;  // of the new vector, before it was normalised
};

// The least-squares problems of all right-hand sides, which Givens rotations keep triangular.
template <class T>
struct GmresProblems {
  using R = Real<T>;

  GmresState<T>* states;
  T* numbers;
  Index restart;

  LAMINA_INLINE static Index numbers_for(Index restart) { return (restart + 1) * (restart + 3); }

  // The columns of the Hessenberg matrix, then the right-hand side, the cosines and the sines.
  LAMINA_INLINE T* column(Index problem, Index j) const {
    return numbers + problem * numbers_for(restart) + j * (restart + 1);
  }
  LAMINA_INLINE T* right_side(Index problem) const { return column(problem, restart); }

  // Rotates the new column, and tests for convergence.
  LAMINA_INLINE void add_column(Index problem) const {
    GmresState<T>& s = states[problem];
    if (!s.running) return;
    const Index j = s.size;
    T *const h = column(problem, j), *const g = right_side(problem);
    T *const cosines = column(problem, restart + 1), *const sines = column(problem, restart + 2);
    R largest = 0;
    for (Index i = 0; i < j; ++i) {
      const T upper = conjugate(cosines[i]) * h[i] + sines[i] * h[i + 1];
      h[i + 1] = cosines[i] * h[i + 1] - sines[i] * h[i];
      h[i] = upper;
      largest = larger(largest, magnitude(upper));
    }
    const R pivot = magnitude(Complex<R>{magnitude(h[j]), s.length});
    if (!is_finite(pivot)) return s.stop(Cause::not_finite);
    if (pivot <= 4 * machine_epsilon<R> * largest) return s.stop(Cause::breakdown);
    cosines[j] = h[j] / pivot;
    sines[j] = convert<T>(s.length / pivot);
    h[j] = convert<T>(pivot);
    const T rest = j == 0 ? convert<T>(1) : g[j];
    g[j] = conjugate(cosines[j]) * rest;
    g[j + 1] = -(sines[j] * rest);
    ++s.size;
    s.count_step(static_cast<double>(magnitude(g[j + 1])));
  }

  // Overwrites the right-hand side with the solution.
  LAMINA_INLINE void substitute(Index problem) const {
    T* const y = right_side(problem);
    for (Index j = states[problem].size - 1; j >= 0; --j) {
      const T* const h = column(problem, j);
      y[j] = y[j] / real_part(h[j]);
      for (Index i = 0; i < j; ++i) y[i] = y[i] - h[i] * y[j];
    }
  }
};

template <class T>
struct UpdateGmresProblems {
  GmresProblems<T> problems;
  bool is_last;

  KOKKOS_FUNCTION void operator()(Index problem) const {
    is_last ? problems.substitute(problem) : problems.add_column(problem);
  }
};

template <class Exec, class T>
class Gmres {
 public:
  using State = GmresState<T>;
  static constexpr bool repeats = false;

  // A diagonal preconditioner cannot vary, so its results need not be kept.
  static Index vector_count(bool has_diagonal_preconditioner, Index restart) {
    return restart + 2 + (has_diagonal_preconditioner ? 1 : restart);
  }

  explicit Gmres(const Krylov<Exec, T>& krylov) : k(krylov) {}

  Index most_steps() const { return k.restart; }

  static void start() {}

  void step() {
    const Strided<T> v = k.vector(first_v + j), w = k.vector(first_v + j + 1);
    const Strided<T> z = k.vector(first_z + (k.M == nullptr ? 0 : j));
    k.M == nullptr ? k.scale_by_diagonal(v, z) : k.precondition(v, z);
    k.multiply(z, w);
    // Each restart corrects a loss of orthogonality, so only a strong cancellation is worth a second pass.
    const OrthogonalizeOptions options{GramSchmidt::classical, Refinement::if_needed, 0.1};
    for (Index c = 0; c < k.columns; ++c) {
      if (!k.progress[c].running) continue;
      k.space.extend_basis(basis(first_v, j + 1, c), w.columns(c, 1), problems.column(c, j), &problems.states[c].length,
                           options);
    }
    for_each_index("Lamina::gmres::rotate", k.space.exec, k.columns, UpdateGmresProblems<T>{problems, false});
    ++j;
  }

  // x = Z y
  void finish(const State* final_states) const {
    for_each_index("Lamina::gmres::substitute", k.space.exec, k.columns, UpdateGmresProblems<T>{problems, true});
    const Strided<T> x = k.vector(0);
    for (Index c = 0; c < k.columns; ++c) {
      const Index size = final_states[c].size;
      TallSkinnyKernels<Exec, T>::combine(k.space.exec, scratch_of(k.space.exec),
                                          {{convert<T>(1)},
                                           basis(k.M == nullptr ? first_v : first_z, size, c).as_const(),
                                           Strided<const T>::contiguous(problems.right_side(c), size),
                                           {},
                                           x.columns(c, 1)});
    }
    if (k.M == nullptr) k.scale_by_diagonal(x, x);
  }

 private:
  // The vectors of one right-hand side.
  Strided<T> basis(Index first, Index count, Index column) const {
    const Strided<T> start = k.vector(first).columns(column, 1);
    return {start.data, start.rows, count, 1, start.col_stride * k.columns};
  }

  const Krylov<Exec, T>& k;
  const Index first_v = 1, first_z = k.restart + 2;
  const GmresProblems<T> problems{k.template states<State>(), k.memory.numbers, k.restart};
  Index j = 0;
};

}  // namespace Lamina::Impl
