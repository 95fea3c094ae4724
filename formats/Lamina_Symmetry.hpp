#pragma once

namespace Lamina {

/// How the entries below the diagonal follow from those above it.
enum class Symmetry {
  general,         ///< they do not
  symmetric,       ///< A = A^T
  skew_symmetric,  ///< A = -A^T
  hermitian        ///< A = A^H
};

}  // namespace Lamina
