#include "KokkosKernelsMatrix.hpp"

namespace Bench {

template <class Scalar>
std::vector<Peer> kokkos_kernels_peers(const Problem<Scalar>& problem) {
  const Crs<Scalar> A = crs_of(problem);
  std::vector<Peer> peers{{"kokkos_kernels", kokkos_kernels_product(A, problem.x, problem.y, false)}};
#if KOKKOS_VERSION >= 40300
  // Its complex atomics take a lock, which makes it the slowest peer, and stalls it on a long row.
  if (std::is_arithmetic_v<Scalar>)
    peers.push_back({"kokkos_kernels_merge", kokkos_kernels_product(A, problem.x, problem.y, true)});
#endif
  return peers;
}

template std::vector<Peer> kokkos_kernels_peers(const Problem<float>&);
template std::vector<Peer> kokkos_kernels_peers(const Problem<double>&);
template std::vector<Peer> kokkos_kernels_peers(const Problem<Complex>&);

}  // namespace Bench
