// The steps of a sparse product on CUDA. Nothing in this folder includes Kokkos.
#pragma once

#include "core/impl/cuda/Lamina_CudaQueue.hpp"
#include "kernels/algebra/impl/Lamina_Sparse.hpp"

namespace Lamina::Impl::Cuda {

inline bool takes(const CountProductRows& task) { return has_narrow_indices(task.A, task.B); }

inline bool takes(const FindProductColumns& task) {
  return has_narrow_indices(task.A, task.B) && !task.C.csr.columns.wide;
}

// A pattern that was planned on the host, in memory that both reach, has no list of segments.
template <class T>
bool takes(const ComputeProductValues<T>& task) {
  return takes(FindProductColumns{task.A.csr, task.B.csr, task.C}) && task.C.longest_whole_row > 0;
}

void multiply_sparse(const Queue& queue, const CountProductRows& task);
void multiply_sparse(const Queue& queue, const FindProductColumns& task);

template <class T>
void multiply_sparse(const Queue& queue, const ComputeProductValues<T>& task);

}  // namespace Lamina::Impl::Cuda
