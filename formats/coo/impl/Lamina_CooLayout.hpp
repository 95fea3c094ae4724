#pragma once

#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

// Triplets in any order. It has no lanes: products scatter.
struct CooLayout : Shape {
  Indices row_indices;
  Indices columns;
  bool has_negative = false;

  LAMINA_INLINE Index slots() const { return nnz; }
  LAMINA_INLINE Index pieces() const { return nnz; }

  template <class Visit>
  LAMINA_INLINE void for_each_entry(Index piece, const Visit& visit) const {
    visit(Entry{row_indices[piece], columns[piece], piece, piece});
  }
};

}  // namespace Lamina::Impl
