// Creates the cuBLAS handle of a workspace, and calls gemm with it.
#include "core/impl/cuda/Lamina_CublasCalls.cuh"

namespace Lamina::Impl::Cuda {

constexpr Index workspace_bytes = Index{32} << 20;  // what cuBLAS recommends for Hopper

Cublas::Cublas(Arena& arena, const char* label) : workspace_(arena.allocate<char>("Lamina::cublas", workspace_bytes)) {
  cublasHandle_t handle = nullptr;
  check_cublas(label, cublasCreate(&handle), "cublasCreate");
  handle_.reset(handle, [](cublasHandle_t old) {
    cublasSetStream(old, nullptr);  // the last stream may have been destroyed
    cublasDestroy(old);
  });
}

const Cublas& Cublas::of(const Queue& queue) {
  Cublas& kept = queue.scratch.keep<Cublas>(queue.label);
  if (kept.stream_ == queue.stream) return kept;
  kept.stream_.reset();
  // Setting a stream makes cuBLAS forget the workspace.
  check_cublas(queue.label, cublasSetStream(kept.handle(), queue.stream), "cublasSetStream");
  check_cublas(queue.label, cublasSetWorkspace(kept.handle(), kept.workspace_, workspace_bytes), "cublasSetWorkspace");
  kept.stream_ = queue.stream;
  return kept;
}

template <class T>
void Cublas::gemm(const char* label, Op op_a, Op op_b, T alpha, const Strided<const T>& A, const Strided<const T>& B,
                  T beta, const Strided<T>& C, const Batch& batch) const {
  if (C.size() == 0) return;
  const Native<T> factors[] = {same_bits<Native<T>>(alpha), same_bits<Native<T>>(beta)};
  const Index inner = op_a == Op::none ? A.cols : A.rows;
  const auto one = for_type<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm);
  const auto many = for_type<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched, cublasCgemmStridedBatched,
                                cublasZgemmStridedBatched);
  check_cublas(
      label,
      batch.count == 1
          ? one(handle_.get(), operation(op_a), operation(op_b), C.rows, C.cols, inner, factors, data_of(A),
                leading_dimension(A), data_of(B), leading_dimension(B), factors + 1, data_of(C), leading_dimension(C))
          : many(handle_.get(), operation(op_a), operation(op_b), C.rows, C.cols, inner, factors, data_of(A),
                 leading_dimension(A), batch.steps[0], data_of(B), leading_dimension(B), batch.steps[1], factors + 1,
                 data_of(C), leading_dimension(C), batch.steps[2], batch.count),
      "cuBLAS' gemm");
}

#define LAMINA_CUBLAS(T)                                                                                  \
  template void Cublas::gemm(const char*, Op, Op, T, const Strided<const T>&, const Strided<const T>&, T, \
                             const Strided<T>&, const Batch&) const;
LAMINA_FOR_SCALAR_TYPES(LAMINA_CUBLAS)

}  // namespace Lamina::Impl::Cuda
