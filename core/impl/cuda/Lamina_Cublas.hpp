// The cuBLAS calls that Lamina makes, on column-major operands.
#pragma once

#include <optional>

#include "core/Lamina_Op.hpp"
#include "core/impl/Lamina_BlasArguments.hpp"
#include "core/impl/cuda/Lamina_CudaQueue.hpp"

struct cublasContext;

namespace Lamina::Impl::Cuda {

// A strided batch of products. `steps` holds the distance in elements between successive A, B and C operands.
struct Batch {
  int count = 1;
  Index steps[3] = {};
};

// A cuBLAS handle with its own workspace, so that its calls never allocate and can be captured in a CUDA graph.
class Cublas {
 public:
  Cublas(Arena& arena, const char* label);

  // Returns the handle that is kept in the queue's workspace, after setting it to the queue's stream.
  static const Cublas& of(const Queue& queue);

  cublasContext* handle() const { return handle_.get(); }

  // C = beta C + alpha op(A) op(B), for each member of the batch.
  template <class T>
  void gemm(const char* label, Op op_a, Op op_b, T alpha, const Strided<const T>& A, const Strided<const T>& B, T beta,
            const Strided<T>& C, const Batch& batch = {}) const;

 private:
  std::shared_ptr<cublasContext> handle_;
  void* workspace_;
  std::optional<cudaStream_t> stream_;  // only compared, since it may have been destroyed
};

}  // namespace Lamina::Impl::Cuda
