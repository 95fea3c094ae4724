// Solves A x = b for a Hermitian positive definite matrix, with b = A (1, ..., 1).
#include <Lamina_Distributed.hpp>

#include "HermitianInput.hpp"

struct Arguments {
  HermitianInput matrix;
  double tolerance = 1e-10;
  int max_iterations = 100000;
  bool json = false;
};

template <class Scalar>
void require_positive_diagonal(const Lamina::DistributedMatrix<Scalar>& A) {
  const Kokkos::View<Scalar*> diagonal("diagonal", A.rows());
  Lamina::diagonal(Kokkos::DefaultExecutionSpace(), A, diagonal);
  const auto d = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), diagonal);
  Lamina::all_or_none(A.communicator(), [&] {
    for (int i = 0; i < A.rows(); ++i) {
      if (Kokkos::complex<double>(d(i)).real() > 0) continue;
      throw std::runtime_error("the matrix is not positive definite: see diagonal entry " +
                               std::to_string(A.first_row() + i + 1));
    }
  });
}

template <class Scalar>
int solve(const Lamina::Communicator& ranks, const Arguments& arguments) {
  const Kokkos::DefaultExecutionSpace exec;
  Lamina::Options options;
  options.symmetry = Lamina::Symmetry::hermitian;  // lets a stencil keep half of its values
  const auto A = arguments.matrix.load<Scalar>(ranks, options);
  require_positive_diagonal(A);
  const auto vectors = Lamina::MultiVector<Scalar>(exec, "x, b", A.rows(), 2).with_communicator(ranks);
  const auto x = vectors.columns(0, 1), b = vectors.columns(1, 2);
  Kokkos::deep_copy(exec, x.view(), Scalar(1));
  Lamina::spmv(exec, 1, A, x, 0, b);
  if (Lamina::norm(exec, b, Lamina::Norm::two) == 0)
    throw std::runtime_error("the matrix is singular: A (1, ..., 1) = 0");

  Lamina::SolverOptions settings;
  settings.tolerance = arguments.tolerance;
  settings.max_iterations = arguments.max_iterations;
  settings.method = Lamina::Method::cg;
  settings.preconditioner = Lamina::Preconditioner::jacobi;
  settings.throw_on_failure = false;
  const Lamina::Solver<Scalar> solver(exec, A, settings);
  const Kokkos::Timer timer;
  const Lamina::SolveReport report = Lamina::solve(exec, solver, b, x);
  const double seconds = timer.seconds();
  if (report.cause == Lamina::Cause::indefinite)
    throw std::runtime_error("the matrix is not positive definite: p^H A p < 0");
  if (report.cause == Lamina::Cause::not_finite) throw Lamina::NotConverged("solve", report);

  if (arguments.json) {
    Support::print_json({{"matrix", arguments.matrix.name()},
                         {"rows", A.global_rows()},
                         {"nnz", A.global_nnz()},
                         {"ranks", ranks.size()},
                         {"converged", report.converged},
                         {"iterations", report.iterations},
                         {"relative_residual", report.residual},
                         {"seconds", seconds}});
  } else {
    std::cout << A.describe() << (report.converged ? "converged" : "NOT converged") << " after " << report.iterations
              << " iterations, in " << seconds << " s; |b - A x| / |b| = " << report.residual << '\n';
  }
  return report.converged ? 0 : 1;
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
    return Support::is_complex_file(ranks, arguments.matrix.file) ? solve<Kokkos::complex<double>>(ranks, arguments)
                                                                  : solve<double>(ranks, arguments);
  });
}
