// The plain reference for block tridiagonal matrices: dense arithmetic that knows nothing of blocks.
#pragma once

#include "PlainDense.hpp"
#include "kernels/bta/Lamina_BtaShape.hpp"

namespace Testing {

// Positive definite, of small integers, with both triangles; each position of the structure is stored with this chance.
Sparse random_bta(Random& random, const Lamina::BtaShape& shape, bool complex, double density);

// The entries for which keep(row, column) holds.
Sparse filtered(const Sparse& A, const std::function<bool(Index, Index)>& keep);

// The elements of A at the entries of a pattern.
Dense at_entries(const Dense& A, const Sparse& pattern);

// By Gauss-Jordan elimination, for a positive definite matrix.
std::pair<Dense, double> inverse_and_log_determinant(Dense A);

// The rows and columns in reverse Cuthill-McKee order.
Sparse with_narrow_band(const Sparse& A);

}  // namespace Testing
