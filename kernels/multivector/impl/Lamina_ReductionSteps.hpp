// Implements Lamina_Reductions.hpp on raw pointers and strides, so that one instantiation serves all View types.
#pragma once

#include "kernels/multivector/impl/Lamina_VectorArguments.hpp"

namespace Lamina::Impl {

// A real eigensolver stores a complex vector in two columns. Returns the other column of j's pair, or j if it has none.
template <class R>
KOKKOS_FUNCTION Index partner_of(const Strided<const R>& imag, Index j) {
  if (imag.rows == 0) return j;
  Index start = j;  // of a run of pairs
  while (start > 0 && imag(start - 1) != 0) --start;
  if ((j - start) % 2 == 1) return j - 1;
  return imag(j) != 0 ? j + 1 : j;
}

// The length of a finite column can overflow its type, but never after it is scaled by this factor.
inline constexpr double length_shrink = 0x1p-40;

// Gives the length of each column of V in column 0, and that length times length_shrink in column 1.
template <class R>
struct ColumnLength {
  const Squares<R>* squares;
  Index cols;
  Strided<const R> imag = {};

  KOKKOS_FUNCTION R operator()(Index j, Index shrinks) const {
    Squares<R> sum = squares[j];
    const Index partner = partner_of(imag, j);
    if (partner != j && partner < cols) sum += squares[partner];
    return sum.root(shrinks == 0 ? 1 : length_shrink);
  }
};

template <class R>
struct TotalLength {
  const Squares<R>* squares;
  Index cols;
  R* result;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Squares<R> sum{};
    for (int bin = 0; bin < Squares<R>::bin_count; ++bin) {
      sum.bins[bin] = team_sum<typename Squares<R>::Wide>(team, cols, [&](Index j) { return squares[j].bins[bin]; });
    }
    if (team.team_rank() == 0) *result = sum.root();
  }
};

template <class T>
struct DividedByLength {
  Strided<const T> V;
  const Real<T>* lengths;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    const T element = V(i, j);
    if (!is_finite(lengths[j])) return Real<T>(length_shrink) * element / lengths[V.cols + j];
    return lengths[j] == 0 ? element : element / lengths[j];
  }
};

template <class Exec, class T>
struct ReductionSteps {
  using R = Real<T>;

  static void dot(const Exec& exec, const Basis<T>& basis, const Strided<const T>& w, const StagedOperand<T>& h);
  static void column_dots(const Exec& exec, const Basis<T>& basis, const Strided<const T>& W,
                          const StagedOperand<T>& d);
  static void column_norms(const Exec& exec, const Basis<T>& basis, const StagedOperand<R>& d);
  static void norm(const Exec& exec, const Basis<T>& basis, Norm kind, const StagedOperand<R>& result);
  static void normalize(const Exec& exec, const Basis<T>& basis, const Strided<T>& V,
                        const StagedOperand<const R>* imag, bool imag_on_host);
};

template <class Exec, class T>
const Squares<Real<T>>* squares_of(const Exec& exec, Scratch& scratch, const Basis<T>& basis) {
  auto* squares = scratch.get<Squares<Real<T>>>(basis.V.cols);
  basis.in_weighted_batches(exec, scratch, basis.V, [&](Index first, const Strided<const T>& weighted) {
    TallSkinnyKernels<Exec, T>::squares(exec, scratch, basis.V.columns(first, weighted.cols), weighted,
                                        squares + first);
  });
  RankSums<Exec, T>::add_up("norm", exec, scratch, basis.ranks, {{}, {}, squares, basis.V.cols});
  return squares;
}

template <class Exec, class T>
void ReductionSteps<Exec, T>::dot(const Exec& exec, const Basis<T>& basis, const Strided<const T>& w,
                                  const StagedOperand<T>& h) {
  Checks checks = basis.template checks<Exec>("dot");
  checks.input("V", basis.V).input("w", w).shape(basis.V.rows, w.cols, "as long as the columns of V");
  checks.output("h", h).shape(basis.V.cols, w.cols, "the columns of V and of w");
  if (h.size() == 0) return;
  Scratch scratch = scratch_of(exec);
  const auto place = device_buffer_for(scratch, h);
  basis.in_weighted_batches(exec, scratch, w, [&](Index first, const Strided<const T>& weighted) {
    TallSkinnyKernels<Exec, T>::gram(exec, scratch, {basis.V, weighted, place.columns(first, weighted.cols)});
  });
  RankSums<Exec, T>::add_up("dot", exec, scratch, basis.ranks, LocalSums<T>{place});
  stage_out(exec, scratch, place, h);
}

template <class Exec, class T>
void ReductionSteps<Exec, T>::column_dots(const Exec& exec, const Basis<T>& basis, const Strided<const T>& W,
                                          const StagedOperand<T>& d) {
  Checks checks = basis.template checks<Exec>("column_dots");
  checks.input("V", basis.V).input("W", W).shape(basis.V.rows, basis.V.cols, "like V");
  checks.output("d", d).shape(W.cols, 1, "one for each column");
  Scratch scratch = scratch_of(exec);
  const auto place = device_buffer_for(scratch, d);
  basis.in_weighted_batches(exec, scratch, W, [&](Index first, const Strided<const T>& weighted) {
    sum_rows("Lamina::column_dots", exec, scratch, W.rows, weighted.cols,
             ColumnDotTerms<T>{{{}, basis.V.columns(first, weighted.cols), weighted},
                               place.block(first, 0, weighted.cols, 1)});
  });
  RankSums<Exec, T>::add_up("column_dots", exec, scratch, basis.ranks, LocalSums<T>{place});
  stage_out(exec, scratch, place, d);
}

template <class Exec, class T>
void ReductionSteps<Exec, T>::column_norms(const Exec& exec, const Basis<T>& basis, const StagedOperand<R>& d) {
  basis.template checks<Exec>("column_norms")
      .input("V", basis.V)
      .output("d", d)
      .shape(basis.V.cols, 1, "one for each column");
  Scratch scratch = scratch_of(exec);
  const auto place = device_buffer_for(scratch, d);
  assign("Lamina::norm::roots", exec, place, ColumnLength<R>{squares_of(exec, scratch, basis), basis.V.cols});
  stage_out(exec, scratch, place, d);
}

// Finds the norm of operands that have been checked, and leaves it in device memory.
template <class Exec, class T>
void find_norm(const Exec& exec, const Scratch& scratch, const Basis<T>& basis, Norm kind, Real<T>* result) {
  using R = Real<T>;
  constexpr R not_a_number = quiet_nan<R>;
  const Strided<const T>& V = basis.V;
  Scratch frame = scratch.nested();
  if (kind == Norm::infinity) {
    sum_rows("Lamina::norm::infinity", exec, scratch, V.rows, 1, LargestRowTerms<T>{{}, V, result, not_a_number});
    if (basis.ranks == nullptr) return;
    const auto largest = static_cast<R>(basis.ranks->maximum("norm", read_back(exec, result)));
    copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, result, &largest, sizeof(R));
    fence(exec);
  } else if (kind == Norm::one) {
    const auto sums = scratch_matrix<R>(frame, V.cols, 1);
    sum_rows("Lamina::norm::one", exec, scratch, V.rows, V.cols, MagnitudeTerms<T>{{}, V, sums.data});
    RankSums<Exec, R>::add_up("norm", exec, scratch, basis.ranks, LocalSums<R>{sums});
    sum_rows("Lamina::norm::one", exec, scratch, V.cols, 1,
             LargestRowTerms<R>{{}, sums.as_const(), result, not_a_number});
  } else {
    for_each_team("Lamina::norm::root", exec, 1, 0, TotalLength<R>{squares_of(exec, frame, basis), V.cols, result});
  }
}

template <class Exec, class T>
void ReductionSteps<Exec, T>::norm(const Exec& exec, const Basis<T>& basis, Norm kind, const StagedOperand<R>& result) {
  if (kind != Norm::one && kind != Norm::two && kind != Norm::frobenius && kind != Norm::infinity) {
    fail("norm", "the kind is ", static_cast<int>(kind), ", which is no Lamina::Norm");
  }
  if (kind == Norm::two && basis.V.cols != 1) {
    fail("norm", "Norm::two is for a single column, but V has ", basis.V.cols,
         "; see Norm::frobenius and column_norms");
  }
  basis.template checks<Exec>("norm").input("V", basis.V).output("result", result);
  Scratch scratch = scratch_of(exec);
  const auto place = device_buffer_for(scratch, result);
  find_norm(exec, scratch, basis, kind, place.data);
  stage_out(exec, scratch, place, result);
}

template <class Exec, class T>
void ReductionSteps<Exec, T>::normalize(const Exec& exec, const Basis<T>& basis, const Strided<T>& V,
                                        const StagedOperand<const R>* imag, bool imag_on_host) {
  Checks checks = basis.template checks<Exec>("normalize");
  checks.output("V", V);
  if (imag != nullptr) checks.input("imag", *imag).shape(V.cols, 1, "one for each column");
  if (imag_on_host && V.cols > 0 && partner_of<R>(*imag, V.cols - 1) == V.cols) {
    fail("normalize", "imag(", V.cols - 1, ") begins a complex pair, but that is the last column of V");
  }
  Scratch scratch = scratch_of(exec);
  const auto parts = imag == nullptr ? Strided<const R>{} : stage_in(exec, scratch, *imag);
  const auto lengths = scratch_matrix<R>(scratch, V.cols, 2);
  assign("Lamina::norm::roots", exec, lengths, ColumnLength<R>{squares_of(exec, scratch, basis), V.cols, parts});
  assign("Lamina::normalize", exec, V, DividedByLength<T>{V.as_const(), lengths.data});
}

LAMINA_INSTANTIATE(extern template struct ReductionSteps);

}  // namespace Lamina::Impl
