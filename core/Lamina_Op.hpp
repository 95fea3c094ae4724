#pragma once

namespace Lamina {

/// Whether an operation uses a matrix A as it is, or transposed.
enum class Op {
  none,       ///< A itself
  transpose,  ///< A^T
  adjoint     ///< A^H, the conjugate transpose
};

}  // namespace Lamina
