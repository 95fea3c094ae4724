// Times a step of a Solver's CG beside the same step on cuSPARSE and cuBLAS, with all scalars on the device.
#include "CublasHandle.hpp"
#include "Generators.hpp"
#include "SolverBenchmark.hpp"

using Bench::check;
using Csr = Lamina::CsrMatrix<double, Bench::Exec, int, int>;
using Vector = Kokkos::View<double*>;

struct CublasCg {
  int n;
  Vector inverse_diagonal{"1 / d", static_cast<std::size_t>(n)};
  Vector x{"x", inverse_diagonal.size()}, r{"r", x.size()}, p{"p", x.size()}, q{"q", x.size()}, z{"z", x.size()};
  Vector factors{"alpha, -alpha, beta, 1", 4}, sums{"p^T A p, and r^T z twice", 3};
  double *rho = sums.data() + 1, *next_rho = sums.data() + 2;
  Bench::CublasHandle handle{CUBLAS_POINTER_MODE_DEVICE};

  // For b = (1, ..., 1).
  void start(const Csr& A) const {
    const Vector m = inverse_diagonal;
    Lamina::diagonal(Bench::Exec(), A, m);
    Kokkos::parallel_for(
        "invert", n, KOKKOS_LAMBDA(int i) { m(i) = 1 / m(i); });
    Kokkos::deep_copy(factors, 1.0);
    Kokkos::deep_copy(r, 1.0);
    Kokkos::deep_copy(p, m);
    check(cublasDdot(handle, n, r.data(), 1, p.data(), 1, rho));
  }

  void divide(int place, const double* a, const double* b) const {
    double* f = factors.data();
    Kokkos::parallel_for(
        "divide", 1, KOKKOS_LAMBDA(int) {
          f[place] = *a / *b;
          f[1] = -f[0];
        });
  }

  // The peer multiplies p into q.
  void step(const Bench::Peer& peer, bool uses_geam) {
    double* const f = factors.data();
    peer.multiply();
    check(cublasDdot(handle, n, p.data(), 1, q.data(), 1, sums.data()));
    divide(0, rho, sums.data());
    check(cublasDaxpy(handle, n, f, p.data(), 1, x.data(), 1));
    check(cublasDaxpy(handle, n, f + 1, q.data(), 1, r.data(), 1));
    check(cublasDdgmm(handle, CUBLAS_SIDE_LEFT, n, 1, r.data(), n, inverse_diagonal.data(), 1, z.data(), n));
    check(cublasDdot(handle, n, r.data(), 1, z.data(), 1, next_rho));
    divide(2, next_rho, rho);
    if (uses_geam) {
      check(cublasDgeam(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, f + 2, p.data(), n, f + 3, z.data(), n, p.data(), n));
    } else {
      check(cublasDscal(handle, n, f + 2, p.data(), 1));
      check(cublasDaxpy(handle, n, f + 3, z.data(), 1, p.data(), 1));
    }
    std::swap(rho, next_rho);
  }
};

// Returns the time of a solve that its limit ends after so many steps, and sets its residual.
double solve_microseconds(const Csr& A, int steps, double& residual) {
  const Bench::Exec exec;
  Lamina::SolverOptions options{0.0, 0, steps};
  options.method = Lamina::Method::cg;
  options.preconditioner = Lamina::Preconditioner::jacobi;
  options.throw_on_failure = false;
  const Lamina::Solver<double> solver(exec, A, options);
  const Vector b("b", A.rows()), x("x", A.rows());
  Kokkos::deep_copy(b, 1.0);
  return Bench::microseconds({[&] { residual = Lamina::solve(exec, solver, b, x).residual; }})[0];
}

void compare(const std::string& name) {
  const Bench::Exec exec;
  const Csr A(exec, Support::generate(name));
  // Both end well before they converge. The difference of two solves leaves out what a solve does only once.
  constexpr int few_steps = 8, steps = 24;
  double residual = 0;
  const double start_time = solve_microseconds(A, few_steps, residual);
  const double time = (solve_microseconds(A, steps, residual) - start_time) / (steps - few_steps);

  CublasCg cublas{A.rows()};
  nlohmann::ordered_json peers;
  for (const Bench::Peer& peer : Bench::cusparse_peers(Bench::problem_of(A, cublas.p, cublas.q))) {
    for (const bool uses_geam : {true, false}) {
      const std::string variant = peer.name + (uses_geam ? "+geam" : "+scal_axpy");
      std::vector<double> times(9);
      for (double& step_time : times) {
        cublas.start(A);
        step_time = Bench::batch_microseconds([&] { cublas.step(peer, uses_geam); }, steps);
      }
      peers[variant] = Bench::median(times);
      const double peer_residual = Lamina::norm(exec, cublas.r, Lamina::Norm::two) / std::sqrt(A.rows());
      if (!(std::abs(peer_residual / residual - 1) <= 1e-3))
        throw std::runtime_error("the residuals of Lamina and " + variant + " differ");
    }
  }
  Bench::print_comparison({{"matrix", name}, {"device", exec.cuda_device_prop().name}}, time, peers);
}

int main(int argc, char** argv) {
  CLI::App app("Times a step of conjugate gradients beside cuSPARSE with cuBLAS, and prints JSON.", "lamina_cg_step");
  return Bench::compare_on_matrices(app, argc, argv, compare);
}
