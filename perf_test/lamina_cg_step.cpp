// Times a step of example/lamina_cg beside the same step on cuSPARSE and cuBLAS, with all scalars on the device.
#include "../example/ConjugateGradient.hpp"
#include "CublasHandle.hpp"
#include "Generators.hpp"
#include "SolverBenchmark.hpp"

using Bench::check;
using Vector = Kokkos::View<double*>;

// Works on the vectors and scalars of a ConjugateGradient, with a peer's product from its p to its q.
struct CublasStep {
  ConjugateGradient<double>& cg;
  Bench::CublasHandle handle{CUBLAS_POINTER_MODE_DEVICE};
  Vector z{"z", cg.solution.size()};
  Vector factors{"alpha, -alpha, beta, 1", 4};

  explicit CublasStep(ConjugateGradient<double>& state) : cg(state) { Kokkos::deep_copy(factors, 1.0); }

  void divide(int place, const double* a, const double* b) const {
    double* f = factors.data();
    Kokkos::parallel_for(
        "divide", 1, KOKKOS_LAMBDA(int) {
          f[place] = ratio(*a, *b);
          f[1] = -f[0];
        });
  }

  void step(const Bench::Peer& peer, bool uses_geam) const {
    const int n = cg.A.rows();
    double *p = cg.direction.data(), *q = cg.image.data(), *r = cg.residual.data(), *f = factors.data();
    peer.multiply();
    check(cublasDdot(handle, n, p, 1, q, 1, cg.curvature.data()));
    divide(0, cg.rho.data(), cg.curvature.data());
    check(cublasDaxpy(handle, n, f, p, 1, cg.solution.data(), 1));
    check(cublasDaxpy(handle, n, f + 1, q, 1, r, 1));
    check(cublasDdgmm(handle, CUBLAS_SIDE_LEFT, n, 1, r, n, cg.inverse_diagonal.data(), 1, z.data(), n));
    check(cublasDdot(handle, n, r, 1, z.data(), 1, cg.next_rho.data()));
    divide(2, cg.next_rho.data(), cg.rho.data());
    if (uses_geam) {
      check(cublasDgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, f + 2, p, n, f + 3, z.data(), n, p, n));
    } else {
      check(cublasDscal(handle, n, f + 2, p, 1));
      check(cublasDaxpy(handle, n, f + 3, z.data(), 1, p, 1));
    }
    std::swap(cg.rho, cg.next_rho);
  }
};

void compare(const std::string& name) {
  const Bench::Exec exec;
  const Lamina::CsrMatrix<double, Bench::Exec, int, int> csr(exec, Support::generate(name));
  ConjugateGradient<double> cg{exec, Lamina::optimize(exec, csr)};
  const Vector b("b", csr.rows());
  Kokkos::deep_copy(b, 1.0);
  // Each solver must reach the same residual after as many steps, and is timed well before it converges.
  constexpr int steps = 20;
  const auto measure = [&](const std::function<void()>& step, double& rho) {
    std::vector<double> times(9);
    for (double& time : times) {
      cg.start(b);
      time = Bench::batch_microseconds(step, steps);
    }
    Kokkos::deep_copy(rho, cg.rho);
    return Bench::median(times);
  };
  double rho = 0;
  const double time = measure([&] { cg.step(); }, rho);

  const CublasStep cublas(cg);
  nlohmann::ordered_json peers;
  for (const Bench::Peer& peer : Bench::cusparse_peers(Bench::problem_of(csr, cg.direction, cg.image))) {
    for (const bool uses_geam : {true, false}) {
      const std::string variant = peer.name + (uses_geam ? "+geam" : "+scal_axpy");
      double peer_rho = 0;
      peers[variant] = measure([&] { cublas.step(peer, uses_geam); }, peer_rho);
      if (!(std::abs(peer_rho / rho - 1) <= 1e-6))
        throw std::runtime_error("the residuals of Lamina and " + variant + " differ");
    }
  }
  Bench::print_comparison({{"matrix", name}, {"device", exec.cuda_device_prop().name}}, time, peers);
}

int main(int argc, char** argv) {
  CLI::App app("Times a step of conjugate gradients beside cuSPARSE with cuBLAS, and prints JSON.", "lamina_cg_step");
  return Bench::compare_on_matrices(app, argc, argv, compare);
}
