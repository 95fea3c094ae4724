/// \file
/// The options of a Solver, and the report of a solve.
#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>

#include "core/Lamina_Error.hpp"
#include "solvers/amg/Lamina_AmgOptions.hpp"

namespace Lamina {

/// The Krylov methods of a Solver.
enum class Method {
  automatic,  ///< the Solver chooses, and changes its choice if that proves wrong
  cg,         ///< conjugate gradients, for a Hermitian definite matrix and preconditioner
  minres,     ///< MINRES, for a Hermitian matrix and a positive definite preconditioner
  gmres,      ///< flexible restarted GMRES, for any matrix and preconditioner
  bicgstab    ///< BiCGStab, for any matrix; it needs less memory than GMRES, but can break down
};

/// The preconditioners that a Solver can build.
enum class Preconditioner {
  automatic,     ///< the Solver chooses
  none,          ///< no preconditioner
  jacobi,        ///< the inverse of the diagonal
  block_jacobi,  ///< the inverses of small blocks along the diagonal
  chebyshev,     ///< a Chebyshev polynomial in the matrix, scaled by its diagonal
  ilu,           ///< an incomplete LU factorisation of each rank's own block
  amg            ///< algebraic multigrid, by smoothed aggregation
};

/// Why a solve did not converge.
enum class Cause {
  none,             ///< it converged
  iteration_limit,  ///< it used all its iterations
  stagnation,       ///< the residual stopped falling
  breakdown,        ///< the method would have divided by zero, or it diverged
  indefinite,       ///< the matrix or the preconditioner is not definite, and the method needs that
  not_finite        ///< there was an Inf or a NaN
};

/// The name of a method, as it is spelt in the code.
std::string to_string(Method method);
/// The name of a preconditioner, as it is spelt in the code.
std::string to_string(Preconditioner preconditioner);
/// The name of a cause, as it is spelt in the code.
std::string to_string(Cause cause);
/// Writes the name of a cause.
std::ostream& operator<<(std::ostream& stream, Cause cause);

/// Options of a Solver. Over MPI, all ranks must give the same, except for `monitor`, `block_size` and `fill_level`.
struct SolverOptions {
  /// A solve has converged when |b - A x| / |b| is at most this. The default is 1e-8, or 1e-4 in float.
  std::optional<double> tolerance = {};
  /// It has also converged when |b - A x| is at most this.
  double absolute_tolerance = 0;
  /// The limit for each right-hand side, over all the methods that are tried.
  int max_iterations = 10000;
  /// The iterations after which GMRES restarts.
  int restart = 30;

  Method method = Method::automatic;                          ///< the Krylov method
  Preconditioner preconditioner = Preconditioner::automatic;  ///< the preconditioner that the Solver builds

  /// Is called after each iteration with its number, counted from 1, and the method's estimate of |b - A x| / |b|. The
  /// solve then synchronises at each iteration. An exception that it throws ends the solve, on all ranks.
  std::function<void(int iteration, double residual)> monitor = {};

  bool first_guess = false;      ///< start from what x holds, and not from zero
  bool throw_on_failure = true;  ///< throw NotConverged, rather than return a report that says so

  int block_size = 0;   ///< as in block_jacobi()
  int degree = 2;       ///< as in chebyshev()
  int fill_level = 0;   ///< as in ilu()
  AmgOptions amg = {};  ///< as in amg()
};

/// What a solve has reached. For several right-hand sides, it describes the worst.
struct SolveReport {
  bool converged = true;      ///< whether the true residual meets the tolerance
  Cause cause = Cause::none;  ///< why it does not
  int iterations = 0;         ///< those of all the methods that were tried
  double residual = 0;        ///< |b - A x| / |b| for the x that is returned, from the matrix itself; 0 if b is zero

  /// The last method that was used.
  Method method = Method::automatic;
  /// Its preconditioner; Preconditioner::automatic stands for the caller's own.
  Preconditioner preconditioner = Preconditioner::automatic;
  /// What went wrong and what to try, for people to read. It is empty after convergence.
  std::string message = {};
};

/// The exception for a solve or an eigenproblem that has not converged.
class NotConverged : public Error {
 public:
  /// Constructs the exception of an operation from its report.
  NotConverged(const std::string& operation, SolveReport report)
      : Error("Lamina::" + operation + ": " + report.message), report_(std::move(report)) {}

  /// The cause, the iterations and the residual.
  const SolveReport& report() const { return report_; }

 private:
  SolveReport report_;
};

}  // namespace Lamina
