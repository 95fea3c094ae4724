// The kernels on values, compiled for the default execution space.
#include "formats/impl/Lamina_ValueKernels.hpp"

#include "formats/impl/Lamina_SymmetryCheck.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(Layout, Values, Scalar) \
  template struct ValueKernels<DefaultExec, StoredMatrix<Layout, Values>, Scalar>;
LAMINA_FOR_STORED_MATRICES(LAMINA_COMPILE)

LAMINA_EQUAL_TYPES(LAMINA_SYMMETRY_CHECK, CsrLayout, ValueArray)
LAMINA_EQUAL_TYPES(LAMINA_SYMMETRY_CHECK, DiaLayout, ValueArray)
#undef LAMINA_COMPILE

}  // namespace Lamina::Impl
