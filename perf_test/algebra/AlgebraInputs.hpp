// The second operands of the algebra benchmark, which are made from the matrix that it is given.
#pragma once

#include <Lamina.hpp>

#include "AlgebraPeers.hpp"

namespace Bench {

using Csr = Lamina::CsrMatrix<double, Exec, int, int>;

Arrays arrays_of(const Csr& A);

// The prolongation of smoothed aggregation: greedy aggregates of neighbours, after one step of Jacobi with weight 2/3.
Csr smoothed_aggregates(const Csr& A);

// A with each column moved one place to the left, so that the two patterns share some entries and not others.
Csr with_columns_rotated(const Csr& A);

// The entries of A, with a row index for each in place of the row map: column by column, or scattered.
Arrays triplets_of(const Csr& A, bool scattered);

}  // namespace Bench
