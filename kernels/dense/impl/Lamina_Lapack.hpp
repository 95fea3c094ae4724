// The calls of the host's BLAS and LAPACK, on column-major operands whose extents fit 32 bits.
#pragma once

#include "core/Lamina_Op.hpp"
#include "core/impl/Lamina_BlasArguments.hpp"

namespace Lamina::Impl {

// A member without a comment does what the member of DenseKernels with the same name does.
template <class T>
struct Lapack {
  static void gemm(Op op_a, Op op_b, Real<T> alpha, const Strided<const T>& A, const Strided<const T>& B, Real<T> beta,
                   const Strided<T>& C);
  static void herk(Real<T> alpha, const Strided<const T>& A, Real<T> beta, const Strided<T>& C);
  static void solve(Op op, const Strided<const T>& L, const Strided<T>& B);
  static void factor(const Strided<T>& panel);
  static void solve_on_both_sides(const Strided<const T>& L, const Strided<T>& S);

  // Overwrites a Hermitian matrix, given by its upper triangle, with its eigenvectors. The eigenvalues rise. Returns
  // whether it has succeeded.
  static bool eigenpairs(const Strided<T>& A, Real<T>* values);
};

}  // namespace Lamina::Impl
