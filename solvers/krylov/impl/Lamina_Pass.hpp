// A pass reads and writes several vectors of a Krylov method in one sweep over their rows, and adds up what the method
// needs next. Portable, SIMD and CUDA kernels all run the same definition. No Kokkos header is included. A pass has:
//
//   Scalar, State                   the type of the vectors, and of the scalars of one right-hand side
//   label                           for Kokkos Tools
//   sum_count                       the real numbers that it adds up over the rows
//   is_wanted(state)                if not, the vectors of that right-hand side are not touched, and the sums are zero;
//                                   it gets a copy of the state, in which it may leave numbers for `row`
//   row(state, at, diagonal)        does one row, which is element `at` of each vector, and returns its terms
//
// After a pass with sums, one thread gives the totals to the state's take_sums, which updates the scalars.
// `row` loads all that it needs before it stores, so that a GPU has those loads in flight together.
#pragma once

#include "core/impl/Lamina_Indices.hpp"
#include "solvers/krylov/impl/Lamina_Progress.hpp"

namespace Lamina::Impl {

// A diagonal preconditioner, which the passes apply on the way. A constant one has only `period` elements, which stay
// in the cache. Beside any other preconditioner it is all ones.
template <class T>
struct DiagonalFactors {
  static constexpr Index period = 256;

  const T* elements = nullptr;
  Index mask = period - 1;  // all ones if it varies

  LAMINA_INLINE const T* from(Index row) const { return elements + (row & mask); }
};

template <class R, int Count>
struct PassTerms {
  using Number = R;

  R of[Count == 0 ? 1 : Count];

  template <class Other>
  LAMINA_INLINE PassTerms& operator+=(const Other& other) {
    for (int i = 0; i < Count; ++i) of[i] += other.of[i];
    return *this;
  }
};

template <class T, class StateType, int SumCount>
struct PassOf {
  using Scalar = T;
  using State = StateType;
  using Wide = std::common_type_t<Real<T>, double>;
  using Totals = PassTerms<Wide, SumCount>;
  static constexpr int sum_count = SumCount;
};

// The real part of conj(a) b.
template <class T>
LAMINA_INLINE Real<T> real_dot(const T& a, const T& b) {
  return real_part(conjugate(a) * b);
}

// A pass over all the right-hand sides, as a task for try_tuned. Their vectors lie `pitch` apart.
template <class Pass>
struct PassTask {
  using Totals = typename Pass::Totals;

  Pass pass;
  typename Pass::State* states;
  DiagonalFactors<typename Pass::Scalar> diagonal;
  Index rows;
  Index columns;
  Index pitch;
  Totals* rank_totals = nullptr;  // over several ranks the totals go here, and the pass is concluded later

  LAMINA_INLINE void deliver(Index column, const Totals& totals) const {
    if (rank_totals != nullptr) {
      rank_totals[column] = totals;
    } else {
      states[column].take_sums(totals.of);
    }
  }
};

}  // namespace Lamina::Impl
