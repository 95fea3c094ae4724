// The portable tall and skinny products, for operands of any strides.
#pragma once

#include "core/impl/Lamina_Elementwise.hpp"
#include "core/impl/Lamina_RowSums.hpp"
#include "core/impl/Lamina_Staging.hpp"
#include "kernels/multivector/impl/Lamina_TallSkinnyOperands.hpp"

namespace Lamina::Impl {

// The terms of H = V^H W for sum_rows. Each group is a tile of H; columns past the edge are clamped and not stored.
template <class T, int Rows, int Cols>
struct GramTerms : TermsOf<Real<T>, Rows * Cols*(is_complex<T> ? 2 : 1)> {
  static constexpr int parts = is_complex<T> ? 2 : 1;

  struct Row {
    T of_v[Rows];
    T of_w[Cols];
  };

  Gram<T> gram;
  int tiles_down;

  KOKKOS_FUNCTION bool is_wanted() const { return gram.is_wanted(); }
  KOKKOS_FUNCTION Index first_row(Index tile) const { return static_cast<int>(tile) % tiles_down * Index{Rows}; }
  KOKKOS_FUNCTION Index first_col(Index tile) const { return static_cast<int>(tile) / tiles_down * Index{Cols}; }

  KOKKOS_FUNCTION Row load(Index tile, Index row) const {
    Row data;
    for (int i = 0; i < Rows; ++i) data.of_v[i] = gram.V(row, smaller(first_row(tile) + i, gram.V.cols - 1));
    for (int j = 0; j < Cols; ++j) data.of_w[j] = gram.W(row, smaller(first_col(tile) + j, gram.W.cols - 1));
    return data;
  }

  KOKKOS_FUNCTION void add(const Row& data, Real<T>* sums) const {
    LAMINA_UNROLL
    for (int place = 0; place < Rows * Cols; ++place) {
      const T term = conjugate(data.of_v[place % Rows]) * data.of_w[place / Rows];
      sums[place * parts] += real_part(term);
      if constexpr (is_complex<T>) sums[place * parts + 1] += term.im;
    }
  }

  KOKKOS_FUNCTION void store(Index tile, const Real<T>* sums) const {
    LAMINA_UNROLL
    for (int place = 0; place < Rows * Cols; ++place) {
      const Index i = first_row(tile) + place % Rows;
      const Index j = first_col(tile) + place / Rows;
      if (i < gram.H.rows && j < gram.H.cols)
        gram.H(i, j) = from_parts<T>(sums[place * parts], sums[place * parts + parts - 1]);
    }
  }
};

template <int Cols, class Exec, class T>
void portable_gram(const Exec& exec, const Scratch& scratch, const Gram<T>& gram) {
  constexpr int rows = 4;
  const Index tiles_down = divide_up(gram.V.cols, rows);
  sum_rows("Lamina::dot::portable", exec, scratch, gram.V.rows, tiles_down * divide_up(gram.W.cols, Cols),
           GramTerms<T, rows, Cols>{{}, gram, static_cast<int>(tiles_down)});
}

// A work item computes `Cols` columns of one row of W. Items for the same row run close together, to share the cache.
template <class T, int Cols>
struct CombineRows {
  Combination<T> c;

  Index items() const { return round_up(c.W.rows, lanes_per_team) * divide_up(c.W.cols, Cols); }

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Weights<T> weights = c.weights();
    const Index tiles = Cols == 1 ? 1 : divide_up(c.W.cols, Cols);
    const Index row = item / lanes_per_team / tiles * lanes_per_team + item % lanes_per_team;
    const Index first = item / lanes_per_team % tiles * Cols;
    if (row >= c.W.rows || weights.change_nothing()) return;
    T sums[Cols] = {};
    const Index terms = weights.reads_input() ? c.V.cols : 0;
    for (Index term = 0; term < terms; ++term) {
      const T element = c.V(row, term);
      for (int j = 0; j < Cols; ++j) sums[j] += element * c.factor(term, smaller(first + j, c.W.cols - 1));
    }
    for (int j = 0; j < Cols; ++j) {
      if (first + j < c.W.cols) {
        T& out = c.W(row, first + j);
        out = weights.result(sums[j], weights.reads_output() ? out : T{});
      }
    }
  }
};

// A coefficient that is the same for all columns, or a list with one for each column.
template <class T>
struct ColumnCoefficient {
  Coefficient<T> first;
  Index stride = 0;  // in real numbers

  KOKKOS_FUNCTION T get(Index column) const {
    Coefficient<T> coefficient = first;
    coefficient.parts += column * stride;
    return coefficient.get();
  }
};

template <class T>
struct AxpbyValue {
  ColumnCoefficient<T> alpha;
  Strided<const T> V;
  ColumnCoefficient<T> beta;
  Strided<const T> W;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    const Weights<T> weights{alpha.get(j), beta.get(j)};
    return weights.result(weights.reads_input() ? V(i, j) : T{}, weights.reads_output() ? W(i, j) : T{});
  }
};

// For a `multiply` that can neither work in place nor add to W: it writes chunks of rows to scratch, which update W.
template <class Exec, class T, class Multiply>
void combine_in_chunks(const Exec& exec, const Scratch& scratch, const Combination<T>& c, const Multiply& multiply) {
  constexpr Index chunk_bytes = on_host<Exec> ? CpuTuning::TallSkinny::chunk_bytes : GpuTuning::TallSkinny::chunk_bytes;
  constexpr Index chunk_size = chunk_bytes / static_cast<Index>(sizeof(T));
  const Index chunk_rows = larger<Index>(1, chunk_size / c.W.cols / lanes_per_team) * lanes_per_team;
  Scratch frame = scratch.nested();
  T* const buffer = frame.get<T>(smaller(c.W.size(), larger(chunk_size, chunk_rows * c.W.cols)));
  for (Index first = 0; first < c.W.rows; first += chunk_rows) {
    const Index rows = smaller(chunk_rows, c.W.rows - first);
    const auto product = Strided<T>::column_major(buffer, rows, c.W.cols);
    const auto out = c.W.block(first, 0, rows, c.W.cols);
    multiply(c.V.block(first, 0, rows, c.V.cols), product);
    assign("Lamina::mult::store", exec, out, AxpbyValue<T>{{c.alpha}, product.as_const(), {c.beta}, out.as_const()});
  }
}

template <class Exec, class T>
void portable_combine(const Exec& exec, const Scratch& scratch, const Combination<T>& c) {
  constexpr int tile = 8;
  const auto launch = [&](const auto& body) { for_each_index("Lamina::mult::portable", exec, body.items(), body); };
  if (c.W.cols == 1) return launch(CombineRows<T, 1>{c});
  if (c.W.cols <= tile || !c.is_in_place()) return launch(CombineRows<T, tile>{c});
  combine_in_chunks(exec, scratch, c, [&](const Strided<const T>& rows, const Strided<T>& product) {
    launch(CombineRows<T, tile>{{{convert<T>(1)}, rows, c.Q, {}, product, c.conjugates}});
  });
}

// Applies the reorthogonalisation rule to a pass whose sums are already in device memory.
template <class T>
struct ApplyRule {
  ReorthogonalizationRule<T> rule;
  const T* coefficients;
  const Squares<Real<T>>* squares;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Real<T> norm = squares->root();
    const auto projected = team_sum<Real<T>>(team, rule.uses_coefficients() ? rule.h.rows : 0, [&](Index j) {
      return rule.record_coefficient(j, coefficients[j], norm);
    });
    team.team_barrier();
    if (team.team_rank() != 0) return;
    rule.is_only_pass ? rule.decide_after_only_pass(projected, norm) : rule.decide(projected, norm);
  }
};

template <class Exec, class T>
void apply_rule(const Exec& exec, const ReorthogonalizationRule<T>& rule, const T* coefficients,
                const Squares<Real<T>>* squares) {
  for_each_team("Lamina::orthogonalize::decide", exec, 1, 0, ApplyRule<T>{rule, coefficients, squares});
}

}  // namespace Lamina::Impl
