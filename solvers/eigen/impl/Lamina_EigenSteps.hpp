// eigs on plain operands: its checks, its choice of a method, and the true residuals.
#pragma once

#include "solvers/eigen/impl/Lamina_Lanczos.hpp"
#include "solvers/eigen/impl/Lamina_Lobpcg.hpp"
#include "solvers/impl/Lamina_SolverCore.hpp"

namespace Lamina::Impl {

// Operators with no products stand for none.
template <class T>
struct EigenRequest {
  Index count;
  End end;
  std::optional<double> tolerance;
  int max_iterations;
  AnyOperator<T> mass;
  AnyOperator<T> preconditioner;
};

template <class R>
struct EigenOutcome {
  std::vector<R> values;
  std::vector<R> residuals;
  SolveReport report;
};

template <class Exec, class T>
struct EigenSteps {
  using R = Real<T>;

  // allocate(count) returns the room for the eigenvectors.
  static EigenOutcome<R> run(const Exec& exec, const GivenMatrix<Exec, T>& A, const EigenRequest<T>& request,
                             const std::function<Strided<T>(Index)>& allocate);

 private:
  static void check(const GivenMatrix<Exec, T>& A, const EigenRequest<T>& request) {
    A.require_square("eigs");
    A.ranks().all_or_none("eigs", [&] {
      check_options("eigs", SolverOptions{request.tolerance});
      if (request.max_iterations < 1)
        fail("eigs", "max_iterations is ", request.max_iterations, ", but must be at least 1");
      if (request.end != End::smallest && request.end != End::largest)
        fail("eigs", "end is ", static_cast<int>(request.end), ", which is no Lamina::End");
      for (const auto& [name, op] :
           {std::pair("mass matrix", &request.mass), std::pair("preconditioner", &request.preconditioner)}) {
        const Shape& shape = op->info.shape;
        if (op->products != nullptr && (shape.rows != A.rows() || shape.cols != A.rows()))
          fail("eigs", "the ", name, " is ", size_text(shape), ", but the matrix ", size_text(A.op.info.shape));
      }
    });
  }

  static MatrixFacts hermitian_facts(const char* name, const Exec& exec, const AnyOperator<T>& op) {
    const MatrixFacts facts = survey(exec, op);
    if (!facts.is_finite) fail("eigs", not_finite_text(name, facts));
    if (!facts.is_hermitian) fail("eigs", name, " is not Hermitian");
    return facts;
  }

  // Conjugate gradients cannot converge on a random vector without meeting each negative eigenvalue. LOBPCG might never
  // notice one, and would then miss eigenvalues.
  static void require_definite_mass(const EigenProblem<Exec, T>& problem) {
    const VectorSpace<Exec, T>& space = problem.space;
    Arena arrays = arena_in<typename Exec::memory_space>(space.exec);
    const Strided<T> both = problem.allocate(arrays, 2);
    space.set_random(both.columns(0, 1), 0);
    SolverCore<Exec, T> mass(space.exec, {*space.B}, nullptr, mass_options(default_tolerance<T>, 200));
    if (mass.solve(space.exec, both.columns(0, 1).as_const(), both.columns(1, 1)).cause == Cause::indefinite)
      fail("eigs", "the mass matrix is not positive definite");
  }

  static SolverOptions mass_options(double tolerance, int max_iterations) {
    SolverOptions options{tolerance, 0, max_iterations};
    options.method = Method::cg;
    options.throw_on_failure = false;
    return options;
  }

  // Lanczos does not correct an inexact operator, so the solves with the mass matrix go as far as they can.
  static FoundPairs<T> by_lanczos(const EigenProblem<Exec, T>& problem) {
    const VectorSpace<Exec, T>& space = problem.space;
    if (space.B == nullptr)
      return LanczosSearch<Exec, T>(problem, [&](const auto& x, const auto& y) { space.multiply(problem.A, x, y); })
          .run();
    SolverCore<Exec, T> mass(space.exec, {*space.B}, nullptr, mass_options(8 * machine_epsilon<R>, 100000));
    Arena arrays = arena_in<typename Exec::memory_space>(space.exec);
    const Strided<T> product = problem.allocate(arrays, 1);
    const auto apply = [&](const Strided<T>& x, const Strided<T>& y) {
      space.multiply(problem.A, x, product);
      const SolveReport report = mass.solve(space.exec, product.as_const(), y);
      if (report.converged || (report.cause == Cause::stagnation && report.residual < std::sqrt(machine_epsilon<R>)))
        return;
      fail("eigs", "the mass matrix is not positive definite, or too ill-conditioned: ", report.message);
    };
    return LanczosSearch<Exec, T>(problem, apply).run();
  }

  // Sorts the pairs into `vectors`, and finds their residuals with the user's own matrix.
  static EigenOutcome<R> verify(const EigenProblem<Exec, T>& problem, const AnyOperator<T>& A, FoundPairs<T>& found,
                                const Strided<T>& vectors) {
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
    report.converged = found.is_complete && met == problem.count;
    if (report.converged) return outcome;
    report.cause = found.is_complete ? Cause::stagnation : Cause::iteration_limit;
    report.message =
        text("the search ", meaning_of(report.cause), " at iteration ", found.iterations, ", with ", met, " of ",
             problem.count, " residuals small enough, and the largest at ", report.residual, ". ",
             found.is_complete ? "Rounding errors allow no more: loosen the tolerance, or give a preconditioner"
                               : "Allow more iterations, or give a preconditioner");
    return outcome;
  }
};

template <class Exec, class T>
auto EigenSteps<Exec, T>::run(const Exec& exec, const GivenMatrix<Exec, T>& A, const EigenRequest<T>& request,
                              const std::function<Strided<T>(Index)>& allocate) -> EigenOutcome<R> {
  const CollectiveCall call(A.op.info.ranks());
  check(A, request);
  const MatrixFacts facts = hermitian_facts("the matrix", exec, A.op);
  if (request.count < 0 || request.count > facts.rows)
    fail("eigs", "count is ", request.count, ", but the matrix has ", facts.rows, " eigenvalues");

  // A mass matrix that acts rank by rank has no communicator of its own.
  AnyOperator<T> B = request.mass;
  B.info.communicator = A.op.info.communicator;
  auto space = VectorSpace<Exec, T>::of(exec, A.op);
  MatrixFacts of_mass;
  if (B.products != nullptr) {
    of_mass = hermitian_facts("the mass matrix", exec, B);
    if (of_mass.knows_diagonal && of_mass.positive_diagonals < facts.rows)
      fail("eigs", "the mass matrix is not positive definite: its diagonal is not positive");
    space.B = &B;
  }

  std::optional<WorkingMatrix<Exec, T>> working;
  A.ranks().all_or_none("eigs", [&] { working.emplace(exec, A, true, false); });
  const auto tolerance = static_cast<R>(request.tolerance.value_or(default_tolerance<T>));
  const auto floor = static_cast<R>(smaller(tolerance, std::pow(machine_epsilon<R>, R(0.6))) * facts.small_row_norm);
  const EigenProblem<Exec, T> problem{
      space,       working->op(),          A.ranks(), facts.rows, request.count,
      request.end, request.max_iterations, tolerance, floor,      static_cast<R>(of_mass.row_norm)};
  if (space.B != nullptr) require_definite_mass(problem);
  FoundPairs<T> found{arena_in<typename Exec::memory_space>(exec), {}, {}, 0, true};
  if (request.count > 0) {
    found = request.preconditioner.products != nullptr ? Lobpcg<Exec, T>(problem, request.preconditioner).run()
                                                       : by_lanczos(problem);
  }
  Strided<T> vectors;
  A.ranks().all_or_none("eigs", [&] { vectors = allocate(static_cast<Index>(found.values.size())); });
  return verify(problem, A.op, found, vectors);
}

LAMINA_INSTANTIATE(extern template struct EigenSteps);

}  // namespace Lamina::Impl
