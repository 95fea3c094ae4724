// Transposition, and other kernels that pair element (i, j) with element (j, i). They copy tiles through team scratch
// memory, so that both elements are read and written along the shorter stride.
#pragma once

#include "core/impl/Lamina_Elementwise.hpp"
#include "core/impl/Lamina_Teams.hpp"

namespace Lamina::Impl {

template <class T>
struct Tile {
  static constexpr int size = sizeof(T) == 4 ? 64 : 32;
  static constexpr int pitch = size + 1;  // avoids bank conflicts when a row is read
  static constexpr std::size_t bytes = size * pitch * sizeof(T);

  T* data;

  KOKKOS_FUNCTION T& operator()(int i, int j) const { return data[j * pitch + i]; }

  template <class U>
  KOKKOS_FUNCTION static Strided<U> part(const Strided<U>& A, Index tile_row, Index tile_col) {
    return A.block(tile_row * size, tile_col * size, smaller<Index>(size, A.rows - tile_row * size),
                   smaller<Index>(size, A.cols - tile_col * size));
  }

  // out(i, j) = value(i, j) for an `out` of this extent. A thread reads all its values before it writes any.
  template <class Team, class Out, class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void set(const Team& team, const Out& out, Index rows, Index cols,
                                              const Value& value) {
    constexpr int batch = size * size / lanes_per_team;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, lanes_per_team), [&](int lane) {
      // On the host, one thread goes through all lanes, and should walk down a column.
      const bool is_serial = team.team_size() == 1;
      const int i = is_serial ? lane * batch % size : lane % size;
      const int j = is_serial ? lane * batch / size : lane / size;
      const int down = is_serial ? 1 : 0;
      const int across = is_serial ? 0 : lanes_per_team / size;
      T values[batch] = {};
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (i + b * down < rows && j + b * across < cols) values[b] = value(i + b * down, j + b * across);
      }
      LAMINA_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (i + b * down < rows && j + b * across < cols) out(i + b * down, j + b * across) = values[b];
      }
    });
  }
};

template <class Exec, class Body>
void for_each_tile(const char* label, const Exec& exec, Index tiles, std::size_t shared_bytes, Body body) {
  for (; body.first_tile < tiles; body.first_tile += max_int32 / 2) {
    for_each_team(label, exec, smaller(max_int32 / 2, tiles - body.first_tile), shared_bytes, body);
  }
}

template <class T>
struct TransposeTiles {
  Strided<const T> from;
  Strided<T> to;
  bool conjugates;
  Index tiles_down;  // of `to`
  Index first_tile = 0;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Tile<T> tile{static_cast<T*>(team.team_shmem().get_shmem(std::size_t{Tile<T>::bytes}))};
    const Index col = (first_tile + team.league_rank()) / tiles_down;
    const Index row = first_tile + team.league_rank() - col * tiles_down;
    const auto in = Tile<T>::part(from, col, row);
    const auto out = Tile<T>::part(to, row, col);
    Tile<T>::set(team, tile, in.rows, in.cols, [&](int i, int j) { return in(i, j); });
    team.team_barrier();
    Tile<T>::set(team, out, out.rows, out.cols, [&](int i, int j) { return conjugate_if(conjugates, tile(j, i)); });
  }
};

template <class Exec, class T>
void transpose_elements(const Exec& exec, Strided<const T> from, Strided<T> to, bool conjugates) {
  if (to.col_stride < to.row_stride) {
    from = from.transposed();
    to = to.transposed();
  }
  // Thin operands would leave a tile empty, and their lines stay in the cache anyway.
  if (from.col_stride < from.row_stride || smaller(to.rows, to.cols) < 8)
    return copy_elements(exec, from.transposed(), to, conjugates);
  const Index tiles_down = divide_up(to.rows, Tile<T>::size);
  for_each_tile("Lamina::transpose", exec, tiles_down * divide_up(to.cols, Tile<T>::size), Tile<T>::bytes,
                TransposeTiles<T>{from, to, conjugates, tiles_down});
}

// A(i, j) = rule(i - j, A(i, j), A(j, i)). A team takes a tile on or below the diagonal, and its mirror image.
template <class T, class Rule>
struct MirrorTiles {
  Strided<T> A;
  int sign;     // -1 if A is the transpose of what the rule is for
  Index tiles;  // along a side
  Index first_tile = 0;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    T* const memory = static_cast<T*>(team.team_shmem().get_shmem(2 * Tile<T>::bytes));
    const Tile<T> lower{memory}, upper{memory + Tile<T>::size * Tile<T>::pitch};
    // Columns c and tiles - 1 - c of the triangle have tiles + 1 tiles together.
    const Index pair = (first_tile + team.league_rank()) / (tiles + 1);
    const Index place = first_tile + team.league_rank() - pair * (tiles + 1);
    const bool is_left = place < tiles - pair;
    const Index col = is_left ? pair : tiles - 1 - pair;
    const Index row = is_left ? pair + place : place - 1;
    if (!is_left && col == pair) return;
    const auto below = Tile<T>::part(A, row, col), above = Tile<T>::part(A, col, row);
    Tile<T>::set(team, lower, below.rows, below.cols, [&](int i, int j) { return below(i, j); });
    Tile<T>::set(team, upper, above.rows, above.cols, [&](int i, int j) { return above(i, j); });
    team.team_barrier();
    Tile<T>::set(team, below, below.rows, below.cols,
                 [&](int i, int j) { return Rule::of(sign * (row == col ? i - j : 1), lower(i, j), upper(j, i)); });
    if (row == col) return;
    Tile<T>::set(team, above, above.rows, above.cols,
                 [&](int i, int j) { return Rule::of(-sign, upper(i, j), lower(j, i)); });
  }
};

template <class Rule, class Exec, class T>
void mirror_elements(const char* label, const Exec& exec, const Strided<T>& A) {
  const bool by_rows = A.col_stride < A.row_stride;
  const Index tiles = divide_up(A.rows, Tile<T>::size);
  for_each_tile(label, exec, divide_up(tiles, 2) * (tiles + 1), 2 * Tile<T>::bytes,
                MirrorTiles<T, Rule>{by_rows ? A.transposed() : A, by_rows ? -1 : 1, tiles});
}

// Zeroes the elements above the diagonal. Each team handles one column, or one row if rows have the shorter stride.
template <class T>
struct ZeroLines {
  Strided<T> A;
  bool by_rows;
  Index first_tile = 0;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index line = first_tile + team.league_rank();
    const auto part = by_rows ? A.block(line, line + 1, 1, A.cols - line - 1).transposed()
                              : A.block(0, line, smaller(line, A.rows), 1);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, part.rows), [&](Index i) { part(i) = T{}; });
  }
};

template <class Exec, class T>
void zero_above_diagonal(const Exec& exec, const Strided<T>& A) {
  const bool by_rows = A.col_stride < A.row_stride;
  for_each_tile("Lamina::zero_upper", exec, by_rows ? smaller(A.rows, A.cols) : A.cols, 0, ZeroLines<T>{A, by_rows});
}

// The rules for mirror_elements. `below` is positive below the diagonal, zero on it, and negative above it.
struct HermitianPart {
  template <class T>
  KOKKOS_FUNCTION static T of(int /*below*/, const T& element, const T& mirror) {
    // Halving first would lose the last bit of a subnormal number, and adding first could overflow.
    return same_value(element, conjugate(mirror)) ? element : Real<T>(0.5) * element + Real<T>(0.5) * conjugate(mirror);
  }
};

struct SkewFromUpper {
  template <class T>
  KOKKOS_FUNCTION static T of(int below, const T& element, const T& mirror) {
    return below < 0 ? element : below > 0 ? -conjugate(mirror) : from_parts<T>(0, imag_part(element));
  }
};

}  // namespace Lamina::Impl
