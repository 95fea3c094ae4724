#pragma once

namespace Lamina {

/// What is applied in place of a matrix A.
enum class Op {
  none,       ///< A itself
  transpose,  ///< A^T
  adjoint     ///< A^H, the conjugate transpose
};

}  // namespace Lamina
