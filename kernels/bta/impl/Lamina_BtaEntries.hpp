// Copies and checks entries between a Hermitian CSR matrix and block tridiagonal storage.
#pragma once

#include "formats/impl/Lamina_Pattern.hpp"
#include "kernels/bta/impl/Lamina_BtaLayout.hpp"
#include "kernels/dense/impl/Lamina_MirrorTiles.hpp"

namespace Lamina::Impl {

// A CSR matrix with sorted rows, which stores one triangle or both. An entry (i, j) without its mirror image (j, i)
// stands for both positions. If both are stored, their mean is used.
template <class T>
struct HermitianEntries {
  CsrLayout csr;
  ValueMap map;
  Strided<const T> values;

  KOKKOS_FUNCTION T value(Index entry) const { return entry < 0 ? T{} : map.gather(values, entry); }

  // The value at a position, given the indices of its entry and of the mirror image. -1 means that one is not stored.
  KOKKOS_FUNCTION T hermitian_value(Index entry, Index mirror) const {
    if (entry < 0 || mirror < 0) return entry < 0 ? conjugate(value(mirror)) : value(entry);
    const T a = value(entry);
    // A factorisation ignores the imaginary part of the diagonal, so a NaN there is moved into the real part.
    return entry == mirror ? convert<T>(real_part(a) + 0 * imag_part(a)) : HermitianPart::of(0, a, value(mirror));
  }
};

template <class T>
struct HermitianWindow {
  HermitianEntries<T> Q;
  Index first_row;
  Index first_col;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    return Q.hermitian_value(Q.csr.find(first_row + i, first_col + j), Q.csr.find(first_col + j, first_row + i));
  }
};

// Copies CSR entries into the diagonal and off-diagonal blocks of panels. `lanes` work items share each row.
template <class T>
struct ScatterRows {
  HermitianEntries<T> Q;
  BtaBlocks<T> blocks;
  Index first_block;
  Index first_panel;
  int lanes;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index size = blocks.size;
    const Index number = item / lanes / (2 * size);
    const Index place = item / lanes % (2 * size);
    const Index panel_block = first_block + number;
    const Index next = blocks.next(panel_block);
    if (place >= size && next < 0) return;
    const Panel<T> panel = blocks.panel(first_panel + number);
    const Index row = place < size ? panel_block * size + place : next * size + place - size;
    for (Index entry = Q.csr.row_map[row] + item % lanes; entry < Q.csr.row_map[row + 1]; entry += lanes) {
      const Index column = Q.csr.columns[entry];
      const Index block = blocks.block_of(column);
      if (block != panel_block && !(place < size && block == next)) continue;
      const Index mirror = Q.csr.find(column, row);
      if (column > row && mirror >= 0) continue;
      const T value = Q.hermitian_value(entry, mirror);
      const Index j = column - block * size;
      if (block == panel_block && place >= j) {
        panel(place, j) = value;
      } else {
        panel(block == panel_block ? j : size + j, place) = conjugate(value);
      }
    }
  }
};

// Fills `number` panels with the blocks from `first_block` on.
template <class Exec, class T>
void scatter_panels(const Exec& exec, const HermitianEntries<T>& Q, const BtaBlocks<T>& blocks, Index first_block,
                    Index first_panel, Index number) {
  const Index columns = number * blocks.size;
  zero_elements(exec, Strided<T>::contiguous(blocks.panel(first_panel).data, columns * blocks.pitch()));
  const int lanes = gpu_schedule<Exec>() ? 16 : 1;
  for_each_index("Lamina::bta::scatter", exec, 2 * columns * lanes,
                 ScatterRows<T>{Q, blocks, first_block, first_panel, lanes});
  assign("Lamina::bta::scatter_arrow", exec, blocks.arrows(first_panel, number),
         HermitianWindow<T>{Q, blocks.body(), first_block * blocks.size});
}

template <class Exec, class T>
void scatter_tip(const Exec& exec, const HermitianEntries<T>& Q, const BtaBlocks<T>& blocks) {
  assign("Lamina::bta::scatter_arrow", exec, blocks.tip(), HermitianWindow<T>{Q, blocks.body(), blocks.body()});
}

// Finds the first entry for which a test holds, as row * 2^31 + column.
template <class Test>
struct FirstEntry {
  CsrLayout csr;
  Test test;

  KOKKOS_FUNCTION Index operator()(Index piece) const {
    Index first = nowhere;
    csr.for_each_entry(piece, [&](const Entry& e) {
      if (first == nowhere && test(e)) first = (e.row << 31) + e.column;
    });
    return first;
  }
};

struct Position {
  Index row = -1;
  Index column = -1;
};

template <class Exec, class Test>
Position first_entry(const Exec& exec, const CsrLayout& layout, const Test& test) {
  const CsrLayout csr = scheduled<Exec>(layout);
  const Index found = min_over("Lamina::bta::check", exec, csr.pieces(), FirstEntry<Test>{csr, test});
  return found == nowhere ? Position{} : Position{found >> 31, found & max_int32};
}

struct IsOutside {
  BtaLayout layout;

  KOKKOS_FUNCTION bool operator()(const Entry& e) const { return !layout.holds(e.row, e.column); }
};

struct HasMirrorEntry {
  CsrLayout csr;

  KOKKOS_FUNCTION bool operator()(const Entry& e) const { return e.row < e.column && csr.find(e.column, e.row) >= 0; }
};

// Allows for rounding errors, relative to the entry and also to the diagonal, as the entry may come from cancellation.
template <class T>
struct ViolatesHermitian {
  HermitianEntries<T> Q;
  bool has_both_triangles;
  Real<T> tolerance;

  KOKKOS_FUNCTION Real<T> root_of_diagonal(Index i) const { return square_root(magnitude(Q.value(Q.csr.find(i, i)))); }

  KOKKOS_FUNCTION bool operator()(const Entry& e) const {
    if (!has_both_triangles && e.row != e.column) return false;
    const T value = Q.value(e.number);
    const Real<T> difference = magnitude(value - conjugate(Q.value(Q.csr.find(e.column, e.row))));
    return difference > tolerance * magnitude(value) && is_finite(difference) &&
           difference > tolerance * root_of_diagonal(e.row) * root_of_diagonal(e.column);
  }
};

template <class Exec>
void check_structure(const char* operation, const Exec& exec, const CsrLayout& csr, const BtaShape& shape) {
  const BtaLayout layout = BtaLayout::of(shape);
  if (const auto [row, column] = first_entry(exec, csr, IsOutside{layout}); row >= 0) {
    fail(operation, "the entry at row ", row, ", column ", column, " couples the blocks ", layout.block_of(row),
         " and ", layout.block_of(column), ", and so lies outside ", describe(shape));
  }
}

template <class Exec, class T>
void check_hermitian(const char* operation, const Exec& exec, const HermitianEntries<T>& Q) {
  const bool has_both_triangles = first_entry(exec, Q.csr, HasMirrorEntry{Q.csr}).row >= 0;
  const ViolatesHermitian<T> test{Q, has_both_triangles, 1024 * machine_epsilon<Real<T>>};
  if (const auto [row, column] = first_entry(exec, Q.csr, test); row >= 0) {
    fail(operation, "the matrix is not Hermitian: the entry at row ", row, ", column ", column,
         row == column ? " is not real" : " differs from its mirror image; store one triangle, or all of both");
  }
}

template <class T>
struct GatherEntry {
  BtaBlocks<T> blocks;
  Strided<T> values;

  KOKKOS_FUNCTION void operator()(const Entry& e) const { values(e.number) = blocks.element(e.row, e.column); }
};

template <class T>
struct DiagonalValue {
  BtaBlocks<T> blocks;

  KOKKOS_FUNCTION Real<T> operator()(Index i, Index /*column*/) const { return real_part(blocks.on_diagonal(i)); }
};

}  // namespace Lamina::Impl
