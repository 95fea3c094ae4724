// What the host decides about one right-hand side between the runs of a method, from true residuals. No Kokkos header
// is included.
#pragma once

#include "solvers/krylov/impl/Lamina_Progress.hpp"

namespace Lamina::Impl {

// Residuals are shares of |b|.
struct RightHandSide {
  double b_norm = 0;
  double goal = 0;
  double residual = 0;  // of x
  Progress progress = {};

  bool is_open = true;  // neither converged nor failed
  Cause cause = Cause::none;
  bool was_misled = false;  // the method has claimed a residual that was not true
  int weak_runs = 0;
  bool is_at_rounding_level = false;

  // Whether another method could do better.
  bool may_try_again() const {
    return cause != Cause::none && cause != Cause::iteration_limit && !is_at_rounding_level && is_finite(residual);
  }

  void begin_stage(int patience);

  // Takes the residual of x, and closes if that settles the matter.
  void take_residual(double norm);

  void begin_run(double epsilon);

  // Takes the residual of the iterate that a run has proposed. Returns whether that should become x.
  bool end_run(Method method, double norm, double epsilon);

  void close(Cause why) {
    is_open = progress.running = false;
    cause = why;
  }
};

}  // namespace Lamina::Impl
