// Helpers for the arguments of BLAS and LAPACK calls, on the host or on CUDA.
#pragma once

#include <tuple>

#include "core/impl/Lamina_Scalar.hpp"
#include "core/impl/Lamina_Strided.hpp"

namespace Lamina::Impl {

// Picks among the s, d, c and z forms of a routine.
template <class T, class... Routines>
auto for_type(Routines... routines) {
  return std::get<2 * is_complex<T> + (sizeof(Real<T>) == 8)>(std::tuple(routines...));
}

template <class T>
int leading_dimension(const Strided<T>& A) {
  return static_cast<int>(larger<Index>(1, A.cols <= 1 ? A.rows : A.col_stride));
}

// Tuned kernels and libraries need contiguous columns, and alignment to load a complex number in one instruction.
template <class T>
bool has_aligned_columns(const Strided<T>& A) {
  return A.has_contiguous_columns() && reinterpret_cast<std::uintptr_t>(A.data) % sizeof(T) == 0;
}

template <class T>
bool blas_supports(const Strided<T>& A) {
  return has_aligned_columns(A) && larger(A.rows, A.cols) <= max_int32 &&
         (A.cols <= 1 || (A.col_stride >= A.rows && A.col_stride <= max_int32));
}

}  // namespace Lamina::Impl
