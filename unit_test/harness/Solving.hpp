// Between the plain reference's dense matrices and the solvers.
#pragma once

#include "OnDevice.hpp"
#include "PlainSystems.hpp"

namespace Testing {

template <class Scalar>
Lamina::MultiVector<Scalar> multivector_of(const Dense& V) {
  Lamina::MultiVector<Scalar> result(Exec(), "test", V.rows, V.cols);
  Kokkos::deep_copy(Kokkos::View<Scalar*>(result.view().data(), V.values.size()), view_of<Scalar>(V.values));
  return result;
}

template <class Scalar>
Dense dense_of(const Lamina::MultiVector<Scalar>& V) {
  Dense result(V.rows(), V.cols());
  result.values = vector_of(Kokkos::View<Scalar*>(V.view().data(), result.values.size()));
  return result;
}

struct Solution {
  Lamina::SolveReport report;
  Dense x;
};

// Without a guess, x starts as NaN.
template <class Scalar>
Solution solved(const Lamina::Solver<Scalar>& solver, const Dense& b, const Dense* guess = nullptr) {
  const auto x = multivector_of<Scalar>(guess != nullptr ? *guess : Dense(b.rows, b.cols, NAN));
  const Lamina::SolveReport report = Lamina::solve(Exec(), solver, multivector_of<Scalar>(b), x);
  return {report, dense_of(x)};
}

// A solve with these returns its report, whatever that says.
inline Lamina::SolverOptions reporting(Lamina::Method method = Lamina::Method::automatic,
                                       Lamina::Preconditioner preconditioner = Lamina::Preconditioner::automatic) {
  Lamina::SolverOptions options;
  options.method = method;
  options.preconditioner = preconditioner;
  options.throw_on_failure = false;
  return options;
}

// Whether it says that it has converged, and the plain reference agrees.
inline testing::AssertionResult solves(const Sparse& A, const Dense& b, const Solution& found,
                                       double tolerance = 1e-8) {
  const double residual = relative_residual(A, found.x, b);
  if (found.report.converged && found.report.cause == Lamina::Cause::none && residual <= 1.1 * tolerance &&
      std::abs(found.report.residual - residual) <= 0.1 * tolerance)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the residual is " << residual << ", and the report has "
                                     << found.report.residual << ": " << found.report.message;
}

inline testing::AssertionResult mentions(const std::string& text, const std::string& words) {
  if (text.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << words << "\" is not in: " << text;
}

inline constexpr Lamina::Method all_methods[] = {Lamina::Method::cg, Lamina::Method::minres, Lamina::Method::gmres,
                                                 Lamina::Method::bicgstab};
inline constexpr Lamina::Preconditioner all_preconditioners[] = {
    Lamina::Preconditioner::none,      Lamina::Preconditioner::jacobi, Lamina::Preconditioner::block_jacobi,
    Lamina::Preconditioner::chebyshev, Lamina::Preconditioner::ilu,    Lamina::Preconditioner::amg};

inline bool needs_symmetry(Lamina::Method method) {
  return method == Lamina::Method::cg || method == Lamina::Method::minres;
}

using SolverScalars = testing::Types<double, float, Kokkos::complex<double>, Kokkos::complex<float>>;

template <class ScalarType>
struct SolverFixture : testing::Test {
  using Scalar = ScalarType;
  static constexpr bool complex = !std::is_arithmetic_v<Scalar>;
  static constexpr bool is_single = sizeof(Scalar) == (complex ? 8 : 4);
  static constexpr double tolerance = is_single ? 1e-4 : 1e-8;
  static constexpr double epsilon = is_single ? 1.2e-7 : 2.3e-16;

  Exec exec;
  Random random{5};

  static Grid grid(Index edge = 12) { return {edge, complex}; }
  Dense vectors(Index rows, Index cols = 1) { return random_fractions(random, rows, cols, complex); }

  Lamina::Solver<Scalar> solver_for(const Sparse& A, const Lamina::SolverOptions& options = reporting()) const {
    return {exec, csr_of<Scalar>(A), options};
  }
};

}  // namespace Testing
