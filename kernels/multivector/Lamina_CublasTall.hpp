// Products of wide blocks on CUDA, for which cuBLAS is at the roof.
#pragma once

#include "Lamina_CudaTall.hpp"
#include "Lamina_OnCuda.hpp"
#include "Lamina_PortableTall.hpp"

namespace Lamina::Impl {

template <class T>
void gram_with_cublas(const Kokkos::Cuda& exec, const Scratch& scratch, const Gram<T>& g) {
  Scratch frame = scratch.nested();
  const auto gemm = [&](Index first, Index rows, T beta, const Strided<T>& H, Index count) {
    on_cuda("Lamina::dot::cublas", exec, frame, [&](const Cuda::Queue& queue) {
      Cuda::Cublas::of(queue).gemm(queue.label, Op::adjoint, Op::none, convert<T>(1),
                                   g.V.block(first, 0, rows, g.V.cols), g.W.block(first, 0, rows, g.W.cols), beta, H,
                                   {static_cast<int>(count), {rows, rows, H.size()}});
    });
  };
  // One gemm adds tens of thousands of terms in a chain; a batch of them, on short stretches of rows, does not.
  constexpr Index stretch = 1024;
  const Index most_parts =
      smaller(Index{2} * exec.cuda_device_prop().multiProcessorCount, (Index{1} << 23) / g.H.size());
  const Index count = g.needs_short_sums ? smaller(most_parts, g.V.rows / stretch) : 0;
  if (count <= 1 && blas_takes(g.H)) return gemm(0, g.V.rows, T{}, g.H, 1);
  const auto parts = scratch_matrix<T>(frame, g.H.rows, g.H.cols * larger<Index>(1, count));
  const auto first_part = parts.columns(0, g.H.cols);
  Index done = 0;
  while (count > 1 && g.V.rows - done >= stretch) {
    const Index now = smaller(count, (g.V.rows - done) / stretch);
    gemm(done, stretch, convert<T>(done == 0 ? 0 : 1), first_part, now);
    done += now * stretch;
  }
  if (done < g.V.rows) gemm(done, g.V.rows - done, convert<T>(done == 0 ? 0 : 1), first_part, 1);
  assign("Lamina::dot::sum", exec, g.H, SumOfParts<T>{parts.as_const(), g.H.cols});
}

template <class T>
void combine_with_cublas(const Kokkos::Cuda& exec, const Scratch& scratch, const Combination<T>& c) {
  Scratch frame = scratch.nested();
  Strided<const T> Q = c.Q;
  if (c.conjugates || !blas_takes(Q)) {
    const auto packed = scratch_matrix<T>(frame, Q.rows, Q.cols);
    copy_elements(exec, Q, packed, c.conjugates);
    Q = packed.as_const();
  }
  const auto gemm = [&](T alpha, const Strided<const T>& V, T beta, const Strided<T>& W) {
    on_cuda("Lamina::mult::cublas", exec, frame, [&](const Cuda::Queue& queue) {
      Cuda::Cublas::of(queue).gemm(queue.label, Op::none, Op::none, alpha, V, Q, beta, W);
    });
  };
  if (Cuda::cublas_takes(c)) return gemm(c.alpha.value, c.V, c.beta.value, c.W);
  combine_in_chunks(exec, frame, c, [&](const Strided<const T>& V, const Strided<T>& product) {
    gemm(convert<T>(1), V, T{}, product);
  });
}

}  // namespace Lamina::Impl
