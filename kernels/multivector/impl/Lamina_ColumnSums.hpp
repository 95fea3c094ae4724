// What sum_rows adds up for the dot products of columns, and for each kind of norm.
#pragma once

#include "core/impl/Lamina_RowSums.hpp"
#include "kernels/multivector/impl/simd/Lamina_SimdTallSkinny.hpp"

namespace Lamina::Impl {

template <class T>
struct ElementPair {
  T of_v;
  T of_w;
};

template <class T, class Number, int Count>
struct PairTerms : TermsOf<Number, Count> {
  Strided<const T> V;
  Strided<const T> W;

  KOKKOS_FUNCTION ElementPair<T> load(Index column, Index row) const { return {V(row, column), W(row, column)}; }
};

// d(j) = V(:, j)^H W(:, j).
template <class T>
struct ColumnDotTerms : PairTerms<T, Real<T>, is_complex<T> ? 2 : 1> {
  Strided<T> d;

  KOKKOS_FUNCTION static void add_term(const T& term, Real<T>* sums) {
    sums[0] += real_part(term);
    if constexpr (is_complex<T>) sums[1] += term.im;
  }

  KOKKOS_FUNCTION void add(const ElementPair<T>& pair, Real<T>* sums) const {
    add_term(conjugate(pair.of_v) * pair.of_w, sums);
  }

  bool add_on_host([[maybe_unused]] Index column, [[maybe_unused]] Index first, [[maybe_unused]] Index last,
                   [[maybe_unused]] Real<T>* sums) const {
    if constexpr (is_compiled_scalar<T>) {
      if (tests_want_portable() || !simd_supports(this->V, this->W)) return false;
      T sum{};
      Simd::add_gram(this->V.block(first, column, last - first, 1), this->W.block(first, column, last - first, 1),
                     &sum);
      add_term(sum, sums);
    }
    return is_compiled_scalar<T>;
  }

  KOKKOS_FUNCTION void store(Index column, const Real<T>* sums) const {
    d(column) = from_parts<T>(sums[0], sums[is_complex<T> ? 1 : 0]);
  }
};

// The squared length of each column of V. W is B V for an inner product with the matrix B, and otherwise V itself.
template <class T>
struct SquareTerms : PairTerms<T, typename Squares<Real<T>>::Wide, Squares<Real<T>>::bin_count> {
  using Sum = Squares<Real<T>>;
  using Wide = typename Sum::Wide;

  Sum* squares;

  KOKKOS_FUNCTION bool is_weighted() const { return this->V.data != this->W.data; }

  KOKKOS_FUNCTION ElementPair<T> load(Index column, Index row) const {
    return {this->V(row, column), is_weighted() ? this->W(row, column) : T{}};
  }

  KOKKOS_FUNCTION void add(const ElementPair<T>& pair, Wide* sums) const {
    Sum sum{{sums[0], sums[1], sums[2]}};
    sum.add(pair.of_v, is_weighted() ? pair.of_w : pair.of_v);
    for (int bin = 0; bin < Sum::bin_count; ++bin) sums[bin] = sum.bins[bin];
  }

  bool add_on_host([[maybe_unused]] Index column, [[maybe_unused]] Index first, [[maybe_unused]] Index last,
                   [[maybe_unused]] Wide* sums) const {
    if constexpr (is_compiled_scalar<T>) {
      if (tests_want_portable() || !simd_supports(this->V, this->W)) return false;
      const Sum sum =
          Simd::squares(this->V.block(first, column, last - first, 1), this->W.block(first, column, last - first, 1));
      for (int bin = 0; bin < Sum::bin_count; ++bin) sums[bin] += sum.bins[bin];
    }
    return is_compiled_scalar<T>;
  }

  KOKKOS_FUNCTION void store(Index column, const Wide* sums) const { squares[column] = {{sums[0], sums[1], sums[2]}}; }
};

// The sum of the magnitudes in each column.
template <class T>
struct MagnitudeTerms : TermsOf<typename Squares<Real<T>>::Wide, 1> {
  using Wide = typename Squares<Real<T>>::Wide;

  Strided<const T> V;
  Real<T>* sums_of_columns;

  KOKKOS_FUNCTION T load(Index column, Index row) const { return V(row, column); }
  KOKKOS_FUNCTION void add(const T& element, Wide* sums) const { sums[0] += magnitude(element); }
  KOKKOS_FUNCTION void store(Index column, const Wide* sums) const {
    sums_of_columns[column] = static_cast<Real<T>>(sums[0]);
  }
};

// The largest sum of the magnitudes in a row. Maxima drop NaN, so a second number says whether there was one.
template <class T>
struct LargestRowTerms : TermsOf<Real<T>, 2, true> {
  using R = Real<T>;

  Strided<const T> V;
  R* result;
  R not_a_number;

  KOKKOS_FUNCTION R load(Index /*group*/, Index row) const {
    R sum = 0;
    for (Index column = 0; column < V.cols; ++column) sum += magnitude(V(row, column));
    return sum;
  }

  KOKKOS_FUNCTION void add(R sum, R* maxima) const {
    maxima[0] = larger(maxima[0], sum);
    if (is_nan(sum)) maxima[1] = 1;
  }

  KOKKOS_FUNCTION void store(Index /*group*/, const R* maxima) const {
    *result = maxima[1] == 0 ? maxima[0] : not_a_number;
  }
};

}  // namespace Lamina::Impl
