// What a Krylov method works with: its operators, its vectors, and the steps that all methods share.
//
// A method solves A x = r from x = 0, for several right-hand sides in step. Vector 0 is x, and vector 1 is r. It has:
//
//   State             its scalars for one right-hand side, derived from KrylovState
//   start(), step()   queue its work, and never synchronise on one rank
//   most_steps()      after which it must be restarted
//   repeats           whether every second step queues the same work
//   finish(states)    completes x, given the final states in host memory
#pragma once

#include "kernels/spmv/impl/Lamina_ProductTotals.hpp"
#include "solvers/impl/Lamina_Callbacks.hpp"
#include "solvers/impl/Lamina_VectorSpace.hpp"
#include "solvers/krylov/impl/Lamina_RunPass.hpp"
#include "solvers/krylov/impl/Lamina_StepGraph.hpp"

namespace Lamina::Impl {

// The base of the methods that keep a fixed number of vectors.
struct ShortRecurrence {
  static constexpr bool repeats = true;

  static Index most_steps() { return INT64_MAX; }
  static void finish(const void* /*final_states*/) {}
};

// What a solver keeps from one solve to the next.
template <class Exec, class T>
struct KrylovMemory {
  static constexpr Index state_bytes = 512;  // enough for any method

  Arena arrays;
  Strided<T> vectors;
  T* numbers = nullptr;  // for small matrices
  Index number_count = 0;
  void* states = nullptr;
  void* host_states = nullptr;

  StepGraph<Exec> graph;
  Index graph_columns = 0;

  // A step with this many right-hand sides has found all its scratch. Until then one may fail on some ranks only.
  Index warm_columns = 0;

  // Throws on all ranks or on none. That takes a reduction before each message, which later steps are spared.
  template <class Work>
  void while_cold(const Ranks* ranks, Index columns, const Work& work) const {
    ranks != nullptr&& columns > warm_columns ? ranks->all_or_none("solve", work) : work();
  }

  // Each vector of a method has a column for each right-hand side.
  Strided<T> vector(Index number, Index columns) const { return vectors.columns(number * columns, columns); }

  bool holds(Index vector_count, Index numbers_needed) const {
    return vectors.cols >= vector_count && number_count >= numbers_needed;
  }

  void reserve(const VectorSpace<Exec, T>& space, Index vector_count, Index numbers_needed) {
    if (holds(vector_count, numbers_needed)) return;
    vector_count = larger(vector_count, vectors.cols);
    numbers_needed = larger(numbers_needed, number_count);
    *this = {};
    Arena own = arena_in<typename Exec::memory_space>(space.exec), pinned = arena_in<PinnedFor<Exec>>(space.exec);
    numbers = own.allocate<T>("Lamina::solve::numbers", numbers_needed);
    states = own.allocate<char>("Lamina::solve::states", most_columns * state_bytes);
    host_states = pinned.allocate<char>("Lamina::solve::states", most_columns * state_bytes);
    vectors = space.allocate(own, "Lamina::solve::vectors", vector_count);
    number_count = numbers_needed;
    arrays = own;
    arrays.share(pinned);
  }
};

template <class T>
struct ScaledByDiagonal {
  DiagonalFactors<T> diagonal;
  Strided<const T> from;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const { return *diagonal.from(i) * from(i, j); }
};

template <class Exec, class T>
struct Krylov {
  VectorSpace<Exec, T> space;
  const AnyOperator<T>& A;
  const AnyOperator<T>* M;  // null if the diagonal is the preconditioner
  DiagonalFactors<T> diagonal;
  KrylovMemory<Exec, T>& memory;
  Callbacks& callbacks;
  Index restart;
  Index columns;
  Progress* progress;  // of each column, when the host last looked

  Strided<T> vector(Index number) const { return memory.vector(number, columns); }

  template <class State>
  State* states() const {
    static_assert(sizeof(State) <= KrylovMemory<Exec, T>::state_bytes);
    return static_cast<State*>(memory.states);
  }

  template <class Pass>
  void pass(const Pass& work) const {
    run_pass(
        space.exec, space.ranks,
        PassTask<Pass>{work, states<typename Pass::State>(), diagonal, space.rows, columns, memory.vectors.col_stride});
  }

  void multiply(const Strided<T>& x, const Strided<T>& y) const { apply(A, x, y); }

  // y = M x, except for a diagonal preconditioner, which the passes apply.
  void precondition(const Strided<T>& x, const Strided<T>& y) const {
    if (M == nullptr) return;
    // Its messages may pass through another duplicate of the communicator, which must learn of a failure too.
    const Ranks* const own = M->info.calls_user_code || M->info.ranks() == space.ranks ? nullptr : M->info.ranks();
    memory.while_cold(own, columns, [&] { apply(*M, x, y); });
  }

  void scale_by_diagonal(const Strided<T>& x, const Strided<T>& y) const {
    assign("Lamina::jacobi", space.exec, y, ScaledByDiagonal<T>{diagonal, x.as_const()});
  }

  // y = A x, and w^H y into the `dot` of each state. One vector gets both in one pass.
  template <class State>
  void multiply_and_dot(const Strided<T>& x, const Strided<T>& y, const Strided<T>& w) const {
    T* const dot = &states<State>()->dot;
    if (columns > 1 || A.info.calls_user_code) {
      multiply(x, y);
      return ReductionSteps<Exec, T>::column_dots(space.exec, {w.as_const(), nullptr, space.ranks}, y.as_const(),
                                                  {{dot, columns, 1, Index{sizeof(State)} / Index{sizeof(T)}, 0}});
    }
    const Scratch scratch = scratch_of(space.exec);
    Product<T> product = plain_product(x.as_const(), y);
    product.epilogue.w = w.as_const();
    product.total = dot;
    apply_operator(space.exec, Op::none, A, product, scratch);
    add_total_over_ranks("solve", space.exec, scratch, space.ranks, dot);
  }

 private:
  // A function takes one vector at a time anyway, so it is spared those that have stopped.
  void apply(const AnyOperator<T>& op, const Strided<T>& x, const Strided<T>& y) const {
    if (!op.info.calls_user_code) return space.multiply(op, x, y);
    for (Index c = 0; c < columns; ++c) {
      if (progress[c].running) callbacks.call([&] { space.multiply(op, x.columns(c, 1), y.columns(c, 1)); });
    }
  }
};

}  // namespace Lamina::Impl
