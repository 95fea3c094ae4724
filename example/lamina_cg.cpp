// Solves A x = b for a Hermitian positive definite matrix from a file, with b = A (1, ..., 1).
#include <cmath>

#include "CommandLine.hpp"
#include "ConjugateGradient.hpp"

struct Arguments {
  std::string file;
  double tolerance = 1e-10;
  int max_iterations = 100000;
  bool json = false;
};

template <class Scalar>
int solve(const Arguments& arguments) {
  const Kokkos::DefaultExecutionSpace exec;
  Lamina::Options options;
  options.symmetry = Lamina::Symmetry::hermitian;  // refuses any other matrix
  const Lamina::Matrix<Scalar> A = Lamina::optimize(exec, Lamina::read_matrix<Scalar>(arguments.file), options);
  const Kokkos::View<Scalar*> b("b", A.rows());
  const Kokkos::View<Scalar*> work("work", A.rows());
  Kokkos::deep_copy(exec, work, Scalar(1));
  Lamina::spmv(exec, 1, A, work, 0, b);
  ConjugateGradient<Scalar> cg{exec, A};
  cg.require_positive_diagonal();
  const double b_norm = length_of(b);
  if (!(b_norm > 1e-100 && b_norm < 1e100)) {
    throw std::runtime_error(
        "|A (1, ..., 1)| is not between 1e-100 and 1e100: the matrix is singular, or needs scaling");
  }

  const Kokkos::Timer timer;
  const int iterations = cg.solve(b, arguments.tolerance / 2, arguments.max_iterations);
  const double seconds = timer.seconds();

  Lamina::spmv(exec, -1, A, cg.solution, 1, b, work);
  const double residual = length_of(work) / b_norm;
  const bool converged = residual <= arguments.tolerance;
  if (arguments.json) {
    Support::print_json({{"matrix", arguments.file},
                         {"rows", A.rows()},
                         {"nnz", A.nnz()},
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
  CLI::App app("Solves A x = A (1, ..., 1) by Jacobi-preconditioned conjugate gradients.", "lamina_cg");
  Arguments arguments;
  app.add_option("FILE", arguments.file, "A Hermitian positive definite matrix, as a Matrix Market file")->required();
  app.add_option("--tolerance", arguments.tolerance, "For |b - A x| / |b|")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--max-iterations", arguments.max_iterations, "Where to give up")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--json", arguments.json, "Print a JSON object");
  return Support::run_program(app, argc, argv, [&] {
    return Support::is_complex_file(arguments.file) ? solve<Kokkos::complex<double>>(arguments)
                                                    : solve<double>(arguments);
  });
}
