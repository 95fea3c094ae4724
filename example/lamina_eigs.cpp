// The largest or smallest eigenvalues of A x = lambda x, or of A x = lambda B x, for Hermitian matrices.
#include <iomanip>

#include "HermitianInput.hpp"
#include "SolverFlags.hpp"

struct Arguments {
  HermitianInput matrix;
  HermitianInput mass;
  int count = 3;
  bool smallest = false;
  Lamina::Preconditioner preconditioner = Lamina::Preconditioner::none;
  double tolerance = 1e-10;
  int max_cycles = 10000;
  bool json = false;
};

template <class Scalar>
int solve(const Lamina::Communicator& ranks, const Arguments& arguments) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = arguments.matrix.load<Scalar>(ranks);
  const std::int64_t n = A.global_rows();
  if (arguments.count > n) std::cerr << "lamina_eigs: there are only " << n << " eigenvalues\n";

  Lamina::EigenOptions<Scalar> options;
  options.tolerance = arguments.tolerance;
  if (!arguments.mass.file.empty()) options.mass = arguments.mass.load<Scalar>(ranks, {}, A.rows());
  options.preconditioner = Support::preconditioner_of(A, arguments.preconditioner);
  options.max_iterations = arguments.max_cycles;
  options.throw_on_failure = false;
  const Kokkos::Timer timer;
  const auto result = Lamina::eigs(exec, A, std::min<std::int64_t>(arguments.count, n),
                                   arguments.smallest ? Lamina::End::smallest : Lamina::End::largest, options);
  const double seconds = timer.seconds();

  if (arguments.json) {
    Support::print_json({{"matrix", arguments.matrix.name()},
                         {"rows", n},
                         {"ranks", ranks.size()},
                         {"converged", result.converged},
                         {"eigenvalues", result.values},
                         {"residuals", result.residuals},
                         {"cycles", result.iterations},
                         {"seconds", seconds}});
  } else {
    std::cout << std::setw(24) << "eigenvalue" << std::setw(12) << "residual" << '\n';
    for (std::size_t i = 0; i < result.values.size(); ++i) {
      std::cout << std::setprecision(15) << std::setw(24) << result.values[i] << std::setprecision(2) << std::setw(12)
                << result.residuals[i] << '\n';
    }
    std::cout << (result.converged ? "converged" : "NOT converged") << " after " << result.iterations << " cycles, in "
              << seconds << " s\n";
  }
  if (!result.converged) std::cerr << "lamina_eigs: " << result.message << '\n';
  return result.converged ? 0 : 1;
}

int main(int argc, char** argv) {
  CLI::App app(
      "Finds the largest or smallest eigenvalues of a Hermitian matrix, with their multiplicities. A residual is "
      "|A x - lambda B x| for |x| = 1. It runs under mpirun too.",
      "lamina_eigs");
  Arguments arguments;
  CLI::Option* generate = arguments.matrix.add_options(app, "A Hermitian matrix A");
  app.add_option("--count", arguments.count, "How many eigenvalues")
      ->check(CLI::Range(1, 10000))
      ->capture_default_str();
  CLI::Option* smallest = app.add_flag("--smallest", arguments.smallest, "The smallest ones, and not the largest");
  Support::add_choice(app, "--preconditioner", arguments.preconditioner, Lamina::Preconditioner::none,
                      Lamina::Preconditioner::amg, "With one, the method is LOBPCG, and otherwise Lanczos")
      ->needs(smallest);
  app.add_option("--mass", arguments.mass.file, "A Hermitian positive definite B, for A x = lambda B x")
      ->excludes(generate);
  app.add_option("--tolerance", arguments.tolerance,
                 "For the residuals, as a share of the largest magnitude found, times |B x|")
      ->check(Support::positive_number())
      ->capture_default_str();
  app.add_option("--max-cycles", arguments.max_cycles, "Where to give up; for LOBPCG, in steps")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
  app.add_flag("--json", arguments.json, "Print a JSON object");
  return Support::run_on_ranks(app, argc, argv, [&](const Lamina::Communicator& ranks) {
    return Support::is_complex_file(ranks, arguments.matrix.file) ||
                   Support::is_complex_file(ranks, arguments.mass.file)
               ? solve<Kokkos::complex<double>>(ranks, arguments)
               : solve<double>(ranks, arguments);
  });
}
