#pragma once

#include "core/impl/Lamina_Indices.hpp"

namespace Lamina::Impl {

// A View of rank 0, 1 or 2 with its layout, memory space and traits erased.
template <class T>
struct Strided {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;

  static Strided contiguous(T* data, Index size) { return {data, size, 1, 1, 0}; }
  static Strided column_major(T* data, Index rows, Index cols) { return {data, rows, cols, 1, rows}; }

  LAMINA_INLINE T& operator()(Index row, Index col = 0) const { return data[row * row_stride + col * col_stride]; }

  LAMINA_INLINE Strided columns(Index first, Index count) const { return block(0, first, rows, count); }

  LAMINA_INLINE Strided block(Index first_row, Index first_col, Index row_count, Index col_count) const {
    T* first = row_count == 0 || col_count == 0 ? data : &(*this)(first_row, first_col);
    return {first, row_count, col_count, row_stride, col_stride};
  }

  LAMINA_INLINE Strided transposed() const { return {data, cols, rows, col_stride, row_stride}; }

  LAMINA_INLINE Index size() const { return rows * cols; }

  bool has_contiguous_columns() const { return row_stride == 1 || rows <= 1; }

  LAMINA_INLINE Strided<const T> as_const() const { return {data, rows, cols, row_stride, col_stride}; }
};

template <class T, class U>
bool same_elements(const Strided<T>& a, const Strided<U>& b) {
  return static_cast<const void*>(a.data) == b.data && a.rows == b.rows && a.cols == b.cols &&
         (a.rows <= 1 || a.row_stride == b.row_stride) && (a.cols <= 1 || a.col_stride == b.col_stride);
}

}  // namespace Lamina::Impl
