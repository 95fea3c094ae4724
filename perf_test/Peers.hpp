// A peer is another library's way to do the same operation, which Lamina is timed against. These are the peers of the
// sparse product. They get 32-bit indices, and their handles and buffers are set up before the timing.
#pragma once

#include <Kokkos_Core.hpp>
#include <functional>
#include <string>
#include <vector>

namespace Bench {

using Exec = Kokkos::DefaultExecutionSpace;
using Complex = Kokkos::complex<double>;

// y = A x, for contiguous x and y of `vectors` columns.
template <class Scalar>
struct Problem {
  int rows;
  int cols;
  Kokkos::View<int*> row_map;
  Kokkos::View<int*> entries;
  Kokkos::View<Scalar*> values;
  Kokkos::View<Scalar*> x;
  Kokkos::View<Scalar*> y;
  int vectors = 1;
  bool row_major = false;
  bool transposed = false;  // the product is y = A^T x; only for one vector
};

// Uses the arrays of a Lamina::CsrMatrix with int offsets. The cast is for peers that do not accept a const row map.
template <class Csr, class Scalar>
Problem<Scalar> problem_of(const Csr& csr, const Kokkos::View<Scalar*>& x, const Kokkos::View<Scalar*>& y,
                           int vectors = 1, bool row_major = false) {
  const Kokkos::View<int*> row_map(const_cast<int*>(csr.row_map().data()), csr.row_map().extent(0));
  return {csr.rows(), csr.cols(), row_map, csr.entries(), csr.values(), x, y, vectors, row_major};
}

struct Peer {
  std::string name;
  std::function<void()> multiply;
  std::function<void(void* x, void* y)> redirect = {};  // changes the vectors; only for cuSPARSE with one vector
};

template <class Scalar>
std::vector<Peer> kokkos_kernels_peers(const Problem<Scalar>& problem);

template <class Scalar>
std::vector<Peer> cusparse_peers(const Problem<Scalar>& problem);

template <class Scalar>
std::vector<Peer> mkl_peers(const Problem<Scalar>& problem);

// Only cuSPARSE and MKL are peers for several vectors.
template <class Scalar>
std::vector<Peer> all_peers(const Problem<Scalar>& problem) {
  if (problem.values.extent(0) == 0) return {};
  std::vector<Peer> peers;
  if (problem.vectors == 1) peers = kokkos_kernels_peers(problem);
#ifdef KOKKOS_ENABLE_CUDA
  for (Peer& peer : cusparse_peers(problem)) peers.push_back(std::move(peer));
#elif defined(LAMINA_HAS_MKL)
  for (Peer& peer : mkl_peers(problem)) peers.push_back(std::move(peer));
#endif
  return peers;
}

}  // namespace Bench
