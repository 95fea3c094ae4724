// The BLAS libraries that the multivector operations are timed against, and those operations made of their calls.
#pragma once

#include "Peers.hpp"

namespace Bench {

// A column-major matrix, which may be a range of the rows of a larger one.
template <class Scalar>
using Block = Kokkos::View<Scalar**, Kokkos::LayoutLeft, Exec>;

template <class Scalar>
struct DensePeer {
  std::string name;
  // C = beta C + alpha op(A) B, where op is the adjoint or nothing.
  std::function<void(bool adjoint, double alpha, const Block<Scalar>& A, const Block<Scalar>& B, double beta,
                     const Block<Scalar>& C)>
      multiply;
  // w = *factor w, for a single column and a factor on the device.
  std::function<void(const Scalar* factor, const Block<Scalar>& w)> scale;

  // The first columns of V become V Q, through as many rows of `buffer` at a time as it has.
  void multiply_in_place(const Block<Scalar>& V, const Block<Scalar>& Q, const Block<Scalar>& buffer) const;

  // Classical Gram-Schmidt, twice, with the second coefficients left in `second`.
  void project_twice(const Block<Scalar>& V, const Block<Scalar>& w, const Block<Scalar>& h,
                     const Block<Scalar>& second) const;

  // Does the same work as Lamina::orthogonalize_and_normalize. `work` must have one row more than h.
  void orthogonalize(const Block<Scalar>& V, const Block<Scalar>& w, const Block<Scalar>& h, double* length,
                     const Block<Scalar>& work) const;
};

template <class Scalar>
Block<Scalar> rows_of(const Block<Scalar>& A, std::size_t first, std::size_t count) {
  return Kokkos::subview(A, std::pair(first, first + count), std::pair<std::size_t, std::size_t>(0, A.extent(1)));
}

// On CUDA: cuBLAS with the narrowest call that fits, and with gemm alone.
template <class Scalar>
std::vector<DensePeer<Scalar>> cublas_peers();

// cuBLAS or the host's BLAS, and Kokkos Kernels. The last two take only double.
template <class Scalar>
std::vector<DensePeer<Scalar>> dense_peers();

}  // namespace Bench
