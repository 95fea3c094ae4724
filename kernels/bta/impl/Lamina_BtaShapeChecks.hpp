#pragma once

#include "core/impl/Lamina_Indices.hpp"
#include "core/impl/Lamina_Messages.hpp"
#include "kernels/bta/Lamina_BtaShape.hpp"

namespace Lamina::Impl {

inline std::string describe(const BtaShape& shape) {
  return text(shape.num_blocks, " blocks of ", shape.block_size, " and an arrow of ", shape.arrow_size);
}

// Returns the number of rows.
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

}  // namespace Lamina::Impl
