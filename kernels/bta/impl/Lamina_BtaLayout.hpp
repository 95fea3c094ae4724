// The storage of a block tridiagonal matrix with an arrowhead (BTA), its factor and its selected inverse. The arrowhead
// is a few dense last rows and columns. The tip is the square where they meet, and the body is all other rows.
#pragma once

#include "core/impl/Lamina_Messages.hpp"
#include "core/impl/Lamina_Scalar.hpp"
#include "core/impl/Lamina_Strided.hpp"
#include "kernels/bta/Lamina_BtaShape.hpp"

namespace Lamina::Impl {

inline std::string describe(const BtaShape& shape) {
  return text(shape.num_blocks, " blocks of ", shape.block_size, " and an arrow of ", shape.arrow_size);
}

// Throws for an invalid shape, and otherwise returns the number of rows.
inline Index check_shape(const char* operation, const BtaShape& shape) {
  const auto [size, count, arrow] = shape;
  if (smaller(size, smaller(count, arrow)) < 0 || larger(size, larger(count, arrow)) > max_int32 ||
      size * count + arrow > max_int32) {
    fail(operation, "the shape, ", describe(shape), ", is negative or has more than ", max_int32, " rows");
  }
  return size * count + arrow;
}

inline void check_shape(const char* operation, const BtaShape& shape, Index rows, Index cols) {
  const Index size = check_shape(operation, shape);
  if (rows != size || cols != size) {
    fail(operation, "the matrix is ", rows, " x ", cols, ", but ", describe(shape), " make ", size, " x ", size);
  }
}

// Blocks are eliminated from both ends towards the middle, and the tip last. Unlike a split into more parts, this adds
// no fill and no work. Each block has a column-major panel, which holds from top to bottom: the diagonal block, the
// off-diagonal block that couples it to the block eliminated next, and its columns of the arrowhead.
struct BtaLayout {
  Index size = 0;
  Index count = 0;
  Index arrow = 0;

  // A shape whose blocks have no rows is treated as having no blocks.
  static BtaLayout of(const BtaShape& shape) {
    const bool has_blocks = shape.block_size > 0 && shape.num_blocks > 0;
    return {has_blocks ? shape.block_size : 0, has_blocks ? shape.num_blocks : 0, shape.arrow_size};
  }

  LAMINA_INLINE Index body() const { return size * count; }
  LAMINA_INLINE Index rows() const { return body() + arrow; }
  LAMINA_INLINE Index middle() const { return count / 2; }
  LAMINA_INLINE Index next(Index block) const {
    return block < middle() ? block + 1 : block > middle() ? block - 1 : -1;
  }

  // The tip counts as one more block.
  LAMINA_INLINE Index block_of(Index row) const {
    return row < body() ? static_cast<unsigned>(row) / static_cast<unsigned>(size) : count;
  }

  LAMINA_INLINE bool holds(Index row, Index column) const {
    const Index a = block_of(row), b = block_of(column);
    return larger(a, b) == count || larger(a, b) - smaller(a, b) <= 1;
  }

  // A block's place in the order of elimination, with the first side before the second. The map is its own inverse.
  LAMINA_INLINE Index elimination_step(Index block) const {
    return block < middle() || block == count ? block : middle() + count - 1 - block;
  }

  LAMINA_INLINE Index coupling_rows() const { return count > 1 ? size : 0; }
  LAMINA_INLINE Index panel_rows() const { return size + coupling_rows() + arrow; }

  // The leading dimension of a panel, rounded up so that loads are aligned.
  LAMINA_INLINE Index pitch() const { return round_up(panel_rows(), panel_rows() < 128 ? 2 : 16); }
};

template <class T>
struct Panel : Strided<T> {
  Index coupling_rows;

  LAMINA_INLINE Strided<T> diagonal() const { return this->block(0, 0, this->cols, this->cols); }
  LAMINA_INLINE Strided<T> coupling() const { return this->block(this->cols, 0, coupling_rows, this->cols); }
  LAMINA_INLINE Strided<T> arrow() const {
    return this->block(this->cols + coupling_rows, 0, this->rows - this->cols - coupling_rows, this->cols);
  }
};

// The layout with its values: the panels side by side, and then the tip.
template <class T>
struct BtaBlocks : BtaLayout {
  T* data = nullptr;
  Index panels = 0;  // the number stored: all, or a few in a factorisation that discards its factor

  Index elements() const { return panels * size * pitch() + arrow * arrow; }

  LAMINA_INLINE Panel<T> panel(Index first, Index number = 1) const {
    return {{data + first * size * pitch(), panel_rows(), number * size, 1, pitch()}, coupling_rows()};
  }

  // The arrowhead rows of `number` consecutive panels, as one matrix.
  LAMINA_INLINE Strided<T> arrows(Index first, Index number) const {
    return panel(first, number).block(size + coupling_rows(), 0, arrow, number * size);
  }

  LAMINA_INLINE Strided<T> tip() const { return {data + panels * size * pitch(), arrow, arrow, 1, arrow}; }

  LAMINA_INLINE T& on_diagonal(Index row) const {
    return row < body() ? data[row * pitch() + row - block_of(row) * size] : tip()(row - body(), row - body());
  }

  // An element of the Hermitian matrix, for which holds() must be true. Diagonal blocks store their lower triangle.
  LAMINA_INLINE T element(Index row, Index column) const {
    if (row == column) return convert<T>(real_part(on_diagonal(row)));
    const Index a = block_of(row), b = block_of(column);
    const bool is_stored = a == b || larger(a, b) == count ? row > column : next(b) == a;
    const Index i = is_stored ? row : column, j = is_stored ? column : row;
    const Index column_block = is_stored ? b : a, row_block = is_stored ? a : b;
    if (column_block == count) return conjugate_if(!is_stored, tip()(i - body(), j - body()));
    const Index first = row_block == column_block ? 0 : row_block == count ? size + coupling_rows() : size;
    return conjugate_if(!is_stored, data[j * pitch() + first + i - row_block * size]);
  }
};

}  // namespace Lamina::Impl
