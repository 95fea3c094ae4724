// eigs on plain operands: its choice of a method, and the true residuals.
#pragma once

#include "solvers/eigen/impl/Lamina_EigenInputs.hpp"
#include "solvers/eigen/impl/Lamina_Lanczos.hpp"
#include "solvers/eigen/impl/Lamina_Lobpcg.hpp"

namespace Lamina::Impl {

template <class R>
struct EigenOutcome {
  std::vector<R> values;
  std::vector<R> residuals;
  SolveReport report;
  R worst_share = 0;  // of the residual that is allowed
};

template <class Exec, class T>
struct EigenSteps {
  using R = Real<T>;
  using Allocate = std::function<Strided<T>(Index)>;

  // allocate(count) returns the room for the eigenvectors.
  static EigenOutcome<R> run(const Exec& exec, const GivenMatrix<Exec, T>& given, const EigenRequest<T>& request,
                             const Allocate& allocate);

 private:
  // Lanczos does not correct an inexact operator, so the solves with the mass matrix go as far as they can.
  static FoundPairs<T> by_lanczos(const EigenProblem<Exec, T>& problem, R margin) {
    const VectorSpace<Exec, T>& space = problem.space;
    if (space.B == nullptr) {
      const auto multiply = [&](const Strided<T>& x, const Strided<T>& y) { space.multiply(problem.A, x, y); };
      return LanczosSearch<Exec, T>(problem, multiply, margin).run();
    }
    SolverCore<Exec, T> mass(space.exec, {*space.B}, nullptr, nullptr,
                             mass_solver_options(8 * machine_epsilon<R>, 100000));
    Arena arrays = arena_in<typename Exec::memory_space>(space.exec);
    const Strided<T> product = problem.allocate(arrays, 1);
    const auto apply = [&](const Strided<T>& x, const Strided<T>& y) {
      space.multiply(problem.A, x, product);
      const SolveReport report = mass.solve(space.exec, product.as_const(), y);
      if (report.converged || (report.cause == Cause::stagnation && report.residual < std::sqrt(machine_epsilon<R>)))
        return;
      fail("eigs", "the mass matrix is not positive definite, or too ill-conditioned: ", report.message);
    };
    return LanczosSearch<Exec, T>(problem, apply, margin).run();
  }

  // Sorts the pairs into new vectors, and finds their residuals with the user's own matrix.
  static EigenOutcome<R> verify(const EigenProblem<Exec, T>& problem, const AnyOperator<T>& A, FoundPairs<T> found,
                                const Allocate& allocate) {
    Strided<T> vectors;
    A.info.communicator.impl_ranks().all_or_none("eigs",
                                                 [&] { vectors = allocate(static_cast<Index>(found.values.size())); });
    std::vector<Index> order(vectors.cols);
    std::iota(order.begin(), order.end(), 0);
    const R sign = problem.end == End::smallest ? 1 : -1;
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
      return std::pair(sign * found.values[a], a) < std::pair(sign * found.values[b], b);
    });
    EigenOutcome<R> outcome;
    for (Index j = 0; j < vectors.cols; ++j) {
      outcome.values.push_back(found.values[order[j]]);
      problem.space.copy(found.vectors.columns(order[j], 1), vectors.columns(j, 1));
    }
    fence(problem.space.exec);
    found.arrays = found.arrays.sibling();
    const Strided<T> work = problem.allocate(found.arrays, 2 * vectors.cols), AX = work.columns(0, vectors.cols);
    problem.space.multiply(A, vectors, AX);
    const auto [residuals, shares] =
        problem.residuals(vectors, AX, work.columns(vectors.cols, vectors.cols), outcome.values);
    outcome.residuals = residuals;

    SolveReport& report = outcome.report;
    const auto met = std::count_if(shares.begin(), shares.end(), [](R share) { return share <= 1; });
    report.iterations = found.iterations;
    for (const R residual : residuals) report.residual = larger(report.residual, static_cast<double>(residual));
    for (const R share : shares) outcome.worst_share = larger(outcome.worst_share, share);
    report.converged = found.is_complete && met == problem.count;
    if (report.converged) return outcome;
    report.cause = found.is_complete ? Cause::stagnation : Cause::iteration_limit;
    report.message =
        text("the search ", meaning_of(report.cause), " at iteration ", found.iterations, ", with ", met, " of ",
             problem.count, " residuals small enough, and the largest at ", report.residual, ". ", found.advice);
    return outcome;
  }
};

template <class Exec, class T>
auto EigenSteps<Exec, T>::run(const Exec& exec, const GivenMatrix<Exec, T>& given, const EigenRequest<T>& request,
                              const Allocate& allocate) -> EigenOutcome<R> {
  const CollectiveCall call(given.op.info.ranks());
  check_request(given, request);
  const Communicator& communicator = given.op.info.communicator;
  GivenMatrix<Exec, T> A = given;
  A.op = spanning<Exec>(communicator, given.op);
  const AnyOperator<T> B = spanning<Exec>(communicator, request.mass);
  const AnyOperator<T> M = spanning<Exec>(communicator, request.preconditioner);
  const double tolerance = request.tolerance.value_or(default_tolerance<T>);
  const Index dimension = hermitian_facts("the matrix", exec, A.op, tolerance).rows;
  if (request.count < 0 || request.count > dimension)
    fail("eigs", "count is ", request.count, ", but the matrix has ", dimension, " eigenvalues");

  auto space = VectorSpace<Exec, T>::of(exec, A.op);
  MatrixFacts of_mass;
  if (B.products != nullptr) {
    of_mass = hermitian_facts("the mass matrix", exec, B, tolerance);
    require_definite_mass(exec, B, of_mass);
    space.B = &B;
  }
  const double floor = smaller(tolerance, rounding_level<T>()) * smallest_row_norm(exec, A.op);
  std::optional<WorkingMatrix<Exec, T>> working;
  A.ranks().all_or_none("eigs", [&] { working.emplace(exec, A, pattern_of(exec, A), true); });
  const EigenProblem<Exec, T> problem{space,
                                      working->op(),
                                      dimension,
                                      request.count,
                                      request.end,
                                      request.max_iterations,
                                      static_cast<R>(tolerance),
                                      static_cast<R>(floor),
                                      static_cast<R>(of_mass.row_norm)};
  if (request.count == 0) return verify(problem, A.op, {arena_in<typename Exec::memory_space>(exec)}, allocate);
  if (M.products != nullptr) return verify(problem, A.op, Lobpcg<Exec, T>(problem, M).run(), allocate);

  // Lanczos only estimates its residuals, and with a mass matrix in another norm. So it may need a second, stricter
  // run.
  EigenOutcome<R> first = verify(problem, A.op, by_lanczos(problem, 1), allocate);
  const int iterations = first.report.iterations;
  if (first.report.cause != Cause::stagnation || 2 * Index{iterations} > request.max_iterations) return first;
  EigenProblem<Exec, T> again = problem;
  again.max_iterations -= iterations;
  FoundPairs<T> found = by_lanczos(again, 10 * smaller<R>(first.worst_share, 1e6));
  found.iterations += iterations;
  return verify(problem, A.op, std::move(found), allocate);
}

LAMINA_INSTANTIATE(extern template struct EigenSteps);

}  // namespace Lamina::Impl
