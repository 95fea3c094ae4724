// Must not compile: each call fails in a static_assert of its own, and CheckWrongTypes.cmake looks for the words.
#include <Lamina.hpp>

void wrong_calls(const Lamina::CsrMatrix<double>& A, const Lamina::CsrMatrix<Kokkos::complex<double>>& C) {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double*> x;
  const Kokkos::View<float*> single;
  Lamina::spmv(exec, 1, A, x, 0, Kokkos::View<double**>());       // expect: must all have rank 1, or all have rank 2
  Lamina::spmv(exec, 1, A, x, 0, Kokkos::View<const double*>());  // expect: the output vector must not be const
  Lamina::spmv(exec, 1, A, single, 0, x);                         // expect: must all have the same scalar type
  Lamina::spmv(exec, 1, A, single, 0, single);                    // expect: at least the precision of the matrix
  Lamina::spmv(exec, 1, C, x, 0, x);                              // expect: a complex matrix needs complex vectors
  Lamina::spmv(exec, x, A, x, 0, x);                              // expect: must be numbers or rank-0 Views
  Lamina::spmv(exec, 1, 2.0, x, 0, x);                            // expect: the matrix must be one of Lamina
  A.update_values(exec, single);                                  // expect: update_values takes a View of the matrix
  Lamina::CsrMatrix<double>(0, 0, A.entries(), A.entries(), x);   // expect: must hold its Scalar, Ordinal and Offset
  Lamina::apply(exec, Lamina::Operator<float>(), x, x);  // expect: an Operator takes vectors of its own Scalar type
  Lamina::spgemm(exec, A, C);           // expect: the matrices of a sparse product or sum must have one Scalar type
  Lamina::scale_rows(exec, single, A);  // expect: a matrix is scaled by a rank-1 View of its Scalar type

  const Lamina::MultiVector<double> V;
  const Kokkos::View<double**, Kokkos::LayoutRight> right;
  Lamina::dot(exec, right, x, x);          // expect: the first operand of a reduction must be a MultiVector
  Lamina::dot(exec, V, right, x);          // expect: dot takes w and h both of rank 1 or both of rank 2
  Lamina::mult(exec, 1, V, single, 0, x);  // expect: vectors and their coefficients must have one scalar type
  Lamina::scale(exec, 2, Lamina::MultiVector<const double>());  // expect: an output must not be const
  Lamina::orthogonalize(exec, V, V, x);                         // expect: orthonormalize takes a block

  const Lamina::Solver<double> solver(exec, C);  // expect: a solver takes a matrix of its own Scalar type
  Lamina::solve(exec, solver, single, single);   // expect: a Solver takes vectors of its own Scalar type
}
