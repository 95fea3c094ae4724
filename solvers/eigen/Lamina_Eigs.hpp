/// \file
/// A few eigenpairs of a large Hermitian matrix.
#pragma once

#include "kernels/multivector/Lamina_MultiVector.hpp"
#include "solvers/eigen/impl/Lamina_EigenSteps.hpp"

namespace Lamina {

/// Options of eigs(), for a matrix of this Scalar type and Device.
template <class Scalar = double, class Device = Kokkos::DefaultExecutionSpace>
struct EigenOptions {
  /// A pair has converged when |A x - lambda B x| is at most this times |B x| and the largest magnitude among the
  /// eigenvalues that are returned. For eigenvalues near zero, a residual near the rounding errors of A x is enough.
  /// The default is 1e-8, or 1e-4 in float.
  std::optional<double> tolerance = {};

  /// The Hermitian positive definite B of A x = lambda B x. The default is the identity.
  Operator<Scalar, Device> mass = {};

  /// An approximate inverse of A, for the smallest eigenvalues of a definite A. With one, the method is LOBPCG, and
  /// without, thick-restart Lanczos.
  Operator<Scalar, Device> preconditioner = {};

  int max_iterations = 10000;    ///< the steps of LOBPCG, or the restart cycles of Lanczos
  bool throw_on_failure = true;  ///< throw NotConverged, rather than return a result that says so
};

/// What eigs() returns.
template <class Scalar = double, class Device = Kokkos::DefaultExecutionSpace>
struct EigenResult {
  using real_type = Impl::Real<Impl::KernelScalar<Scalar>>;  ///< of the eigenvalues

  /// The eigenvalues, each as often as it occurs, beginning with the one at the end that was asked for.
  std::vector<real_type> values;
  /// An eigenvector in each column. They are orthonormal in the inner product of the mass matrix, but the MultiVector
  /// carries only the communicator.
  MultiVector<Scalar, Device> vectors;
  /// |A x - lambda B x| / |x| for each pair, from the matrices themselves.
  std::vector<real_type> residuals;

  bool converged = true;  ///< whether all pairs meet the tolerance; if not, there may also be fewer than were asked for
  int iterations = 0;     ///< as in EigenOptions::max_iterations
  std::string message = {};  ///< what went wrong and what to try, for people to read; empty after convergence
};

/// Returns the `count` smallest or largest eigenpairs of A x = lambda B x. A is a Hermitian sparse matrix of any kind,
/// or an Operator.
///
/// It synchronises, and is collective over the ranks of A. Throws Error for a bad option, if A or B is not Hermitian or
/// holds Inf or NaN, or if B proves not to be positive definite; and NotConverged, unless the options say otherwise.
template <class Exec, class Linear, std::enable_if_t<Impl::is_solvable<Exec, Linear>, int> = 0>
auto eigs(const Exec& exec, const Linear& A, std::int64_t count, End end = End::largest,
          const EigenOptions<Impl::ScalarOf<Linear>, Impl::DeviceOf<Linear>>& options = {}) {
  using namespace Impl;
  using T = ValueOf<Linear>;
  static_assert(std::is_same_v<Exec, typename Linear::execution_space>,
                "Lamina: eigs needs an instance of its matrix's execution space.");
  const auto given = given_matrix<T>("eigs", exec, A);
  EigenResult<ScalarOf<Linear>, DeviceOf<Linear>> result;
  const auto outcome = EigenSteps<Exec, T>::run(
      exec, given,
      {count, end, options.tolerance, options.max_iterations, options.throw_on_failure,
       options.mass.template impl_operator<Exec, T>(), options.preconditioner.template impl_operator<Exec, T>()},
      [&](Index cols) {
        result.vectors = {exec, "Lamina::eigs::eigenvectors", given.rows(), cols};
        return strided(result.vectors);
      });
  if (!outcome.report.converged && options.throw_on_failure) throw NotConverged("eigs", outcome.report);
  return decltype(result){outcome.values,
                          result.vectors.with_communicator(given.op.info.communicator),
                          outcome.residuals,
                          outcome.report.converged,
                          outcome.report.iterations,
                          outcome.report.message};
}

}  // namespace Lamina
