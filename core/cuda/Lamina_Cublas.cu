#include <cublas_v2.h>

#include "Lamina_Cublas.hpp"

namespace Lamina::Impl::Cuda {
namespace {

constexpr Index workspace_bytes = Index{32} << 20;  // what cuBLAS recommends for Hopper

void check_cublas(const char* label, cublasStatus_t status, const char* call) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Error(text(label, ": ", call, " failed: ", cublasGetStatusString(status)));
}

template <class T>
using Native = std::conditional_t<!is_complex<T>, T, std::conditional_t<sizeof(T) == 8, cuComplex, cuDoubleComplex>>;

template <class T>
Native<T> native(const T& a) {
  if constexpr (is_complex<T>) {
    return {a.re, a.im};
  } else {
    return a;
  }
}

template <class T>
auto* data_of(const Strided<T>& a) {
  return reinterpret_cast<Native<std::remove_const_t<T>>*>(const_cast<std::remove_const_t<T>*>(a.data));
}

template <class T>
int leading(const Strided<T>& a) {
  return static_cast<int>(larger<Index>(1, a.cols <= 1 ? a.rows : a.col_stride));
}

cublasOperation_t operation(Op op) {
  return op == Op::none ? CUBLAS_OP_N : op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

template <class T, class S, class D, class C, class Z>
auto for_type(S s, D d, C c, Z z) {
  return std::get<2 * is_complex<T> + (sizeof(Real<T>) == 8)>(std::tuple(s, d, c, z));
}

}  // namespace

Cublas::Cublas(Arena& arena, const char* label, cudaStream_t stream) {
  cublasHandle_t handle = nullptr;
  check_cublas(label, cublasCreate(&handle), "cublasCreate");
  handle_.reset(handle, cublasDestroy);
  check_cublas(label, cublasSetStream(handle, stream), "cublasSetStream");
  check_cublas(label,
               cublasSetWorkspace(handle, arena.allocate<char>("Lamina::cublas", workspace_bytes), workspace_bytes),
               "cublasSetWorkspace");
}

template <class T>
void Cublas::gemm(const char* label, Op op_a, Op op_b, T alpha, const Strided<const T>& A, const Strided<const T>& B,
                  T beta, const Strided<T>& C, const Batch& batch) const {
  if (C.size() == 0) return;
  const Native<T> factors[] = {native(alpha), native(beta)};
  const Index inner = op_a == Op::none ? A.cols : A.rows;
  const auto one = for_type<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm);
  const auto many = for_type<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched, cublasCgemmStridedBatched,
                                cublasZgemmStridedBatched);
  check_cublas(label,
               batch.count == 1
                   ? one(handle_.get(), operation(op_a), operation(op_b), C.rows, C.cols, inner, factors, data_of(A),
                         leading(A), data_of(B), leading(B), factors + 1, data_of(C), leading(C))
                   : many(handle_.get(), operation(op_a), operation(op_b), C.rows, C.cols, inner, factors, data_of(A),
                          leading(A), batch.steps[0], data_of(B), leading(B), batch.steps[1], factors + 1, data_of(C),
                          leading(C), batch.steps[2], batch.count),
               "cuBLAS' gemm");
}

#define LAMINA_CUBLAS(T)                                                                                  \
  template void Cublas::gemm(const char*, Op, Op, T, const Strided<const T>&, const Strided<const T>&, T, \
                             const Strided<T>&, const Batch&) const;
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUBLAS)

}  // namespace Lamina::Impl::Cuda
