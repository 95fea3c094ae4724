// Times a cycle of thick-restart Lanczos beside the same cycle on cuSPARSE and cuBLAS.
#include "DensePeers.hpp"
#include "Generators.hpp"
#include "LanczosCycle.hpp"
#include "SolverBenchmark.hpp"

using Bench::Block;
using Vector = Kokkos::View<double*>;

// Works on the arrays of a Lanczos, which also gives it the small eigenproblem.
struct PeerCycle {
  const Lanczos& lanczos;
  Bench::Peer product;
  Bench::DensePeer<double> blas;
  Block<double> buffer;
  Block<double> work{"work", lanczos.H.extent(0) + 1, 1};
  Block<double> Q{"Q", lanczos.H.extent(0) - 1, buffer.extent(1)};

  void run(int first, int size, int kept, double& largest) const {
    const auto& V = lanczos.V;
    for (int j = first; j < size; ++j) {
      product.redirect(V.column(j).data(), V.column(j + 1).data());
      product.multiply();
      blas.orthogonalize(V.columns(0, j + 1).view(), V.columns(j + 1, j + 2).view(),
                         Kokkos::subview(lanczos.H, std::pair(0, j + 1), std::pair(j, j + 1)),
                         lanczos.lengths.data() + j, work);
    }
    const auto ritz = lanczos.ritz_pairs(size);
    Kokkos::deep_copy(lanczos.exec, Q, Kokkos::subview(ritz.vectors, Kokkos::ALL, std::pair(0, kept)));
    blas.multiply_in_place(V.columns(0, size).view(), Q, buffer);
    Kokkos::deep_copy(lanczos.exec, V.column(kept), V.column(size));
    lanczos.restart_projection(ritz, kept);
    largest = ritz.values[0];
  }
};

void compare(const std::string& name) {
  const Bench::Exec exec;
  constexpr int size = 32, kept = 17;
  const Lamina::CsrMatrix<double, Bench::Exec, int, int> csr(exec, Support::generate(name));
  const auto A = Lamina::optimize(exec, csr);
  const Lanczos lanczos{exec, A, Lamina::MultiVector<double>(exec, "V", A.rows(), size + 1)};
  // The first cycle builds a whole basis, and is the warm-up.
  const auto measure = [&](const std::function<void(int)>& cycle) {
    lanczos.start();
    cycle(0);
    std::vector<double> times(7);
    for (double& time : times) time = Bench::batch_microseconds([&] { cycle(kept); });
    return Bench::median(times);
  };
  double largest = 0;
  const double time = measure([&](int first) {
    lanczos.extend(first, size);
    const auto ritz = lanczos.ritz_pairs(size);
    lanczos.restart(ritz, kept);
    largest = ritz.values[0];
  });

  const auto products =
      Bench::cusparse_peers(Bench::problem_of(csr, Vector(lanczos.V.column(0)), Vector(lanczos.V.column(1))));
  const auto blas = Bench::cublas_peers<double>().front();
  const Block<double> buffer("buffer", A.rows(), kept);
  nlohmann::ordered_json peers;
  for (const auto& product : products) {
    for (const int buffer_rows : {A.rows(), 1 << 17}) {
      if (buffer_rows > A.rows()) continue;
      const std::string variant = product.name + (buffer_rows < A.rows() ? "+chunks" : "");
      const PeerCycle peer{lanczos, product, blas, Block<double>(buffer.data(), buffer_rows, kept)};
      double peer_largest = 0;
      peers[variant] = measure([&](int first) { peer.run(first, size, kept, peer_largest); });
      if (!(std::abs(peer_largest / largest - 1) <= 1e-9))
        throw std::runtime_error("the Ritz values of Lamina and " + variant + " differ");
    }
  }
  Bench::print_comparison({{"matrix", name}, {"device", exec.cuda_device_prop().name}, {"basis", size}, {"kept", kept}},
                          time, peers);
}

int main(int argc, char** argv) {
  CLI::App app("Times a cycle of thick-restart Lanczos beside cuSPARSE with cuBLAS, and prints JSON.",
               "lamina_lanczos_cycle");
  return Bench::compare_on_matrices(app, argc, argv, compare);
}
