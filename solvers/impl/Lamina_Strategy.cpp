#include "solvers/impl/Lamina_Strategy.hpp"

#include <cmath>

#include "core/impl/Lamina_Messages.hpp"

namespace Lamina {
namespace Impl {
namespace {

// Empty for a number that is not in the enumeration.
template <class Enumeration>
std::string name_among(std::initializer_list<const char*> names, Enumeration value) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names.begin()[number] : "";
}

std::vector<Method> methods_for(const MatrixFacts& facts, bool is_hermitian) {
  if (!is_hermitian) return {Method::bicgstab};
  if (!facts.has_definite_diagonal()) return {Method::minres};
  return {Method::cg, Method::minres};
}

std::string reason_for(const MatrixFacts& facts, OwnPreconditioner own) {
  if (!facts.is_hermitian) return "the matrix is not Hermitian";
  if (own == OwnPreconditioner::general) return "the preconditioner is not Hermitian";
  if (!facts.knows_diagonal) return "the operator is Hermitian";
  if (facts.has_definite_diagonal()) return "the matrix is Hermitian, and its diagonal has one sign";
  return "the matrix is Hermitian, but its diagonal has zeros or both signs";
}

}  // namespace

void check_options(const char* operation, const SolverOptions& options) {
  for (const auto& [name, value] : {std::pair("tolerance", options.tolerance.value_or(0)),
                                    std::pair("absolute_tolerance", options.absolute_tolerance)}) {
    if (!(value >= 0) || std::isinf(value)) fail(operation, name, " is ", value, ", but must be finite and at least 0");
  }
  if (options.max_iterations < 0) fail(operation, "max_iterations is ", options.max_iterations, ", which is negative");
  if (options.restart < 1) fail(operation, "restart is ", options.restart, ", but must be at least 1");
  if (to_string(options.method).empty())
    fail(operation, "method is ", static_cast<int>(options.method), ", which is no Lamina::Method");
  if (to_string(options.preconditioner).empty()) {
    fail(operation, "preconditioner is ", static_cast<int>(options.preconditioner),
         ", which is no Lamina::Preconditioner");
  }
}

void require_same_options(const char* operation, const Ranks& ranks, const SolverOptions& options) {
  const AmgOptions& amg = options.amg;
  if (!ranks.agree_on(operation, options.tolerance.value_or(-1), options.absolute_tolerance, options.max_iterations,
                      options.restart, options.method, options.preconditioner, options.first_guess,
                      options.throw_on_failure, options.degree, amg.unknowns_per_node, amg.threshold, amg.degree,
                      amg.float_storage))
    fail(operation, "the options differ between the ranks, which only monitor, block_size and fill_level may");
}

// Multigrid comes first where it suits, and then the cheap methods. Those for Hermitian matrices soon show it if they
// do not apply. ILU comes last, because it is slow to build and has little parallel work.
Strategy choose_strategy(const MatrixFacts& facts, OwnPreconditioner own, const SolverOptions& options) {
  const bool chooses_preconditioner =
      own == OwnPreconditioner::none && options.preconditioner == Preconditioner::automatic;
  Preconditioner first = options.preconditioner;
  if (chooses_preconditioner) first = facts.knows_diagonal ? Preconditioner::jacobi : Preconditioner::none;
  const bool may_take_ilu = chooses_preconditioner && facts.has_entries;

  Strategy strategy;
  auto& stages = strategy.stages;
  std::string for_amg;
  if (facts.suits_multigrid) {
    for_amg = facts.has_modes ? "; modes were given" : "; the matrix is large, and most of its rows add up to zero";
    stages.push_back(
        {options.method != Method::automatic ? options.method : methods_for(facts, facts.is_hermitian).front(),
         Preconditioner::amg});
  }
  if (options.method != Method::automatic) {
    strategy.reason = "the method was asked for" + for_amg;
    stages.push_back({options.method, first});
    if (may_take_ilu && (options.method == Method::gmres || options.method == Method::bicgstab))
      stages.push_back({options.method, Preconditioner::ilu});
    return strategy;
  }

  strategy.reason = reason_for(facts, own) + for_amg;
  const bool is_hermitian = facts.is_hermitian && own != OwnPreconditioner::general;
  // GMRES suits a strong preconditioner, with which it needs few vectors, and it alone allows one that varies.
  const bool is_strong = first == Preconditioner::ilu || own != OwnPreconditioner::none;
  if (is_hermitian || !is_strong) {
    for (const Method method : methods_for(facts, is_hermitian)) stages.push_back({method, first});
  }
  const Preconditioner last = may_take_ilu ? Preconditioner::ilu : first;
  stages.push_back({Method::gmres, last});
  if (is_strong || may_take_ilu) stages.push_back({Method::bicgstab, last});
  return strategy;
}

std::string not_finite_text(const char* name, const MatrixFacts& facts) {
  if (facts.first_bad_row == facts.rows)
    return text(name, " is so large that the norm of a product is not finite: scale it");
  return text(name, " is not finite: row ", facts.first_bad_row, " (counting from 0) holds Inf or NaN, or overflows");
}

std::string name_of(const Stage& stage) {
  if (stage.preconditioner == Preconditioner::automatic)
    return to_string(stage.method) + " with the given preconditioner";
  if (stage.preconditioner == Preconditioner::none) return to_string(stage.method) + " with no preconditioner";
  return to_string(stage.method) + " with " + to_string(stage.preconditioner);
}

const char* meaning_of(Cause cause) {
  switch (cause) {
    case Cause::none: return "converged";
    case Cause::iteration_limit: return "reached the iteration limit";
    case Cause::stagnation: return "ended in stagnation";
    case Cause::breakdown: return "ended in a breakdown";
    case Cause::indefinite: return "found the matrix or the preconditioner indefinite or singular";
    case Cause::not_finite: return "met a value that is not finite";
  }
  return "";
}

std::string advice_on(Cause cause, const Stage& stage, const MatrixFacts& facts, bool is_at_rounding_level) {
  if (is_at_rounding_level) {
    return "The residual is as small as rounding errors allow for this x: loosen the tolerance, or see whether the "
           "matrix is singular or badly scaled";
  }
  if (!facts.is_hermitian && (stage.method == Method::cg || stage.method == Method::minres))
    return "The matrix is not Hermitian, which this method needs: try gmres";
  switch (cause) {
    case Cause::iteration_limit: return "Allow more iterations or take a stronger preconditioner, unless A is singular";
    case Cause::indefinite:
      return stage.method == Method::cg
                 ? "Try minres or gmres; or if A is singular, with b outside its range, see set_null_space"
                 : "The preconditioner is not positive definite: try gmres";
    case Cause::not_finite: return "An operator has given Inf or NaN, or the numbers overflow: try scaling the matrix";
    default:
      return "The matrix may need a stronger preconditioner; or be singular, with b outside its range (see "
             "set_null_space); or have changed without update_values";
  }
}

}  // namespace Impl

std::string to_string(Method method) {
  return Impl::name_among({"automatic", "cg", "minres", "gmres", "bicgstab"}, method);
}

std::string to_string(Preconditioner preconditioner) {
  return Impl::name_among({"automatic", "none", "jacobi", "block_jacobi", "chebyshev", "ilu", "amg"}, preconditioner);
}

std::string to_string(Cause cause) {
  return Impl::name_among({"none", "iteration_limit", "stagnation", "breakdown", "indefinite", "not_finite"}, cause);
}

std::ostream& operator<<(std::ostream& stream, Cause cause) { return stream << to_string(cause); }

}  // namespace Lamina
