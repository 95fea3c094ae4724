// The sums of neighbouring lanes in vector registers, for any width of register and any scalar types.
#pragma once

#include <cstring>
#include <utility>

#include "core/impl/Lamina_InstructionSet.hpp"
#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl::Simd {

// The places of b are counted on from those of a.
template <std::size_t... Place, class To, class From>
LAMINA_INLINE void shuffle(To& to, const From& a, const From& b) {
#if __has_builtin(__builtin_shufflevector)
  to = __builtin_shufflevector(a, b, Place...);
#else
  constexpr std::size_t count = sizeof(a) / sizeof(a[0]);
  to = To{(Place < count ? a : b)[Place % count]...};
#endif
}

// It takes as many of `Wanted` lanes as half the registers hold. A complex number fills two places of a vector.
// Vectors go by reference: by value, their calling convention would depend on the instruction set.
template <class Value, class V, int Bytes, int Wanted>
class Tile {
  using R = Real<V>;
  static constexpr int bytes = smaller<int>(Bytes, Wanted * sizeof(V));
  static constexpr int places = bytes / sizeof(R);
  static constexpr int per_vector = bytes / sizeof(V);
  static constexpr int sums_per_vector = is_complex<Value> ? 2 : 1;
  static constexpr int registers = Bytes == 32 ? 16 : 32;  // AVX2 has half as many as AVX-512 and NEON
  static constexpr int vectors = smaller(Wanted / per_vector, registers / 2 / sums_per_vector);

 public:
  static constexpr int lanes = vectors * per_vector;
  static constexpr int registers_used = vectors * sums_per_vector;

  // Lane l adds a[l] x[l].
  template <bool Conjugated = false>
  LAMINA_INLINE void add_run(const Value* a, const V* x) {
    LAMINA_UNROLL_TILE
    for (int v = 0; v < vectors; ++v) {
      Vector run;
      load_vector(run, x + v * per_vector);
      add<Conjugated>(v, a, run, Places());
    }
  }

  // Lane l adds a x[l].
  LAMINA_INLINE void add_scaled(const Value& a, const V* x) {
    LAMINA_UNROLL_TILE
    for (int v = 0; v < vectors; ++v) {
      Vector run;
      load_vector(run, x + v * per_vector);
      add_scaled(v, a, run, Places());
    }
  }

  // Lane l adds a[l] x[columns[l]].
  template <class Column>
  LAMINA_INLINE void add_gathered(const Value* a, const V* x, const Column* columns) {
    LAMINA_UNROLL_TILE
    for (int v = 0; v < vectors; ++v) {
      Vector gathered;
      gather<0>(gathered, x, columns + v * per_vector, Places());
      add<false>(v, a, gathered, Places());
    }
  }

  LAMINA_INLINE void add(const Tile& other) {
    LAMINA_UNROLL_TILE
    for (int i = 0; i < registers_used; ++i) sums_[i % vectors][i / vectors] += other.sums_[i % vectors][i / vectors];
  }

  // The sum over all lanes. Like has_nan and store, it is the last use of the tile.
  LAMINA_INLINE V total() {
    join_all_parts();
    return fold<V>();
  }

  LAMINA_INLINE bool has_nan() {
    join_all_parts();
    return is_any_nan();
  }

  // Returns true if any sum is NaN, and seldom otherwise. Padding may then have met Inf or NaN in x: to mask that in
  // every step would cost up to half the time of a product in the cache.
  LAMINA_INLINE bool store(V* to, bool adds = false) {
    join_all_parts();
    LAMINA_UNROLL_TILE
    for (int v = 0; v < vectors; ++v) {
      if (adds) {
        Vector earlier;
        load_vector(earlier, to + v * per_vector);
        sums_[v][0] += earlier;
      }
      store_vector(to + v * per_vector, sums_[v][0]);
    }
    return is_any_nan();
  }

 private:
  template <class T, int Count>
  struct Sized {
    using Vector __attribute__((vector_size(Count * sizeof(T)))) = T;
  };
  using Vector = typename Sized<R, places>::Vector;
  using Places = std::make_index_sequence<places>;

  // Scalar loads beat the gather instruction, and loads are what limits them: so one takes several columns.
  template <class Column>
  static LAMINA_INLINE std::size_t column_of(const Column* columns, std::size_t lane) {
    constexpr std::size_t together = smaller<std::size_t>(8 / sizeof(Column), per_vector);
    std::uint64_t word = 0;
    std::memcpy(&word, columns + lane / together * together, together * sizeof(Column));
    return static_cast<Column>(word >> (lane % together * 8 * sizeof(Column)));
  }

  // Lanes First, First + 1, ... A Place counts the places of the result.
  template <std::size_t First, class To, class Column, std::size_t... Place>
  static LAMINA_INLINE void gather(To& to, const V* x, const Column* columns, std::index_sequence<Place...> /*all*/) {
    constexpr std::size_t count = sizeof...(Place);
    if constexpr (!is_complex<V>) {
      to = To{x[column_of(columns, Place)]...};
    } else if constexpr (sizeof(R) == 4) {
      gather_pairs(to, x, columns, std::make_index_sequence<per_vector>());
    } else if constexpr (count == 2) {
      std::memcpy(&to, x + column_of(columns, First), sizeof(V));
    } else {
      typename Sized<R, count / 2>::Vector low, high;
      gather<First>(low, x, columns, std::make_index_sequence<count / 2>());
      gather<First + count / 4>(high, x, columns, std::make_index_sequence<count / 2>());
      shuffle<Place...>(to, low, high);
    }
  }

  // Two floats move as one double.
  template <class Column, std::size_t... Lane>
  static LAMINA_INLINE void gather_pairs(Vector& to, const V* x, const Column* columns,
                                         std::index_sequence<Lane...> /*all*/) {
    const auto* pairs = reinterpret_cast<const Unaligned<double>*>(x);
    const typename Sized<double, per_vector>::Vector all{pairs[column_of(columns, Lane)].value...};
    std::memcpy(&to, &all, bytes);
  }

  // Complex values keep their four real products apart until the end.
  template <bool Conjugated, std::size_t... Place>
  LAMINA_INLINE void add(int v, const Value* values, const Vector& x, std::index_sequence<Place...> /*all*/) {
    constexpr int count = is_complex<Value> ? places : per_vector;
    typename Sized<Real<Value>, count>::Vector stored;
    load_vector(stored, values + v * per_vector);
    Vector a{static_cast<R>(stored[Place * count / places])...};
    if constexpr (is_complex<Value> && Conjugated) a *= Vector{R(Place % 2 == 0 ? 1 : -1)...};
#if defined(LAMINA_HAS_AVX) && !defined(__clang__)
    // GCC would load it anew for each use, and loads are what limits the product.
    if constexpr (is_complex<Value>) asm("" : "+v"(a));
#endif
    sums_[v][0] += a * x;
    if constexpr (is_complex<Value>) sums_[v][1] += Vector{a[Place ^ 1U]...} * x;
  }

  template <std::size_t... Place>
  LAMINA_INLINE void add_scaled(int v, const Value& a, const Vector& x, std::index_sequence<Place...> /*all*/) {
    if constexpr (is_complex<Value>) {
      sums_[v][0] += Vector{R(Place % 2 == 0 ? a.re : a.im)...} * x;
      sums_[v][1] += Vector{R(Place % 2 == 0 ? a.im : a.re)...} * x;
    } else {
      sums_[v][0] += static_cast<R>(a) * x;
    }
  }

  template <std::size_t... Place>
  LAMINA_INLINE void join_parts(int v, std::index_sequence<Place...> /*all*/) {
    const Vector& straight = sums_[v][0];
    const Vector& crossed = sums_[v][1];
    const Vector re = straight - Vector{straight[Place ^ 1U]...};
    const Vector im = crossed + Vector{crossed[Place ^ 1U]...};
    shuffle<(Place + Place % 2 * places)...>(sums_[v][0], re, im);
  }

  LAMINA_INLINE void join_all_parts() {
    if constexpr (is_complex<Value>) {
      LAMINA_UNROLL_TILE
      for (int v = 0; v < vectors; ++v) join_parts(v, Places());
    }
  }

  LAMINA_INLINE bool is_any_nan() {
    const auto pair = fold<Complex<R>>();
    return __builtin_isunordered(pair.re, pair.im);
  }

  // Adds up all places to a real number, or the even and the odd ones to the parts of a complex number.
  template <class Sum>
  LAMINA_INLINE Sum fold() {
    LAMINA_UNROLL_TILE
    for (int v = vectors - 1; v > 0; --v) sums_[v / 2][0] += sums_[v][0];
    return fold_halves<Sum, places>(sums_[0][0]);
  }

  template <class Sum, int Count>
  static LAMINA_INLINE Sum fold_halves(const typename Sized<R, Count>::Vector& a) {
    if constexpr (Count == 2 && is_complex<Sum>) {
      return {a[0], a[1]};
    } else if constexpr (Count == 2) {
      return a[0] + a[1];
    } else {
      typename Sized<R, Count / 2>::Vector halves[2];
      std::memcpy(halves, &a, sizeof(a));
      halves[0] += halves[1];
      return fold_halves<Sum, Count / 2>(halves[0]);
    }
  }

  Vector sums_[vectors][sums_per_vector] = {};
};

}  // namespace Lamina::Impl::Simd
