#pragma once

#include "kernels/bta/impl/Lamina_BtaLayout.hpp"
#include "kernels/dense/impl/Lamina_DenseArguments.hpp"

namespace Lamina {

/// Copies block column `j` of a sparse block tridiagonal matrix into the dense `block`. `A` is a CsrMatrix or a
/// KokkosSparse::CrsMatrix that holds its lower triangle, or both. `block` has 2 block_size + arrow_size rows and
/// block_size columns. It gets the diagonal block as `A` stores it, the block below (zeros, for the last `j`), and the
/// arrow's block.
///
/// Throws Error if `A` does not have the size of `shape`, or there is no block column `j`.
template <class Exec, class Csr, class Block>
void extract_supernode(const Exec& exec, const Csr& A, const BtaShape& shape, std::int64_t j, const Block& block) {
  using namespace Impl;
  const auto source = window_source<Exec>("extract_supernode", A, block);
  const auto out = strided(block);
  const auto [size, count, arrow] = shape;
  check_shape("extract_supernode", shape, source.layout.rows, source.layout.cols);
  if (j < 0 || j >= count) fail("extract_supernode", "there is no block column ", j, " among ", count);
  Checks("extract_supernode").output("block", out).shape(2 * size + arrow, size, "two blocks and the arrow");
  zero_elements(exec, out);
  add_window(exec, source, j * size, j * size, out.block(0, 0, j + 1 < count ? 2 * size : size, size));
  add_window(exec, source, count * size, j * size, out.block(2 * size, 0, arrow, size));
}

}  // namespace Lamina
