// Calls cuBLAS and cuSOLVER for the operations of DenseKernels.
#include <cusolverDn.h>

#include "core/impl/cuda/Lamina_CublasCalls.cuh"
#include "core/impl/cuda/Lamina_CudaKernel.cuh"
#include "kernels/dense/impl/cuda/Lamina_CudaDense.hpp"

namespace Lamina::Impl::Cuda {
namespace {

void check_cusolver(const char* label, cusolverStatus_t status, const char* call) {
  if (status != CUSOLVER_STATUS_SUCCESS) throw Error(text(label, ": ", call, " failed with status ", status));
}

struct Cusolver {
  std::shared_ptr<cusolverDnContext> handle;

  Cusolver(Arena& /*arena*/, const char* label) {
    cusolverDnHandle_t created = nullptr;
    check_cusolver(label, cusolverDnCreate(&created), "cusolverDnCreate");
    handle.reset(created, [](cusolverDnHandle_t old) {
      cusolverDnSetStream(old, nullptr);  // the last stream may have been destroyed
      cusolverDnDestroy(old);
    });
  }
};

template <class T>
__global__ void mark_failure(const int* info, T* diagonal) {
  await_predecessor();
  if (*info != 0) *diagonal = convert<T>(NAN);
}

template <class T>
void potrf(const Queue& queue, const Strided<T>& A) {
  cusolverDnHandle_t handle = queue.scratch.keep<Cusolver>(queue.label).handle.get();
  check_cusolver(queue.label, cusolverDnSetStream(handle, queue.stream), "cusolverDnSetStream");
  const auto query = for_type<T>(cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize, cusolverDnCpotrf_bufferSize,
                                 cusolverDnZpotrf_bufferSize);
  const auto call = for_type<T>(cusolverDnSpotrf, cusolverDnDpotrf, cusolverDnCpotrf, cusolverDnZpotrf);
  int work_size = 0;
  check_cusolver(queue.label,
                 query(handle, CUBLAS_FILL_MODE_LOWER, A.rows, data_of(A), leading_dimension(A), &work_size),
                 "cuSOLVER's potrf");
  auto* work = queue.scratch.get<Native<T>>(work_size);
  int* info = queue.scratch.get<int>(1);
  check_cusolver(queue.label,
                 call(handle, CUBLAS_FILL_MODE_LOWER, A.rows, data_of(A), leading_dimension(A), work, work_size, info),
                 "cuSOLVER's potrf");
  launch(queue, mark_failure<T>, 1, 1, 0, info, A.data);
}

}  // namespace

template <class T>
void Libraries<T>::gemm(Op op_a, Op op_b, Real<T> alpha, const Strided<const T>& A, const Strided<const T>& B,
                        Real<T> beta, const Strided<T>& C) const {
  Cublas::of(queue).gemm(queue.label, op_a, op_b, convert<T>(alpha), A, B, convert<T>(beta), C);
}

template <class T>
void Libraries<T>::herk(Real<T> alpha, const Strided<const T>& A, Real<T> beta, const Strided<T>& C) const {
  if (C.rows <= GpuTuning::Dense::most_rows_for_herk_by_gemm) return gemm(Op::none, Op::adjoint, alpha, A, A, beta, C);
  check_cublas(queue.label,
               for_type<T>(cublasSsyrk, cublasDsyrk, cublasCherk, cublasZherk)(
                   Cublas::of(queue).handle(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, C.rows, A.cols, &alpha, data_of(A),
                   leading_dimension(A), &beta, data_of(C), leading_dimension(C)),
               "cuBLAS' herk");
}

template <class T>
void Libraries<T>::solve(Op op, const Strided<const T>& L, const Strided<T>& B) const {
  const auto one = same_bits<Native<T>>(convert<T>(1));
  check_cublas(
      queue.label,
      for_type<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm)(
          Cublas::of(queue).handle(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, operation(op), CUBLAS_DIAG_NON_UNIT,
          B.rows, B.cols, &one, data_of(L), leading_dimension(L), data_of(B), leading_dimension(B)),
      "cuBLAS' trsm");
}

template <class T>
void Libraries<T>::factor(const Strided<T>& panel) const {
  panel.rows == panel.cols ? potrf(queue, panel) : factor_narrow_panel(queue, panel);
}

#define LAMINA_COMPILE(T) template struct Libraries<T>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)

}  // namespace Lamina::Impl::Cuda
