#include "KokkosKernelsMatrix.hpp"

namespace Bench {
namespace {

template <class Layout>
std::function<void()> product_in(const Problem<double>& p) {
  using Vectors = Kokkos::View<double**, Layout>;
  return kokkos_kernels_product(crs_of(p), Vectors(p.x.data(), p.cols, p.vectors),
                                Vectors(p.y.data(), p.rows, p.vectors), false);
}

}  // namespace

Peer kokkos_kernels_vectors_peer(const Problem<double>& problem) {
  return {"kokkos_kernels",
          problem.row_major ? product_in<Kokkos::LayoutRight>(problem) : product_in<Kokkos::LayoutLeft>(problem)};
}

}  // namespace Bench
