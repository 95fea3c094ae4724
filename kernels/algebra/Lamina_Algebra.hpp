/// \file
/// Products, sums and parts of sparse matrices.
///
/// An operand is a CsrMatrix or a KokkosSparse::CrsMatrix, whose rows may be unsorted or have repeats. All operands of
/// a call have one scalar type. A result is a CsrMatrix with sorted rows, whose pattern depends on the operands'
/// patterns alone.
///
/// Each operation has two forms. The first returns a new matrix, and synchronises. It throws Error if the shapes do not
/// fit, or if the result is too large for its index types or the memory. The second takes such a result as its last
/// argument, and *refills* its values from operands with the same indices as before; it throws Error for others. It
/// allocates nothing, and synchronises only to compare the indices of a CrsMatrix that is unsorted or unmanaged, or
/// that lies in other arrays than before.
#pragma once

#include "kernels/algebra/impl/Lamina_AlgebraArguments.hpp"

namespace Lamina {

/// Returns A B.
template <class Exec, class Left, class Right>
Impl::ResultOf<Left, Right> spgemm(const Exec& exec, const Left& A, const Right& B) {
  return Impl::new_result<Impl::ResultOf<Left, Right>>(Impl::operation_on<Impl::Spgemm>(exec, A, B));
}

/// Refills C = A B.
template <class Exec, class Left, class Right, class Result>
void spgemm(const Exec& exec, const Left& A, const Right& B, const Result& C) {
  Impl::refill(Impl::operation_on<Impl::Spgemm>(exec, A, B), C);
}

/// Returns P^H A P, the coarse matrix of multigrid. The result's plan holds P^H and A P.
template <class Exec, class Prolongation, class Fine>
Impl::ResultOf<Prolongation, Fine> galerkin(const Exec& exec, const Prolongation& P, const Fine& A) {
  return Impl::new_result<Impl::ResultOf<Prolongation, Fine>>(Impl::operation_on<Impl::Galerkin>(exec, P, A));
}

/// Refills G = P^H A P.
template <class Exec, class Prolongation, class Fine, class Result>
void galerkin(const Exec& exec, const Prolongation& P, const Fine& A, const Result& G) {
  Impl::refill(Impl::operation_on<Impl::Galerkin>(exec, P, A), G);
}

/// Returns alpha A + beta B, on the union of the two patterns. alpha and beta are numbers or rank-0 Views; one that is
/// zero leaves its matrix's values unread.
template <class Exec, class Alpha, class Left, class Beta, class Right>
Impl::ResultOf<Left, Right> spadd(const Exec& exec, const Alpha& alpha, const Left& A, const Beta& beta,
                                  const Right& B) {
  return Impl::new_result<Impl::ResultOf<Left, Right>>(Impl::sum_of(exec, alpha, A, beta, B, {}));
}

/// Refills S = alpha A + beta B. alpha and beta may differ from before.
template <class Exec, class Alpha, class Left, class Beta, class Right, class Result>
void spadd(const Exec& exec, const Alpha& alpha, const Left& A, const Beta& beta, const Right& B, const Result& S) {
  Impl::refill(Impl::sum_of(exec, alpha, A, beta, B, Impl::strided(S.values())), S);
}

/// Returns the Kronecker product of A and B, whose block (i, j) is A(i, j) B.
template <class Exec, class Left, class Right>
Impl::ResultOf<Left, Right> kron(const Exec& exec, const Left& A, const Right& B) {
  return Impl::new_result<Impl::ResultOf<Left, Right>>(Impl::operation_on<Impl::Kron>(exec, A, B));
}

/// Refills K, the Kronecker product of A and B.
template <class Exec, class Left, class Right, class Result>
void kron(const Exec& exec, const Left& A, const Right& B, const Result& K) {
  Impl::refill(Impl::operation_on<Impl::Kron>(exec, A, B), K);
}

/// Returns the matrix with A at its top left and B at its bottom right. Neither need be square.
template <class Exec, class Left, class Right>
Impl::ResultOf<Left, Right> block_diagonal(const Exec& exec, const Left& A, const Right& B) {
  return Impl::new_result<Impl::ResultOf<Left, Right>>(Impl::operation_on<Impl::BlockDiagonal>(exec, A, B));
}

/// Refills D, the block diagonal matrix of A and B.
template <class Exec, class Left, class Right, class Result>
void block_diagonal(const Exec& exec, const Left& A, const Right& B, const Result& D) {
  Impl::refill(Impl::operation_on<Impl::BlockDiagonal>(exec, A, B), D);
}

/// Returns W with W(i, j) = A(rows(i), cols(j)). `rows` and `cols` are rank-1 Views of integers, in any order and with
/// repeats if need be; two permutations reorder A. Throws Error for an index outside A.
template <class Exec, class Csr, class Rows, class Cols>
Impl::ResultOf<Csr, Csr> submatrix(const Exec& exec, const Csr& A, const Rows& rows, const Cols& cols) {
  return Impl::new_result<Impl::ResultOf<Csr, Csr>>(Impl::part_of(exec, A, rows, cols));
}

/// Refills W(i, j) = A(rows(i), cols(j)). The two Views must hold the same indices as before. It synchronises to
/// compare them if they are unmanaged, or are other Views than before.
template <class Exec, class Csr, class Rows, class Cols, class Result>
void submatrix(const Exec& exec, const Csr& A, const Rows& rows, const Cols& cols, const Result& W) {
  Impl::refill(Impl::part_of(exec, A, rows, cols), W);
}

}  // namespace Lamina
