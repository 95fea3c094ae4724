// The operations of DenseKernels on CUDA. Nothing in this folder includes Kokkos.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/cuda/Lamina_Cublas.hpp"

namespace Lamina::Impl::Cuda {

// Each member does what the member of DenseKernels with the same name does.
template <class T>
struct Libraries {
  const Queue& queue;

  void gemm(Op op_a, Op op_b, Real<T> alpha, const Strided<const T>& A, const Strided<const T>& B, Real<T> beta,
            const Strided<T>& C) const;
  void herk(Real<T> alpha, const Strided<const T>& A, Real<T> beta, const Strided<T>& C) const;
  void solve(Op op, const Strided<const T>& L, const Strided<T>& B) const;

  // These two support at most most_panel_columns columns, except that a square of any size can be factored.
  void factor(const Strided<T>& panel) const;
  void solve_on_both_sides(const Strided<const T>& L, const Strided<T>& S) const;
};

inline constexpr int most_panel_columns = GpuTuning::Dense::panel_columns;

// Factors a panel in one launch. It replaces potrf and trsm, which leave the GPU nearly idle on a narrow panel.
template <class T>
void factor_narrow_panel(const Queue& queue, const Strided<T>& panel);

}  // namespace Lamina::Impl::Cuda
