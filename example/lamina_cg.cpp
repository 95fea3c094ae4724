// Solves A x = b for a Hermitian positive definite matrix, with b = A (1, ..., 1).
#include <cmath>

#include "ConjugateGradient.hpp"
#include "HermitianInput.hpp"

struct Arguments {
  HermitianInput matrix;
  double tolerance = 1e-10;
  int max_iterations = 100000;
  bool json = false;
};

template <class Scalar>
int solve(const Lamina::Communicator& ranks, const Arguments& arguments) {
  const Kokkos::DefaultExecutionSpace exec;
  Lamina::Options options;
  options.symmetry = Lamina::Symmetry::hermitian;  // lets a stencil keep half of its values
  const auto A = arguments.matrix.load<Scalar>(ranks, options);
  const Kokkos::View<Scalar*> b("b", A.rows());
  const Kokkos::View<Scalar*> work("work", A.rows());
  Kokkos::deep_copy(exec, work, Scalar(1));
  Lamina::spmv(exec, 1, A, work, 0, b);
  ConjugateGradient<Scalar, Lamina::DistributedMatrix<Scalar>> cg{exec, A, ranks};
  cg.require_positive_diagonal(A.first_row());
  const double b_norm = length_of(b, ranks);
  if (!(b_norm > 1e-100 && b_norm < 1e100)) {
    throw std::runtime_error(
        "|A (1, ..., 1)| is not between 1e-100 and 1e100: the matrix is singular, or needs scaling");
  }

  const Kokkos::Timer timer;
  // Ask for half the tolerance, because the residual that the iteration updates drifts from the true one.
  const int iterations = cg.solve(b, arguments.tolerance / 2, arguments.max_iterations);
  const double seconds = timer.seconds();

  Lamina::spmv(exec, -1, A, cg.solution, 1, b, work);
  const double residual = length_of(work, ranks) / b_norm;
  const bool converged = residual <= arguments.tolerance;
  if (arguments.json) {
    Support::print_json({{"matrix", arguments.matrix.name()},
                         {"rows", A.global_rows()},
                         {"nnz", A.global_nnz()},
                         {"ranks", ranks.size()},
                         {"converged", converged},
                         {"iterations", iterations},
                         {"relative_residual", residual},
                         {"seconds", seconds}});
  } else {
    std::cout << A.describe() << (converged ? "converged" : "NOT converged") << " after " << iterations
              << " iterations, in " << seconds << " s; |b - A x| / |b| = " << residual << '\n';
  }
  return converged ? 0 : 1;
}

int main(int argc, char** argv) {
  CLI::App app("Solves A x = A (1, ..., 1) by Jacobi-preconditioned conjugate gradients. It runs under mpirun too.",
               "lamina_cg");
  Arguments arguments;
  arguments.matrix.add_options(app, "A Hermitian positive definite A");
  app.add_option("--tolerance", arguments.tolerance, "For |b - A x| / |b|")
      ->check(Support::positive_number())
      ->capture_default_str();
  app.add_option("--max-iterations", arguments.max_iterations, "Where to give up")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
  app.add_flag("--json", arguments.json, "Print a JSON object");
  return Support::run_on_ranks(app, argc, argv, [&](const Lamina::Communicator& ranks) {
    return arguments.matrix.is_complex(ranks) ? solve<Kokkos::complex<double>>(ranks, arguments)
                                              : solve<double>(ranks, arguments);
  });
}
