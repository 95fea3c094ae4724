// The Kokkos Kernels products that Lamina's sparse product is timed against.
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "Peers.hpp"

namespace Bench {

template <class Scalar>
std::vector<Peer> kokkos_kernels_peers(const Problem<Scalar>& p) {
  using Crs = KokkosSparse::CrsMatrix<Scalar, int, Kokkos::Device<Exec, Exec::memory_space>, void, int>;
  const Crs A("peer", p.rows, p.cols, static_cast<int>(p.values.extent(0)), p.values, p.row_map, p.entries);
  const char* const op = p.transposed ? "T" : "N";
#if KOKKOS_VERSION >= 40300
  const auto with_handle = [&](KokkosSparse::SPMVAlgorithm algorithm) -> std::function<void()> {
    using Vector = Kokkos::View<Scalar*>;
    const auto handle = std::make_shared<KokkosSparse::SPMVHandle<Exec, Crs, Vector, Vector>>(algorithm);
    return [=, exec = Exec()] { KokkosSparse::spmv(exec, handle.get(), op, Scalar(1), A, p.x, Scalar(0), p.y); };
  };
  std::vector<Peer> peers{{"kokkos_kernels", with_handle(KokkosSparse::SPMV_DEFAULT)}};
  // Its complex atomics take a lock, which makes it the slowest peer, and stalls it on a long row.
  if (std::is_arithmetic_v<Scalar>) {
    peers.push_back({"kokkos_kernels_merge", with_handle(KokkosSparse::SPMV_NATIVE_MERGE_PATH)});
  }
  return peers;
#else
  return {{"kokkos_kernels", [=] { KokkosSparse::spmv(op, Scalar(1), A, p.x, Scalar(0), p.y); }}};
#endif
}

template std::vector<Peer> kokkos_kernels_peers(const Problem<float>&);
template std::vector<Peer> kokkos_kernels_peers(const Problem<double>&);
template std::vector<Peer> kokkos_kernels_peers(const Problem<Complex>&);

}  // namespace Bench
