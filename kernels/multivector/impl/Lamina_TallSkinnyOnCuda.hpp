// Runs the tall and skinny products on CUDA: with Lamina's kernels for few columns, and with cuBLAS for many.
#pragma once

#include "core/impl/Lamina_Backend.hpp"
#include "kernels/multivector/impl/Lamina_PortableTallSkinny.hpp"
#include "kernels/multivector/impl/cuda/Lamina_CudaTallSkinny.hpp"

namespace Lamina::Impl {

template <class T>
void gram_with_cublas(const CudaBackend& cuda, const Gram<T>& g) {
  Scratch frame = cuda.scratch.nested();
  const auto gemm = [&](Index first, Index rows, T beta, const Strided<T>& H, Index count) {
    cuda.launch("Lamina::dot::cublas", [&](const Cuda::Queue& queue) {
      Cuda::Cublas::of(queue).gemm(queue.label, Op::adjoint, Op::none, convert<T>(1),
                                   g.V.block(first, 0, rows, g.V.cols), g.W.block(first, 0, rows, g.W.cols), beta, H,
                                   {static_cast<int>(count), {rows, rows, H.size()}});
    });
  };
  using Tuning = GpuTuning::GramProduct;
  constexpr Index gemm_rows = Tuning::rows_per_gemm;
  const Index most_parts = smaller(Tuning::gemms_per_multiprocessor * cuda.device().multiProcessorCount,
                                   Tuning::most_partial_sums / g.H.size());
  const Index count = g.needs_short_sums ? smaller(most_parts, g.V.rows / gemm_rows) : 0;
  if (count <= 1 && blas_supports(g.H)) return gemm(0, g.V.rows, T{}, g.H, 1);
  const auto parts = scratch_matrix<T>(frame, g.H.rows, g.H.cols * larger<Index>(1, count));
  const auto first_part = parts.columns(0, g.H.cols);
  Index done = 0;
  while (count > 1 && g.V.rows - done >= gemm_rows) {
    const Index now = smaller(count, (g.V.rows - done) / gemm_rows);
    gemm(done, gemm_rows, convert<T>(done == 0 ? 0 : 1), first_part, now);
    done += now * gemm_rows;
  }
  if (done < g.V.rows) gemm(done, g.V.rows - done, convert<T>(done == 0 ? 0 : 1), first_part, 1);
  assign("Lamina::dot::sum", cuda.exec, g.H, SumOfParts<T>{parts.as_const(), g.H.cols});
}

template <class T>
void combine_with_cublas(const CudaBackend& cuda, const Combination<T>& c) {
  Scratch frame = cuda.scratch.nested();
  Strided<const T> Q = c.Q;
  if (c.conjugates || !blas_supports(Q)) {
    const auto packed = scratch_matrix<T>(frame, Q.rows, Q.cols);
    copy_elements(cuda.exec, Q, packed, c.conjugates);
    Q = packed.as_const();
  }
  const auto gemm = [&](T alpha, const Strided<const T>& V, T beta, const Strided<T>& W) {
    cuda.launch("Lamina::mult::cublas", [&](const Cuda::Queue& queue) {
      Cuda::Cublas::of(queue).gemm(queue.label, Op::none, Op::none, alpha, V, Q, beta, W);
    });
  };
  if (Cuda::cublas_supports(c)) return gemm(c.alpha.value, c.V, c.beta.value, c.W);
  combine_in_chunks(cuda.exec, frame, c, [&](const Strided<const T>& V, const Strided<T>& product) {
    gemm(convert<T>(1), V, T{}, product);
  });
}

template <class T>
IfCompiled<T> run_tuned(const CudaBackend& cuda, const Gram<T>& g) {
  if (Cuda::supports(g))
    return cuda.launch("Lamina::dot::cuda", [&](const Cuda::Queue& queue) { Cuda::gram(queue, g); });
  if (!blas_supports(g.V) || !blas_supports(g.W)) return false;
  gram_with_cublas(cuda, g);
  return true;
}

template <class T>
IfCompiled<T> run_tuned(const CudaBackend& cuda, const Combination<T>& c) {
  if (Cuda::supports(cuda.device(), c))
    return cuda.launch("Lamina::mult::cuda", [&](const Cuda::Queue& queue) { Cuda::combine(queue, c); });
  if (!blas_supports(c.V)) return false;
  combine_with_cublas(cuda, c);
  return true;
}

template <class T>
IfCompiled<T> run_tuned(const CudaBackend& cuda, const ProjectionPass<T>& p) {
  return p.V.size() > 0 && Cuda::supports(p) &&
         cuda.launch("Lamina::orthogonalize::cuda", [&](const Cuda::Queue& queue) { Cuda::project(queue, p); });
}

template <class T>
IfCompiled<T> run_tuned(const CudaBackend& cuda, const AllProjectionPasses<T>& all) {
  const ProjectionPass<T>& p = all.first;
  bool is_launched = false;
  if (p.V.size() > 0 && Cuda::supports(p) && Cuda::fits_on_chip(cuda.device(), p)) {
    cuda.launch("Lamina::orthogonalize::cuda_on_chip",
                [&](const Cuda::Queue& queue) { is_launched = Cuda::gram_schmidt(queue, p); });
  }
  return is_launched;
}

}  // namespace Lamina::Impl
