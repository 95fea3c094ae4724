// Converts Lamina's types to those of cuBLAS and cuSOLVER.
#pragma once

#include <cublas_v2.h>

#include "core/impl/cuda/Lamina_Cublas.hpp"

namespace Lamina::Impl::Cuda {

inline void check_cublas(const char* label, cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Error(text(label, ": ", call, " failed: ", cublasGetStatusString(status)));
}

template <class T>
using Native = std::conditional_t<!is_complex<T>, T, std::conditional_t<sizeof(T) == 8, cuComplex, cuDoubleComplex>>;

template <class T>
auto* data_of(const Strided<T>& a) {
  return reinterpret_cast<Native<std::remove_const_t<T>>*>(const_cast<std::remove_const_t<T>*>(a.data));
}

inline cublasOperation_t operation(Op op) {
  return op == Op::none ? CUBLAS_OP_N : op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

}  // namespace Lamina::Impl::Cuda
