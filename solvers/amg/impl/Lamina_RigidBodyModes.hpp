// The motions that do not strain a body.
#pragma once

#include "solvers/impl/Lamina_VectorSpace.hpp"

namespace Lamina::Impl {

template <class T>
struct RigidMotion {
  Strided<const T> points;
  T centre[3];

  KOKKOS_FUNCTION T operator()(Index row, Index mode) const {
    const Index dimension = points.cols, node = row / dimension, axis = row % dimension;
    if (mode < dimension) return convert<T>(axis == mode ? 1 : 0);
    // A rotation turns one axis towards the next.
    const Index from = mode - dimension, to = (from + 1) % dimension;
    if (axis == from) return centre[to] - points(node, to);
    return axis == to ? points(node, from) - centre[from] : T{};
  }
};

// Checks the points. Rotations about a distant origin would be hard to tell from translations, so they are about the
// mean.
template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS RigidMotion<T> rigid_motion_of(const Exec& exec, const Strided<const T>& points,
                                                    const Communicator& ranks) {
  const char* const operation = "rigid_body_modes";
  const VectorSpace<Exec, T> space{exec, points.rows, ranks.impl_others()};
  Arena arrays = arena_in<typename Exec::memory_space>(exec);
  Strided<T> weights;
  ranks.impl_ranks().all_or_none(operation, [&] {
    if (points.cols != 2 && points.cols != 3)
      fail(operation, "points is ", points.rows, " x ", points.cols,
           ", but needs a row of 2 or 3 coordinates for each node");
    weights = space.allocate(arrays, "Lamina::rigid_body_modes", 1);
  });
  const T weight = convert<T>(1 / static_cast<double>(larger<Index>(space.total(points.rows), 1)));
  for_each_index(
      "Lamina::rigid_body_modes::weights", exec, points.rows, KOKKOS_LAMBDA(Index i) { weights(i) = weight; });
  RigidMotion<T> motion{points, {}};
  ReductionSteps<Exec, T>::dot(exec, {weights.as_const(), nullptr, space.ranks}, points,
                               space.host_operand(Strided<T>::column_major(motion.centre, 1, points.cols)));
  for (Index j = 0; j < points.cols; ++j) {
    if (!is_finite(motion.centre[j])) fail(operation, "column ", j, " of points holds Inf or NaN");
  }
  return motion;
}

}  // namespace Lamina::Impl
