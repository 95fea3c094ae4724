// The plain reference for the sparse algebra. Results have sorted rows.
#pragma once

#include "Plain.hpp"

namespace Testing {

Sparse sparse_product(const Sparse& A, const Sparse& B);
Sparse sparse_sum(Number alpha, const Sparse& A, Number beta, const Sparse& B);
Sparse kronecker(const Sparse& A, const Sparse& B);
Sparse on_one_diagonal(const Sparse& A, const Sparse& B);
Sparse selected(const Sparse& A, const std::vector<Index>& rows, const std::vector<Index>& cols);

std::vector<Index> random_permutation(Random& random, Index size);

}  // namespace Testing
