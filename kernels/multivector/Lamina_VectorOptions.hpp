#pragma once

#include <optional>

namespace Lamina {

/// The norms that norm() computes. Each gives one number for all columns together.
enum class Norm {
  one,        ///< the largest sum of magnitudes in a column
  two,        ///< the length of a vector; there must be only one column
  frobenius,  ///< the square root of the sum of the columns' squared lengths
  infinity    ///< the largest sum of magnitudes in a row
};

/// The variant of Gram-Schmidt that orthogonalises a vector against a basis.
enum class GramSchmidt {
  classical,  ///< projects on all columns at once
  modified    ///< projects on one column after another, which is slower
};

/// When Gram-Schmidt is applied a second time, to remove the rounding errors of the first pass.
enum class Refinement {
  if_needed,  ///< if the first pass shortens the vector much; see OrthogonalizeOptions::eta
  always,     ///< two passes
  never       ///< one pass
};

/// Options of orthogonalize() and orthogonalize_and_normalize().
struct OrthogonalizeOptions {
  GramSchmidt method = GramSchmidt::classical;    ///< the variant that each pass uses
  Refinement refinement = Refinement::if_needed;  ///< whether a second pass follows
  /// The threshold for refinement, between 0 and 1. A second pass is needed if the first leaves less than this fraction
  /// of the vector's length. If the second does so too, the vector counts as dependent on the basis.
  double eta = 0.7071;
  /// The vector also counts as dependent if at most this fraction of its length remains. The default for a basis of k
  /// columns is 8 sqrt(k + 1) times the machine epsilon, a little above the rounding errors.
  std::optional<double> tolerance = {};
};

/// Options of orthonormalize().
struct OrthonormalizeOptions {
  /// A column counts as dependent if at most this fraction of its length remains. The default is that of
  /// OrthogonalizeOptions::tolerance.
  std::optional<double> tolerance = {};
};

/// What orthogonalize() returns about the vector that it has orthogonalised.
template <class Real>
struct Remainder {
  Real length;     ///< its remaining length, in the inner product of the basis
  bool dependent;  ///< whether the vector lay in the span of the basis, to working accuracy
};

}  // namespace Lamina
