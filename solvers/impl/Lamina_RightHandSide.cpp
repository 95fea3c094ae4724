#include "solvers/impl/Lamina_RightHandSide.hpp"

#include <utility>

#include "core/impl/Lamina_Indices.hpp"

namespace Lamina::Impl {

void RightHandSide::begin_stage(int patience) {
  is_open = true;
  cause = Cause::none;
  was_misled = false;
  weak_runs = 0;
  progress.patience = patience;
  progress.milestone = residual;
  progress.milestone_iteration = progress.iterations;
}

void RightHandSide::take_residual(double norm) {
  residual = norm / b_norm;
  if (!is_finite(residual)) return close(Cause::not_finite);
  if (residual <= goal) return close(Cause::none);
  if (progress.iterations >= progress.max_iterations) close(Cause::iteration_limit);
}

void RightHandSide::begin_run(double epsilon) {
  progress.running = is_open;
  if (!is_open) return;
  progress.cause = Cause::none;
  progress.unit = progress.estimate = residual;
  // Within one run, the method's residual means nothing once it has fallen by the machine's precision.
  progress.goal = larger(was_misled ? goal / 2 : goal, epsilon * residual);
  progress.most_growth = 1 / epsilon;
}

bool RightHandSide::end_run(Method method, double norm, double epsilon) {
  constexpr int most_weak_runs = 3;
  const double before = residual;
  const double proposed = norm / b_norm;
  // The residual of CG may rise while its error falls, so the limit leaves the last iterate.
  const bool is_taken =
      proposed < before || (method == Method::cg && progress.cause == Cause::iteration_limit && is_finite(proposed));
  const bool is_restart = std::exchange(progress.running, false);
  const bool has_claimed = !is_restart && progress.cause == Cause::none;
  was_misled = has_claimed;
  if (is_taken) take_residual(norm);
  if (!is_open) return is_taken;

  if (!is_finite(proposed) && progress.cause == Cause::none) {
    close(Cause::not_finite);
  } else if (is_restart) {
    if (proposed > before * (1 - 16 * epsilon)) close(Cause::stagnation);
  } else if (has_claimed || progress.cause == Cause::breakdown) {
    // A fresh start from the true residual often gets further.
    if (proposed > before / 2) weak_runs = is_taken ? weak_runs + 1 : most_weak_runs;
    if (weak_runs >= most_weak_runs) close(has_claimed ? Cause::stagnation : Cause::breakdown);
  } else {
    close(progress.cause);
  }
  return is_taken;
}

}  // namespace Lamina::Impl
