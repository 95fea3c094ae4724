// The calls of a Solver on plain operands, with their checks. They are compiled once for the usual scalar types.
#pragma once

#include <atomic>

#include "solvers/impl/Lamina_RefinementLoop.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
class SolverCore {
  using Given = GivenMatrix<Exec, T>;

 public:
  // M and the modes may be null.
  SolverCore(const Exec& exec, const Given& A, const AnyOperator<T>* M, const Strided<const T>* modes,
             const SolverOptions& options);

  void update_values(const Exec& exec, const Given& A);
  void rebuild(const Exec& exec, const Given& A);
  void set_null_space(const Exec& exec, const Strided<const T>& V);
  void set_tolerance(double tolerance, std::optional<double> absolute_tolerance);
  SolveReport solve(const Exec& exec, const Strided<const T>& b, const Strided<T>& x);
  std::string describe() const;
  std::size_t bytes() const;

 private:
  // Lasts as long as a call that changes the solver.
  class Turn {
   public:
    Turn(const char* operation, SolverCore& core) : call_(core.ranks_.impl_others()), is_busy_(core.is_busy_) {
      // A sum throws if the ranks are out of step, which the next all_or_none would hide.
      core.ranks_.impl_ranks().total(operation, 0);
      if (is_busy_.exchange(true))
        fail(operation, "this Solver is in use, by another thread or by a call around this one");
    }
    ~Turn() { is_busy_ = false; }

   private:
    CollectiveCall call_;
    std::atomic<bool>& is_busy_;
  };

  void check_matrix(const char* operation, const Given& A) const;
  void add_to_report(SolveReport& report, const RightHandSide& side, const std::string& which) const;

  SolverSetup<Exec, T> setup_;
  NullSpace<T> null_space_;
  std::string last_failure_;
  InstanceIdentity last_instance_;  // of a solve
  Communicator ranks_;
  std::atomic<bool> is_busy_ = false;
};

template <class Exec, class T>
SolverCore<Exec, T>::SolverCore(const Exec& exec, const Given& A, const AnyOperator<T>* M,
                                const Strided<const T>* modes, const SolverOptions& options)
    : setup_{options, M != nullptr ? std::optional(*M) : std::nullopt}, ranks_(A.op.info.communicator) {
  const Turn turn("Solver", *this);
  A.ranks().all_or_none("Solver", [&] {
    check_options("Solver", options);
    if (M != nullptr && options.preconditioner != Preconditioner::automatic)
      fail("Solver", "a preconditioner is given, but the options ask for ", to_string(options.preconditioner));
    if (modes != nullptr && options.preconditioner != Preconditioner::automatic &&
        options.preconditioner != Preconditioner::amg)
      fail("Solver", "modes are given, which only amg takes, but the options ask for ",
           to_string(options.preconditioner));
    require_same_options("Solver", A.ranks(), options);
  });
  check_matrix("Solver", A);
  setup_.modes = copy_modes("Solver", exec, A, modes);
  setup_.options.tolerance = options.tolerance.value_or(default_tolerance<T>);
  setup_.adopt("Solver", exec, A);
}

template <class Exec, class T>
void SolverCore<Exec, T>::check_matrix(const char* operation, const Given& A) const {
  if (A.ranks().size() != ranks_.size())
    fail(operation, "the matrix spans ", A.ranks().size(), " ranks, but the solver ", ranks_.size());
  A.require_square(operation);
  A.ranks().all_or_none(operation, [&] {
    check_preconditioner_options(operation, setup_.options, A.ranks().total(operation, A.rows()));
    if (!setup_.own_preconditioner) return;
    const OperatorInfo& M = setup_.own_preconditioner->info;
    if (M.shape.rows != A.rows() || M.shape.cols != A.rows())
      fail(operation, "the preconditioner is ", size_text(M.shape), ", but the matrix ", size_text(A.op.info.shape));
    if (M.ranks() != nullptr && ranks_.size() == 1)
      fail(operation, "the preconditioner spans ", M.communicator.size(), " ranks, but the matrix one");
  });
}

template <class Exec, class T>
void SolverCore<Exec, T>::update_values(const Exec& exec, const Given& A) {
  const char* const operation = "Solver::update_values";
  const Turn turn(operation, *this);
  A.require_pattern_of(operation, setup_.given);
  check_matrix(operation, A);
  setup_.adopt(operation, exec, A);
}

template <class Exec, class T>
void SolverCore<Exec, T>::rebuild(const Exec& exec, const Given& A) {
  const char* const operation = "Solver::rebuild";
  const Turn turn(operation, *this);
  check_matrix(operation, A);
  if (VectorSpace<Exec, T>::of(exec, A.op).total(A.rows() != setup_.given.rows() ? 1 : 0) > 0) {
    null_space_ = {};
    setup_.modes = {};
  }
  setup_.forget_what_was_built();
  setup_.adopt(operation, exec, A);
}

template <class Exec, class T>
void SolverCore<Exec, T>::set_null_space(const Exec& exec, const Strided<const T>& V) {
  const char* const operation = "Solver::set_null_space";
  const Turn turn(operation, *this);
  const auto space = VectorSpace<Exec, T>::of(exec, setup_.given.op);
  NullSpace<T> own;
  setup_.given.ranks().all_or_none(operation, [&] {
    Checks(operation).input("V", V).shape(space.rows, V.cols, "a row for each of the matrix");
    own.arrays = arena_in<typename Exec::memory_space>(exec);
    own.basis = space.allocate(own.arrays, "Lamina::solve::null_space", V.cols);
    own.coefficients = own.arrays.template allocate<T>("Lamina::solve::null_space", V.cols * most_columns);
    UpdateSteps<Exec, T>::copy(exec, V, own.basis);
    for (Index j = 0; j < V.cols; ++j) {
      if (!is_finite(space.norm(own.basis.columns(j, 1)))) fail(operation, "column ", j, " of V holds Inf or NaN");
    }
    own.basis.cols = space.orthonormalize(own.basis.columns(0, 0), own.basis);
    fence(exec);
  });
  setup_.memory.warm_columns = 0;
  null_space_ = own;
}

template <class Exec, class T>
void SolverCore<Exec, T>::set_tolerance(double tolerance, std::optional<double> absolute_tolerance) {
  const char* const operation = "Solver::set_tolerance";
  const Turn turn(operation, *this);
  const SolverOptions wanted{tolerance, absolute_tolerance.value_or(setup_.options.absolute_tolerance)};
  setup_.given.ranks().all_or_none(operation, [&] {
    check_options(operation, wanted);
    require_same_options(operation, setup_.given.ranks(), wanted);
  });
  setup_.options.tolerance = wanted.tolerance;
  setup_.options.absolute_tolerance = wanted.absolute_tolerance;
}

template <class Exec, class T>
SolveReport SolverCore<Exec, T>::solve(const Exec& exec, const Strided<const T>& b, const Strided<T>& x) {
  const Turn turn("solve", *this);
  const InstanceIdentity instance = describe_instance<Exec>(&exec).identity;
  const bool is_new_instance = !(std::exchange(last_instance_, instance) == instance);
  double sums[3] = {static_cast<double>(b.cols), is_new_instance ? 1.0 : 0.0};
  setup_.given.ranks().add_up("solve", sums, 2);
  // Another instance has other scratch, which a rank may fail to find.
  if (sums[1] > 0) setup_.memory.warm_columns = 0;
  setup_.given.ranks().all_or_none("solve", [&] {
    if (static_cast<Index>(sums[0]) != b.cols * ranks_.size())
      fail("solve", "b has ", b.cols, " columns, but not on all ranks");
    Checks checks("solve");
    checks.input("the matrix's values", setup_.given.op.info.values);
    checks.input("b", b).shape(setup_.given.rows(), b.cols, "a row for each of the matrix");
    checks.output("x", x).shape(b.rows, b.cols, "like b");
  });
  // The arrays of the user's operators may have moved since the last solve.
  if (!setup_.given.csr || setup_.own_preconditioner) setup_.memory.graph = {};
  setup_.prepare("solve", exec);

  SolveReport report;
  if (!setup_.facts->is_finite) {
    report = {false, Cause::not_finite, 0, quiet_nan<double>};
    report.message = not_finite_text("the matrix", *setup_.facts);
  }
  for (Index first = 0; first < b.cols && setup_.facts->is_finite; first += most_columns) {
    const Index count = smaller<Index>(most_columns, b.cols - first);
    const std::size_t stage = setup_.stage, history = setup_.history.size();
    RightHandSide sides[most_columns];
    RefinementLoop<Exec, T>(exec, setup_, null_space_, b.columns(first, count), x.columns(first, count)).run(sides);
    for (Index c = 0; c < count; ++c)
      add_to_report(report, sides[c], b.cols == 1 ? "" : text("in column ", first + c, ", "));
    if (std::all_of(sides, sides + count, [](const RightHandSide& side) { return side.cause == Cause::none; }))
      continue;
    // The later stages have not proved better, and the fault may lie with this b.
    setup_.stage = stage;
    setup_.history.resize(history);
  }
  fence(exec);
  last_failure_ = report.message;
  if (!report.converged && setup_.options.throw_on_failure) throw NotConverged("solve", report);
  return report;
}

template <class Exec, class T>
void SolverCore<Exec, T>::add_to_report(SolveReport& report, const RightHandSide& side,
                                        const std::string& which) const {
  report.iterations = larger(report.iterations, side.progress.iterations);
  if (!is_nan(report.residual) && !(side.residual <= report.residual)) report.residual = side.residual;
  if (!report.converged) return;
  const Stage& stage = setup_.current();
  report.method = stage.method;
  report.preconditioner = stage.preconditioner;
  if (side.cause == Cause::none) return;
  report.converged = false;
  report.cause = side.cause;
  if (!is_finite(side.residual)) {
    report.message = which + (is_finite(side.b_norm) ? "the residual of the first guess" : "b") +
                     " is not finite: it holds Inf or NaN, or its norm overflows";
    return;
  }
  report.message = text(which, setup_.history, name_of(stage), " ", meaning_of(side.cause), " at iteration ",
                        side.progress.iterations, ", with |b - A x| / |b| = ", side.residual, " where ", side.goal,
                        " is wanted. ", advice_on(side.cause, stage, *setup_.facts, side.is_at_rounding_level));
}

template <class Exec, class T>
std::string SolverCore<Exec, T>::describe() const {
  if (!setup_.facts) return "the first solve will examine the operators, and choose a method\n";
  if (!setup_.facts->is_finite) return not_finite_text("the matrix", *setup_.facts) + "\n";
  std::string lines = text("method: ", name_of(setup_.current()), "\nwhy: ", setup_.strategy.reason, "\n");
  if (setup_.stage > 0) lines += "before: " + setup_.history.substr(0, setup_.history.size() - 2) + "\n";
  if (setup_.has_next_stage()) lines += "if it fails: " + name_of(setup_.strategy.stages[setup_.stage + 1]) + "\n";
  if (!last_failure_.empty()) lines += "the last solve failed: " + last_failure_ + "\n";
  if (!setup_.built_for) return lines;
  if (setup_.inverse != nullptr && setup_.built_for->preconditioner == setup_.current().preconditioner)
    lines += "preconditioner: " + setup_.inverse->describe() + "\n";
  if (null_space_.basis.cols > 0) lines += text("null space: ", null_space_.basis.cols, " vectors\n");
  return lines + text("matrix: ", setup_.facts->rows, " rows, ", setup_.working->describe(), "\n");
}

template <class Exec, class T>
std::size_t SolverCore<Exec, T>::bytes() const {
  return (setup_.working ? setup_.working->bytes() : 0) + (setup_.inverse != nullptr ? setup_.inverse->bytes() : 0) +
         setup_.ones.bytes() + setup_.memory.arrays.bytes() + null_space_.arrays.bytes() +
         null_space_.copy_arrays.bytes();
}

LAMINA_INSTANTIATE(extern template class SolverCore);

}  // namespace Lamina::Impl
