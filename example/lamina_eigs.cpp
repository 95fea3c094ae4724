// The largest eigenvalues of A x = lambda x, or of A x = lambda B x, for Hermitian matrices from files.
#include <optional>

#include "CommandLine.hpp"
#include "ConjugateGradient.hpp"
#include "Lanczos.hpp"

struct Arguments {
  std::string file;
  std::string mass_file;
  EigenSettings settings;
  bool json = false;
};

// A random vector tells whether A^H differs from A by more than rounding errors.
template <class Scalar>
Lamina::Matrix<Scalar> read_hermitian(const std::string& file) {
  const Kokkos::DefaultExecutionSpace exec;
  auto A = Lamina::optimize(exec, Lamina::read_matrix<Scalar>(file));
  if (A.rows() != A.cols())
    throw std::runtime_error(file + " is not Hermitian: it is " + std::to_string(A.rows()) + " x " +
                             std::to_string(A.cols()));
  const Lamina::MultiVector<Scalar> x(exec, "x", A.rows(), 1), y(exec, "y", A.rows(), 1);
  Lamina::set_random(exec, x, 0);
  Lamina::spmv(exec, 1, A, x, 0, y);
  const double length = Lamina::norm(exec, y, Lamina::Norm::two);
  Lamina::spmv(exec, Lamina::Op::adjoint, 1, A, x, -1, y);
  if (Lamina::norm(exec, y, Lamina::Norm::two) > 1e-12 * length) throw std::runtime_error(file + " is not Hermitian");
  return A;
}

// y = B^-1 y, to nearly the last digit, as Lanczos does not correct an inexact operator.
template <class Scalar>
void solve_in_place(ConjugateGradient<Scalar>& mass, const Kokkos::View<Scalar*>& y) {
  constexpr int max_iterations = 100000;
  const double length = length_of(y);
  if (length == 0) return;
  Lamina::scale(mass.exec, 1 / length, y);
  if (mass.solve(y, 1e-15, max_iterations) == max_iterations) {
    throw std::runtime_error("conjugate gradients do not converge on the mass matrix; it may be singular");
  }
  Lamina::axpby(mass.exec, length, mass.solution, 0, y);
}

template <class Scalar>
int solve(const Arguments& arguments) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = read_hermitian<Scalar>(arguments.file);
  EigenSettings settings = arguments.settings;
  if (settings.count > A.rows()) std::cerr << "lamina_eigs: there are only " << A.rows() << " eigenvalues\n";
  settings.count = std::min(settings.count, A.rows());
  const std::int64_t columns =
      std::min<std::int64_t>(std::int64_t{settings.count} + settings.basis_size(), A.rows()) + 1;
  Lamina::MultiVector<Scalar> V(exec, "V", A.rows(), columns);

  std::optional<ConjugateGradient<Scalar>> mass;
  if (!arguments.mass_file.empty()) {
    mass.emplace(ConjugateGradient<Scalar>{exec, read_hermitian<Scalar>(arguments.mass_file), "the mass matrix"});
    if (mass->A.rows() != A.rows()) {
      throw std::runtime_error("the mass matrix has " + std::to_string(mass->A.rows()) + " rows, but the matrix has " +
                               std::to_string(A.rows()));
    }
    mass->require_positive_diagonal();
    V = V.with_inner_product(mass->A);
  }
  const auto apply = [&](const Kokkos::View<Scalar*>& x, const Kokkos::View<Scalar*>& y) {
    Lamina::spmv(exec, 1, A, x, 0, y);
    if (mass) solve_in_place(*mass, y);
  };

  const Kokkos::Timer timer;
  EigenSearch<Scalar> search{{exec, apply, V}, settings};
  bool converged = search.run();
  const double seconds = timer.seconds();

  // The true residuals A x - lambda B x, from the matrices themselves.
  const auto count = static_cast<int>(search.values.size());
  const auto X = V.columns(0, count).without_inner_product();
  const Kokkos::View<double*, Kokkos::HostSpace> values(search.values.data(), count);
  const Kokkos::View<double*, Kokkos::HostSpace> residuals("residuals", count), scales("|B x|", count);
  const Lamina::MultiVector<Scalar> R(exec, "R", A.rows(), count);
  Lamina::normalize(exec, X);
  mass ? Lamina::spmv(exec, 1, mass->A, X, 0, R) : Lamina::copy(exec, X, R);
  Lamina::column_norms(exec, R, scales);
  Lamina::scale(exec, values, R);
  Lamina::spmv(exec, 1, A, X, -1, R);
  Lamina::column_norms(exec, R, residuals);

  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return values(a) > values(b); });
  std::vector<double> sorted_values, sorted_residuals;
  for (const int i : order) {
    sorted_values.push_back(values(i));
    sorted_residuals.push_back(residuals(i));
    converged = converged && residuals(i) <= settings.tolerance * search.largest_magnitude * scales(i);
  }
  if (arguments.json) {
    Support::print_json({{"matrix", arguments.file},
                         {"rows", A.rows()},
                         {"converged", converged},
                         {"eigenvalues", sorted_values},
                         {"residuals", sorted_residuals},
                         {"cycles", search.cycles},
                         {"seconds", seconds}});
  } else {
    std::cout << std::setw(24) << "eigenvalue" << std::setw(12) << "residual" << '\n';
    for (int i = 0; i < count; ++i) {
      std::cout << std::setprecision(15) << std::setw(24) << sorted_values[i] << std::setprecision(2) << std::setw(12)
                << sorted_residuals[i] << '\n';
    }
    std::cout << (converged ? "converged" : "NOT converged") << " after " << search.cycles << " cycles, in " << seconds
              << " s\n";
  }
  return converged ? 0 : 1;
}

int main(int argc, char** argv) {
  CLI::App app(
      "Finds the largest eigenvalues of a Hermitian matrix, with their multiplicities, by thick-restart Lanczos. A "
      "residual is |A x - lambda B x| for |x| = 1.",
      "lamina_eigs");
  Arguments arguments;
  EigenSettings& settings = arguments.settings;
  app.add_option("FILE", arguments.file, "A Hermitian matrix A, as a Matrix Market file")->required();
  app.add_option("--count", settings.count, "How many eigenvalues")->check(CLI::Range(1, 10000))->capture_default_str();
  app.add_option("--mass", arguments.mass_file, "A Hermitian positive definite B, for A x = lambda B x");
  app.add_option("--tolerance", settings.tolerance,
                 "For the residuals, as a share of the largest eigenvalue in magnitude times |B x|")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--max-cycles", settings.max_cycles, "Where to give up")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--json", arguments.json, "Print a JSON object");
  return Support::run_program(app, argc, argv, [&] {
    return Support::is_complex_file(arguments.file) || Support::is_complex_file(arguments.mass_file)
               ? solve<Kokkos::complex<double>>(arguments)
               : solve<double>(arguments);
  });
}
