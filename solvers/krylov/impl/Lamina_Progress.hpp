// The convergence test of the Krylov methods. It lies in device memory with a method's other scalars, and kernels apply
// it. Once it has stopped a right-hand side, further steps change nothing, so the host can queue many without looking.
#pragma once

#include "core/impl/Lamina_Scalar.hpp"
#include "solvers/Lamina_SolverOptions.hpp"

namespace Lamina::Impl {

// The right-hand sides that are solved together, and share each read of the matrix.
inline constexpr int most_columns = 8;

// A method starts from a residual of length one. The other residuals here are shares of |b|.
struct Progress {
  bool running = false;
  bool owes_update = false;  // the step under way counts, so its last pass must run even if it has stopped
  Cause cause = Cause::none;
  int iterations = 0;
  int max_iterations = 0;

  double unit = 1;  // the residual at the start
  double estimate = 1;
  double goal = 0;
  double most_growth = 0;  // past this multiple of the first residual, rounding errors are as large as that was

  // With patience, a method gives way to another unless its residual falls tenfold in that many iterations.
  int patience = 0;
  int milestone_iteration = 0;
  double milestone = 1;

  LAMINA_INLINE void stop(Cause why) {
    running = false;
    cause = why;
  }

  // Takes the length of the method's residual after a step.
  LAMINA_INLINE void count_step(double length) {
    ++iterations;
    owes_update = is_finite(length);
    estimate = unit * length;
    if (!owes_update) return stop(Cause::not_finite);
    if (estimate <= goal) return stop(Cause::none);
    if (length > most_growth) return stop(Cause::breakdown);
    if (iterations >= max_iterations) return stop(Cause::iteration_limit);
    if (estimate <= milestone / 10) {
      milestone = estimate;
      milestone_iteration = iterations;
    } else if (patience > 0 && iterations - milestone_iteration >= patience) {
      stop(Cause::stagnation);
    }
  }
};

// What the states of all methods have. A product writes `dot`, through a stride that the alignment makes whole.
template <class T>
struct alignas(32) KrylovState : Progress {
  T dot{};
};

}  // namespace Lamina::Impl
