// The portable kernels of a sparse product. A thread makes one row of A B, by merging the rows of B that A's row names.
// That needs memory only for each entry of A, however many columns and terms there are.
#pragma once

#include "core/impl/Lamina_Parallel.hpp"
#include "kernels/algebra/impl/Lamina_Sparse.hpp"

namespace Lamina::Impl {

// The rest of a row of B.
struct RowCursor {
  Index entry;
  Index end;
};

// With no columns in C, it writes the length of each row into C's row map.
struct MergeRows {
  CsrLayout A;
  CsrLayout B;
  CsrLayout C;
  RowCursor* cursors;

  // Restores the order of a binary heap, which has the least column on top, below one of its nodes.
  KOKKOS_FUNCTION void sift_down(RowCursor* heap, Index size, Index node) const {
    const RowCursor moving = heap[node];
    for (Index child = 2 * node + 1; child < size; node = child, child = 2 * node + 1) {
      if (child + 1 < size && B.columns[heap[child + 1].entry] < B.columns[heap[child].entry]) ++child;
      if (B.columns[moving.entry] <= B.columns[heap[child].entry]) break;
      heap[node] = heap[child];
    }
    heap[node] = moving;
  }

  KOKKOS_FUNCTION void operator()(Index row) const {
    RowCursor* const heap = cursors + A.row_map[row];
    Index size = 0;
    for (Index a = A.row_map[row]; a < A.row_map[row + 1]; ++a) {
      const Index k = A.columns[a];
      if (B.length(k) > 0) heap[size++] = {B.row_map[k], B.row_map[k + 1]};
    }
    for (Index node = size / 2; node-- > 0;) sift_down(heap, size, node);
    Index length = 0;
    for (Index last_column = -1; size > 0; sift_down(heap, size, 0)) {
      const Index column = B.columns[heap->entry];
      if (column != last_column) {
        if (C.columns) C.columns.set(C.row_map[row] + length, column);
        last_column = column;
        ++length;
      }
      if (++heap->entry == heap->end) *heap = heap[--size];
    }
    if (!C.columns) C.row_map.set(row, length);
  }
};

template <class Exec>
void merge_product_rows(const Exec& exec, const CsrLayout& A, const CsrLayout& B, const CsrLayout& C) {
  Arena temporary = arena_in<typename Exec::memory_space>(exec);
  auto* const cursors = temporary.allocate<RowCursor>("Lamina::spgemm::cursors", A.nnz);
  for_each_index("Lamina::spgemm::merge", exec, A.rows, MergeRows{A, B, C, cursors});
  fence(exec);
}

template <class T>
struct AddProductTerms {
  Sparse<const T> A;
  Sparse<const T> B;
  Sparse<T> C;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index begin = C.csr.row_map[row], end = C.csr.row_map[row + 1];
    for (Index c = begin; c < end; ++c) C.values[c] = T{};
    for (Index a = A.csr.row_map[row]; a < A.csr.row_map[row + 1]; ++a) {
      const Index k = A.csr.columns[a];
      Index c = begin;
      for (Index b = B.csr.row_map[k]; b < B.csr.row_map[k + 1]; ++b) {
        const Index column = B.csr.columns[b];
        c = first_where(c, end, [&](Index other) { return C.csr.columns[other] >= column; });
        C.values[c] += A.values[a] * B.values[b];
      }
    }
  }
};

}  // namespace Lamina::Impl
