/// \file
/// The options of algebraic multigrid.
#pragma once

namespace Lamina {

/// Options of amg(), and of the multigrid that a Solver builds.
struct AmgOptions {
  /// The unknowns of one node, which must be numbered one after another; at most 32. Zero finds them from the pattern.
  int unknowns_per_node = 0;

  /// A coupling is strong if it is at least this share of the largest in its row, from 0 to 1. Aggregates follow strong
  /// couplings. A higher threshold often saves iterations, but makes the hierarchy larger.
  /// The default is just above the quarter that couples the corners of stretched bilinear elements.
  double threshold = 0.27;

  /// The products that the smoother takes before the coarse correction, and again after it; from 1 to 4.
  int degree = 2;

  /// Keep the levels in float, unless the sizes of the diagonal lie too far apart for that.
  bool float_storage = true;
};

}  // namespace Lamina
