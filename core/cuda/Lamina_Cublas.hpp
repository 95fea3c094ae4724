// The cuBLAS calls that Lamina makes, on column-major operands.
#pragma once

#include "Lamina_CudaQueue.hpp"
#include "Lamina_Op.hpp"
#include "Lamina_Scalar.hpp"
#include "Lamina_Strided.hpp"

struct cublasContext;

namespace Lamina::Impl::Cuda {

// Tuned kernels and libraries load a complex number in one piece, and need columns to be contiguous.
template <class T>
bool has_whole_columns(const Strided<T>& a) {
  return a.has_contiguous_columns() && reinterpret_cast<std::uintptr_t>(a.data) % sizeof(T) == 0;
}

template <class T>
bool cublas_takes(const Strided<T>& a) {
  return has_whole_columns(a) && larger(a.rows, a.cols) <= max_narrow &&
         (a.cols <= 1 || (a.col_stride >= a.rows && a.col_stride <= max_narrow));
}

// Operands of one shape, each this many elements after the one before.
struct Batch {
  int count = 1;
  Index steps[3] = {};
};

// A handle for one stream, with a workspace of its own so that its calls never allocate and can be captured.
class Cublas {
 public:
  Cublas(Arena& arena, const char* label, cudaStream_t stream);

  static const Cublas& of(const Queue& queue) { return queue.scratch.keep<Cublas>(queue.label, queue.stream); }

  // C = beta C + alpha op(A) op(B), for each member of the batch.
  template <class T>
  void gemm(const char* label, Op op_a, Op op_b, T alpha, const Strided<const T>& A, const Strided<const T>& B, T beta,
            const Strided<T>& C, const Batch& batch = {}) const;

 private:
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace Lamina::Impl::Cuda
