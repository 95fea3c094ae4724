// The operators of eigs: their checks, and what its convergence test must know of them.
#pragma once

#include "solvers/eigen/Lamina_End.hpp"
#include "solvers/impl/Lamina_SolverCore.hpp"

namespace Lamina::Impl {

// Operators with no products stand for none.
template <class T>
struct EigenRequest {
  Index count;
  End end;
  std::optional<double> tolerance;
  int max_iterations;
  bool throw_on_failure;
  AnyOperator<T> mass;
  AnyOperator<T> preconditioner;
};

template <class Exec, class T>
void check_request(const GivenMatrix<Exec, T>& A, const EigenRequest<T>& request) {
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
    if (!A.ranks().agree_on("eigs", request.count, request.end, request.tolerance.value_or(-1), request.max_iterations,
                            request.throw_on_failure, request.mass.products != nullptr,
                            request.preconditioner.products != nullptr))
      fail("eigs", "count, end or the options differ between the ranks");
  });
}

// Returns `op` as an operator over these ranks, though it may act rank by rank. If it is a function that throws on one
// rank, the result throws on all. Collective.
template <class Exec, class T>
AnyOperator<T> spanning(const Communicator& communicator, AnyOperator<T> op) {
  const Ranks* const ranks = communicator.impl_others();
  op.info.communicator = communicator;
  if (ranks == nullptr || ranks->total("eigs", op.info.calls_user_code ? 1 : 0) == 0) return op;
  AnyOperator<T> guarded = operator_of_function<Exec, T>(
      op.info, [op, ranks](const Exec& exec, const Scratch& scratch, const Strided<const T>& x, const Strided<T>& y) {
        Callbacks callbacks(ranks);
        for (Index j = 0; j < x.cols; ++j) {
          callbacks.call(
              [&] { apply_operator(exec, Op::none, op, plain_product(x.columns(j, 1), y.columns(j, 1)), scratch); });
        }
        callbacks.rethrow();
      });
  guarded.write_diagonal = op.write_diagonal;
  return guarded;
}

// An asymmetry far below the tolerance does no harm, as where an operator solves a system.
template <class Exec, class T>
MatrixFacts hermitian_facts(const char* name, const Exec& exec, const AnyOperator<T>& op, double tolerance) {
  MatrixFacts facts = survey(exec, op);
  if (!facts.is_finite) fail("eigs", not_finite_text(name, facts));
  if (!facts.is_hermitian && !(facts.asymmetry <= smaller(10 * tolerance, 1e-3))) {
    fail("eigs", name, " is not Hermitian: it differs from its adjoint by about ", facts.asymmetry, " of its norm",
         op.info.calls_user_code ? ". If it solves a system, tighten that tolerance" : "");
  }
  return facts;
}

// The magnitude of the smallest row of `samples` that is not zero, or zero. Waits.
template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS double smallest_row(const Exec& exec, const Strided<const T>& samples) {
  // The bits of positive numbers are in the same order as the numbers.
  const auto bits = min_over(
      "Lamina::eigs::smallest_row", exec, samples.rows, KOKKOS_LAMBDA(Index i) {
        double size = 0;
        for (Index j = 0; j < samples.cols; ++j) size = larger(size, static_cast<double>(magnitude(samples(i, j))));
        return size == 0 ? Index{nowhere} : same_bits<Index>(size);
      });
  return bits == nowhere ? 0 : same_bits<double>(bits);
}

// About the norm of the smallest row of A that is not zero, from its diagonal and its products with random vectors.
template <class Exec, class T>
double smallest_row_norm(const Exec& exec, const AnyOperator<T>& A) {
  constexpr Index probes = 3;
  const auto space = VectorSpace<Exec, T>::of(exec, A);
  Arena arrays = arena_in<typename Exec::memory_space>(exec);
  const Strided<T> all = space.allocate_on_all_ranks("eigs", arrays, "Lamina::eigs::probes", 2 * probes + 1);
  space.set_random(all.columns(probes + 1, probes), 0);
  space.multiply(A, all.columns(probes + 1, probes), all.columns(0, probes));
  if (A.write_diagonal) A.write_diagonal(&exec, all.columns(probes, 1));
  const double own = smallest_row(exec, all.columns(0, probes + 1).as_const());
  const auto least =
      -static_cast<double>(A.info.communicator.impl_ranks().maximum("eigs", own == 0 ? -HUGE_VAL : -own));
  return least == HUGE_VAL ? 0 : least;
}

inline SolverOptions mass_solver_options(double tolerance, int max_iterations) {
  SolverOptions options{tolerance, 0, max_iterations};
  options.method = Method::cg;
  options.throw_on_failure = false;
  return options;
}

// Conjugate gradients cannot converge on a random vector without meeting each negative eigenvalue. LOBPCG might never
// notice one, and would then miss eigenvalues.
template <class Exec, class T>
void require_definite_mass(const Exec& exec, const AnyOperator<T>& B, const MatrixFacts& facts) {
  if (facts.knows_diagonal && facts.positive_diagonals < facts.rows)
    fail("eigs", "the mass matrix is not positive definite: its diagonal is not positive");
  const auto space = VectorSpace<Exec, T>::of(exec, B);
  Arena arrays = arena_in<typename Exec::memory_space>(exec);
  const Strided<T> both = space.allocate_on_all_ranks("eigs", arrays, "Lamina::eigs::probes", 2);
  space.set_random(both.columns(0, 1), 0);
  SolverCore<Exec, T> mass(exec, {B}, nullptr, nullptr, mass_solver_options(default_tolerance<T>, 200));
  if (mass.solve(exec, both.columns(0, 1).as_const(), both.columns(1, 1)).cause == Cause::indefinite)
    fail("eigs", "the mass matrix is not positive definite");
}

}  // namespace Lamina::Impl
