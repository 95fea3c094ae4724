// Calls the host's BLAS and LAPACK through their Fortran interface.
#include "kernels/dense/impl/Lamina_Lapack.hpp"

#include <vector>

// The last arguments are the lengths of Fortran's strings.
using Int = const int*;
using Letter = const char*;
using Length = std::size_t;
using Gemm = void(Letter, Letter, Int, Int, Int, const void*, const void*, Int, const void*, Int, const void*, void*,
                  Int, Length, Length);
using Herk = void(Letter, Letter, Int, Int, const void*, const void*, Int, const void*, void*, Int, Length, Length);
using Trsm = void(Letter, Letter, Letter, Letter, Int, Int, const void*, const void*, Int, void*, Int, Length, Length,
                  Length, Length);
using Potrf = void(Letter, Int, void*, Int, int*, Length);
using Syev = void(Letter, Letter, Int, void*, Int, void*, void*, Int, int*, Length, Length);
using Heev = void(Letter, Letter, Int, void*, Int, void*, void*, Int, void*, int*, Length, Length);

extern "C" {
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
Herk ssyrk_, dsyrk_, cherk_, zherk_;
Trsm strsm_, dtrsm_, ctrsm_, ztrsm_;
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
Syev ssyev_, dsyev_;
Heev cheev_, zheev_;
}

namespace Lamina::Impl {
namespace {

Letter letter(Op op) { return op == Op::none ? "N" : op == Op::transpose ? "T" : "C"; }

// Fortran takes every number by its address.
struct Extents {
  int rows;
  int cols;
  int leading;

  template <class T>
  explicit Extents(const Strided<T>& A)
      : rows(static_cast<int>(A.rows)), cols(static_cast<int>(A.cols)), leading(leading_dimension(A)) {}
};

template <class T>
void trsm(Letter side, Op op, const Strided<const T>& L, const Strided<T>& B) {
  const Extents l(L), b(B);
  const T one = convert<T>(1);
  for_type<T>(strsm_, dtrsm_, ctrsm_, ztrsm_)(side, "L", letter(op), "N", &b.rows, &b.cols, &one, L.data, &l.leading,
                                              B.data, &b.leading, 1, 1, 1, 1);
}

}  // namespace

template <class T>
void Lapack<T>::gemm(Op op_a, Op op_b, Real<T> alpha, const Strided<const T>& A, const Strided<const T>& B,
                     Real<T> beta, const Strided<T>& C) {
  const Extents a(A), b(B), c(C);
  const T factors[] = {convert<T>(alpha), convert<T>(beta)};
  for_type<T>(sgemm_, dgemm_, cgemm_, zgemm_)(letter(op_a), letter(op_b), &c.rows, &c.cols,
                                              op_a == Op::none ? &a.cols : &a.rows, factors, A.data, &a.leading, B.data,
                                              &b.leading, factors + 1, C.data, &c.leading, 1, 1);
}

template <class T>
void Lapack<T>::herk(Real<T> alpha, const Strided<const T>& A, Real<T> beta, const Strided<T>& C) {
  const Extents a(A), c(C);
  for_type<T>(ssyrk_, dsyrk_, cherk_, zherk_)("L", "N", &c.rows, &a.cols, &alpha, A.data, &a.leading, &beta, C.data,
                                              &c.leading, 1, 1);
}

template <class T>
void Lapack<T>::solve(Op op, const Strided<const T>& L, const Strided<T>& B) {
  trsm("L", op, L, B);
}

template <class T>
void Lapack<T>::factor(const Strided<T>& panel) {
  const Extents p(panel);
  int info = 0;
  for_type<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_)("L", &p.cols, panel.data, &p.leading, &info, 1);
  if (info != 0) panel(0, 0) = convert<T>(quiet_nan<Real<T>>);
  if (p.rows > p.cols)
    trsm("R", Op::adjoint, panel.block(0, 0, p.cols, p.cols).as_const(),
         panel.block(p.cols, 0, p.rows - p.cols, p.cols));
}

template <class T>
void Lapack<T>::solve_on_both_sides(const Strided<const T>& L, const Strided<T>& S) {
  trsm("R", Op::none, L, S);
  trsm("L", Op::adjoint, L, S.block(0, 0, L.rows, L.rows));
}

template <class T>
bool Lapack<T>::eigenpairs(const Strided<T>& A, Real<T>* values) {
  const Extents a(A);
  const int work_size = 34 * a.rows + 1;  // enough for LAPACK's blocks of 32 columns
  std::vector<T> work(work_size);
  const auto routine = for_type<T>(ssyev_, dsyev_, cheev_, zheev_);
  int info = 0;
  if constexpr (is_complex<T>) {
    std::vector<Real<T>> real_work(3 * a.rows + 1);
    routine("V", "U", &a.rows, A.data, &a.leading, values, work.data(), &work_size, real_work.data(), &info, 1, 1);
  } else {
    routine("V", "U", &a.rows, A.data, &a.leading, values, work.data(), &work_size, &info, 1, 1);
  }
  return info == 0;
}

#define LAMINA_COMPILE(T) template struct Lapack<T>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl
