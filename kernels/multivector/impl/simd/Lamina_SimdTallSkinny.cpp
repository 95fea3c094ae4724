// The SIMD kernels of the tall and skinny products. They treat a complex column v as a real one of twice the length. A
// multiple of v then combines the real columns v and i v, and v^H w is the pair of their dot products with w.
#include "kernels/multivector/impl/simd/Lamina_SimdTallSkinny.hpp"

#include <cstring>
#include <limits>
#include <utility>

#include "core/impl/Lamina_InstructionSet.hpp"

namespace Lamina::Impl::Simd {
namespace {

template <class T>
constexpr int parts = is_complex<T> ? 2 : 1;

using TileSize = CpuTuning::RegisterTile;

// SIMD vectors are passed by reference, because by value the calling convention would depend on the instruction set.
template <class R, int Bytes>
struct Lanes {
  using Vector __attribute__((vector_size(Bytes))) = R;
  static constexpr int width = Bytes / sizeof(R);

  template <bool Whole>
  static LAMINA_INLINE void load(Vector& to, const R* from, [[maybe_unused]] Index count) {
    if constexpr (Whole) {
      load_vector(to, from);
    } else {
      R padded[width] = {};
      for (Index lane = 0; lane < smaller<Index>(count, width); ++lane) padded[lane] = from[lane];
      load_vector(to, padded);
    }
  }

  template <std::size_t... Lane>
  static LAMINA_INLINE void times_i(Vector& to, const Vector& from, std::index_sequence<Lane...> /*lanes*/) {
    to = Vector{from[Lane ^ 1]...} * Vector{R(Lane % 2 == 0 ? -1 : 1)...};
  }

  // Loads from a column v and, if T is complex, also computes i v.
  template <class T, bool Whole>
  static LAMINA_INLINE void load_parts(Vector* to, const R* from, Index count) {
    load<Whole>(to[0], from, count);
    if constexpr (is_complex<T>) times_i(to[1], to[0], std::make_index_sequence<width>());
  }

  static LAMINA_INLINE R total(const Vector& a) {
    if constexpr (width == 2) {
      return a[0] + a[1];
    } else {
      typename Lanes<R, Bytes / 2>::Vector halves[2];
      std::memcpy(halves, &a, Bytes);
      halves[0] += halves[1];
      return Lanes<R, Bytes / 2>::total(halves[0]);
    }
  }
};

template <class T>
LAMINA_INLINE const Real<T>* reals(const Strided<const T>& a, Index column) {
  return reinterpret_cast<const Real<T>*>(a.data + column * a.col_stride);
}

// Accumulates Rows x Cols elements of H in registers, each in `Chains` sums that do not wait for one another.
template <class T, int Bytes, int Rows, int Cols, int Chains = 1>
struct GramTile {
  using L = Lanes<Real<T>, Bytes>;
  using Vector = typename L::Vector;
  using Sums = Vector[Cols][Rows * parts<T>];

  template <bool Whole>
  static LAMINA_INLINE void step(const Strided<const T>& V, const Strided<const T>& W, Index at, Sums& sums) {
    const Index left = V.rows * parts<T> - at;
    Vector v[Rows * parts<T>];
    LAMINA_UNROLL_TILE
    for (int i = 0; i < Rows; ++i) L::template load_parts<T, Whole>(v + i * parts<T>, reals(V, i) + at, left);
    LAMINA_UNROLL_TILE
    for (int j = 0; j < Cols; ++j) {
      Vector w;
      L::template load<Whole>(w, reals(W, j) + at, left);
      LAMINA_UNROLL_TILE
      for (int i = 0; i < Rows * parts<T>; ++i) sums[j][i] += v[i] * w;
    }
  }

  static LAMINA_INLINE void add(const Strided<const T>& V, const Strided<const T>& W, T* H, Index h_rows) {
    Sums chains[Chains] = {};
    Sums& sums = chains[0];
    const Index length = V.rows * parts<T>;
    Index at = 0;
    if constexpr (Chains > 1) {
      static_assert(Rows == 1 && Cols == 1, "a larger tile has enough independent sums");
      for (; at + Index{Chains} * L::width <= length; at += Index{Chains} * L::width) {
        LAMINA_UNROLL_TILE
        for (Index chain = 0; chain < Chains; ++chain) step<true>(V, W, at + chain * L::width, chains[chain]);
      }
      for (int chain = 1; chain < Chains; ++chain) {
        for (int part = 0; part < parts<T>; ++part) sums[0][part] += chains[chain][0][part];
      }
    }
    for (; at + L::width <= length; at += L::width) step<true>(V, W, at, sums);
    if (at < length) step<false>(V, W, at, sums);
    LAMINA_UNROLL_TILE
    for (int j = 0; j < Cols; ++j) {
      auto* column = reinterpret_cast<Real<T>*>(H + j * h_rows);
      LAMINA_UNROLL_TILE
      for (int i = 0; i < Rows * parts<T>; ++i) column[i] += L::total(sums[j][i]);
    }
  }
};

struct AddGram {
  template <int Bytes, int Cols, int Chains = 1, class T>
  static LAMINA_INLINE void add_columns(const Strided<const T>& V, const Strided<const T>& W, T* H) {
    constexpr int rows = TileSize::real_columns_of_v / parts<T>;
    Index i = 0;
    for (; i + rows <= V.cols; i += rows) GramTile<T, Bytes, rows, Cols>::add(V.columns(i, rows), W, H + i, V.cols);
    for (; i < V.cols; ++i) GramTile<T, Bytes, 1, Cols, Chains>::add(V.columns(i, 1), W, H + i, V.cols);
  }

  template <int Bytes, class T>
  static LAMINA_INLINE void run(const Strided<const T>& V, const Strided<const T>& W, T* H) {
    constexpr int cols = Bytes == 64 ? TileSize::avx512_columns_of_w : TileSize::columns_of_w;
    using Tuning = CpuTuning::GramProduct;
    const Index block_rows = (W.cols == 1 ? Tuning::single_column_vectors * Bytes : Tuning::column_bytes) / sizeof(T);
    for (Index first = 0; first < V.rows; first += block_rows) {
      const Index rows = smaller(block_rows, V.rows - first);
      const auto v = V.block(first, 0, rows, V.cols);
      // A block of columns keeps one order of additions for all elements, so that a real V^T V is exactly symmetric.
      if (W.cols == 1) {
        add_columns<Bytes, 1, Tuning::single_column_chains>(v, W.block(first, 0, rows, 1), H);
        continue;
      }
      Index j = 0;
      for (; j + cols <= W.cols; j += cols) add_columns<Bytes, cols>(v, W.block(first, j, rows, cols), H + j * V.cols);
      for (; j < W.cols; ++j) add_columns<Bytes, 1>(v, W.block(first, j, rows, 1), H + j * V.cols);
    }
  }
};

// Adds the terms of `Terms` columns of V to `Cols` columns of sums. The factors stay in registers.
template <class T, int Bytes, int Terms, int Cols>
struct CombineTile {
  using R = Real<T>;
  using L = Lanes<R, Bytes>;
  using Vector = typename L::Vector;
  using Factors = R[Cols][Terms * parts<T>];

  template <bool Whole>
  static LAMINA_INLINE void step(const Strided<const T>& V, const Factors& q, Index at, R* sums, Index pitch) {
    Vector v[Terms * parts<T>];
    LAMINA_UNROLL_TILE
    for (int i = 0; i < Terms; ++i) {
      L::template load_parts<T, Whole>(v + i * parts<T>, reals(V, i) + at, V.rows * parts<T> - at);
    }
    LAMINA_UNROLL_TILE
    for (int j = 0; j < Cols; ++j) {
      Vector sum;
      L::template load<true>(sum, sums + j * pitch + at, 0);
      LAMINA_UNROLL_TILE
      for (int i = 0; i < Terms * parts<T>; ++i) sum += v[i] * q[j][i];
      store_vector(sums + j * pitch + at, sum);
    }
  }

  static LAMINA_INLINE void add(const Combination<T>& c, Index term, Index col, const Strided<T>& sums) {
    Factors q;
    LAMINA_UNROLL_TILE
    for (int place = 0; place < Terms * Cols; ++place) {
      const T factor = c.factor(term + place % Terms, col + place / Terms);
      q[place / Terms][place % Terms * parts<T> + parts<T> - 1] = imag_part(factor);
      q[place / Terms][place % Terms * parts<T>] = real_part(factor);
    }
    const auto V = c.V.columns(term, Terms);
    auto* out = reinterpret_cast<R*>(&sums(0, col));
    const Index pitch = sums.col_stride * parts<T>;
    const Index length = V.rows * parts<T>;
    Index at = 0;
    for (; at + L::width <= length; at += L::width) step<true>(V, q, at, out, pitch);
    if (at < length) step<false>(V, q, at, out, pitch);
  }
};

// w = beta w + V q for `Terms` columns of V. It updates w directly, since one column gains nothing from separate sums.
template <class T, int Bytes, int Terms>
struct VectorTile {
  using R = Real<T>;
  using L = Lanes<R, Bytes>;

  static LAMINA_INLINE void add(const Strided<const T>& V, const T* factors, R beta, T* w) {
    R q[Terms * parts<T>];
    std::memcpy(q, factors, sizeof(q));
    auto* out = reinterpret_cast<R*>(w);
    const Index whole = V.rows * parts<T> / L::width * L::width;
    for (Index at = 0; at < whole; at += L::width) {
      typename L::Vector sum = {}, v[parts<T>];
      if (beta != 0) L::template load<true>(sum, out + at, 0);
      sum *= beta;
      LAMINA_UNROLL_TILE
      for (int i = 0; i < Terms; ++i) {
        L::template load_parts<T, true>(v, reals(V, i) + at, 0);
        LAMINA_UNROLL_TILE
        for (int part = 0; part < parts<T>; ++part) sum += v[part] * q[i * parts<T> + part];
      }
      store_vector(out + at, sum);
    }
    for (Index row = whole / parts<T>; row < V.rows; ++row) {
      T sum = beta == 0 ? T{} : beta * w[row];
      for (int i = 0; i < Terms; ++i) sum += V(row, i) * factors[i];
      w[row] = sum;
    }
  }
};

struct CombineIntoVector {
  template <int Bytes, int Terms, class T>
  static LAMINA_INLINE void add_terms(const Combination<T>& c, const Weights<T>& weights, Index first, Index rows,
                                      Index term) {
    T factors[Terms];
    for (int i = 0; i < Terms; ++i) factors[i] = scaled(weights.alpha, c.factor(term + i, 0));
    VectorTile<T, Bytes, Terms>::add(c.V.block(first, term, rows, Terms), factors,
                                     term == 0 ? real_part(weights.beta) : 1, &c.W(first));
  }

  // In place, w is the first column of V, which has been read by the time that w is written.
  template <int Bytes, class T>
  static LAMINA_INLINE void run(const Combination<T>& c, const Weights<T>& weights) {
    constexpr int terms = CpuTuning::Combine::single_column_terms;
    constexpr Index block_rows = CpuTuning::Combine::single_column_bytes / sizeof(T);
    for (Index first = 0; first < c.W.rows; first += block_rows) {
      const Index rows = smaller(block_rows, c.W.rows - first);
      Index term = 0;
      for (; term + terms <= c.V.cols; term += terms) add_terms<Bytes, terms>(c, weights, first, rows, term);
      for (; term < c.V.cols; ++term) add_terms<Bytes, 1>(c, weights, first, rows, term);
    }
  }
};

struct Combine {
  template <int Bytes, int Terms, class T>
  static LAMINA_INLINE void add_terms(const Combination<T>& c, Index term, const Strided<T>& sums) {
    constexpr int cols = Bytes == 64 ? TileSize::avx512_columns_of_w : TileSize::columns_of_w;
    Index j = 0;
    for (; j + cols <= sums.cols; j += cols) CombineTile<T, Bytes, Terms, cols>::add(c, term, j, sums);
    for (; j < sums.cols; ++j) CombineTile<T, Bytes, Terms, 1>::add(c, term, j, sums);
  }

  template <class T>
  static LAMINA_INLINE void store(const Weights<T> weights, const T* __restrict sums, T* __restrict out, Index rows) {
    if (weights.reads_output()) {
      for (Index i = 0; i < rows; ++i) out[i] = weights.result(sums[i], out[i]);
    } else {
      for (Index i = 0; i < rows; ++i) out[i] = weights.result(sums[i], T{});
    }
  }

  template <int Bytes, class T>
  static LAMINA_INLINE void run(const Combination<T>& whole, T* buffer) {
    constexpr int terms = TileSize::real_columns_of_v / parts<T>;
    const Weights<T> weights = whole.weights();
    if (weights.change_nothing()) return;
    const auto sums = Strided<T>{buffer, combine_rows<T>(whole.W.cols), whole.W.cols, 1, combine_rows<T>(whole.W.cols)};
    for (Index first = 0; first < whole.W.rows; first += sums.rows) {
      const Index rows = smaller(sums.rows, whole.W.rows - first);
      Combination<T> c = whole;
      c.V = whole.V.block(first, 0, rows, weights.reads_input() ? whole.V.cols : 0);
      std::memset(static_cast<void*>(buffer), 0, sums.size() * sizeof(T));
      Index term = 0;
      for (; term + terms <= c.V.cols; term += terms) add_terms<Bytes, terms>(c, term, sums);
      for (; term < c.V.cols; ++term) add_terms<Bytes, 1>(c, term, sums);
      for (Index j = 0; j < sums.cols; ++j) store(weights, &sums(0, j), &whole.W(first, j), rows);
    }
  }
};

}  // namespace

template <class T>
void add_gram(const Strided<const T>& V, const Strided<const T>& W, T* H) {
  run_with_simd<AddGram>(V, W, H);
}

template <class T>
Squares<Real<T>> squares(const Strided<const T>& v, const Strided<const T>& w) {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Index block_rows = 2048;
  constexpr Real<T> margin = sizeof(Real<T>) == 4 ? 0x1p40 : 0x1p70;
  Squares<Real<T>> result{};
  for (Index first = 0; first < v.rows; first += block_rows) {
    const Index rows = smaller(block_rows, v.rows - first);
    T plain{};
    add_gram(v.block(first, 0, rows, 1), w.block(first, 0, rows, 1), &plain);
    // An unscaled sum in this range has not overflowed, and any terms that underflowed are too small to matter.
    if (real_part(plain) > Limits::min() * margin && real_part(plain) < Limits::max() / margin) {
      result.bins[result.ordinary] += real_part(plain);
    } else {
      for (Index start = first; start < first + rows; start += 128) {
        Squares<Real<T>> partial{};
        for (Index row = start; row < smaller(first + rows, start + 128); ++row) partial.add(v(row), w(row));
        result += partial;
      }
    }
  }
  return result;
}

template <class T>
void combine(const Combination<T>& combination, T* sums) {
  const Weights<T> weights = combination.weights();
  if (combination.W.cols == 1 && weights.reads_input() && imag_part(weights.beta) == 0) {
    return run_with_simd<CombineIntoVector>(combination, weights);
  }
  run_with_simd<Combine>(combination, sums);
}

#define LAMINA_COMPILE(T)                                                              \
  template void add_gram(const Strided<const T>&, const Strided<const T>&, T*);        \
  template Squares<Real<T>> squares(const Strided<const T>&, const Strided<const T>&); \
  template void combine(const Combination<T>&, T*);
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Simd
