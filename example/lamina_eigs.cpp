// The largest eigenvalues of A x = lambda x, or of A x = lambda B x, for Hermitian matrices.
#include <algorithm>
#include <iomanip>
#include <optional>

#include "ConjugateGradient.hpp"
#include "HermitianInput.hpp"
#include "Lanczos.hpp"

struct Arguments {
  HermitianInput matrix;
  HermitianInput mass;
  EigenSettings settings;
  bool json = false;
};

template <class Scalar>
using MassSolver = ConjugateGradient<Scalar, Lamina::DistributedMatrix<Scalar>>;

// y = B^-1 y, to nearly the last digit, as Lanczos does not correct an inexact operator.
template <class Scalar>
void solve_in_place(MassSolver<Scalar>& mass, const Kokkos::View<Scalar*>& y) {
  constexpr int max_iterations = 100000;
  const double length = length_of(y, mass.ranks);
  if (length == 0) return;
  Lamina::scale(mass.exec, 1 / length, y);
  if (mass.solve(y, 1e-15, max_iterations) == max_iterations) {
    throw std::runtime_error("conjugate gradients do not converge on the mass matrix; it may be singular");
  }
  Lamina::axpby(mass.exec, length, mass.solution, 0, y);
}

template <class Scalar>
int solve(const Lamina::Communicator& ranks, const Arguments& arguments) {
  const Kokkos::DefaultExecutionSpace exec;
  const auto A = arguments.matrix.load<Scalar>(ranks);
  const std::int64_t n = A.global_rows();
  EigenSettings settings = arguments.settings;
  if (settings.count > n) std::cerr << "lamina_eigs: there are only " << n << " eigenvalues\n";
  settings.count = static_cast<int>(std::min<std::int64_t>(settings.count, n));
  const std::int64_t columns = std::min<std::int64_t>(std::int64_t{settings.count} + settings.basis_size(), n) + 1;
  auto V = Lamina::MultiVector<Scalar>(exec, "V", A.rows(), columns).with_communicator(ranks);

  std::optional<MassSolver<Scalar>> mass;
  if (!arguments.mass.file.empty()) {
    mass.emplace(MassSolver<Scalar>{exec, arguments.mass.load<Scalar>(ranks, {}, A.rows()), ranks, "the mass matrix"});
    mass->require_positive_diagonal(A.first_row());
    V = V.with_inner_product(mass->A);
  }
  const auto apply = [&](const Kokkos::View<Scalar*>& x, const Kokkos::View<Scalar*>& y) {
    Lamina::spmv(exec, 1, A, x, 0, y);
    if (mass) solve_in_place(*mass, y);
  };

  const Kokkos::Timer timer;
  EigenSearch<Scalar> search{{exec, apply, V}, n, settings};
  bool converged = search.run();
  const double seconds = timer.seconds();

  // The true residuals A x - lambda B x, from the matrices themselves.
  const auto count = static_cast<int>(search.values.size());
  const auto X = V.columns(0, count).without_inner_product();
  const Kokkos::View<double*, Kokkos::HostSpace> values(search.values.data(), count);
  const Kokkos::View<double*, Kokkos::HostSpace> residuals("residuals", count), scales("|B x|", count);
  const auto R = Lamina::MultiVector<Scalar>(exec, "R", A.rows(), count).with_communicator(ranks);
  Lamina::normalize(exec, X);
  mass ? Lamina::spmv(exec, 1, mass->A, X, 0, R) : Lamina::copy(exec, X, R);
  Lamina::column_norms(exec, R, scales);
  Lamina::scale(exec, values, R);
  Lamina::spmv(exec, 1, A, X, -1, R);
  Lamina::column_norms(exec, R, residuals);

  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return values(a) > values(b); });
  std::vector<double> sorted_values, sorted_residuals;
  for (const int i : order) {
    sorted_values.push_back(values(i));
    sorted_residuals.push_back(residuals(i));
    converged = converged && residuals(i) <= settings.tolerance * search.largest_magnitude * scales(i);
  }
  if (arguments.json) {
    Support::print_json({{"matrix", arguments.matrix.name()},
                         {"rows", n},
                         {"ranks", ranks.size()},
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
      "residual is |A x - lambda B x| for |x| = 1. It runs under mpirun too.",
      "lamina_eigs");
  Arguments arguments;
  EigenSettings& settings = arguments.settings;
  CLI::Option* generate = arguments.matrix.add_options(app, "A Hermitian matrix A");
  app.add_option("--count", settings.count, "How many eigenvalues")->check(CLI::Range(1, 10000))->capture_default_str();
  app.add_option("--mass", arguments.mass.file, "A Hermitian positive definite B, for A x = lambda B x")
      ->excludes(generate);
  app.add_option("--tolerance", settings.tolerance,
                 "For the residuals, as a share of the largest eigenvalue in magnitude times |B x|")
      ->check(Support::positive_number())
      ->capture_default_str();
  app.add_option("--max-cycles", settings.max_cycles, "Where to give up")
      ->check(CLI::Range(1, INT32_MAX))
      ->capture_default_str();
  app.add_flag("--json", arguments.json, "Print a JSON object");
  return Support::run_on_ranks(app, argc, argv, [&](const Lamina::Communicator& ranks) {
    return arguments.matrix.is_complex(ranks) || arguments.mass.is_complex(ranks)
               ? solve<Kokkos::complex<double>>(ranks, arguments)
               : solve<double>(ranks, arguments);
  });
}
