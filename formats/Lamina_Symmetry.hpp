#pragma once

namespace Lamina {

/// The symmetry of a matrix A.
enum class Symmetry {
  general,         ///< no symmetry is assumed
  symmetric,       ///< A = A^T
  skew_symmetric,  ///< A = -A^T
  hermitian        ///< A = A^H, the conjugate transpose
};

}  // namespace Lamina
