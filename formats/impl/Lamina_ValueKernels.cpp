// The kernels on values, compiled for the default execution space.
#include "formats/impl/Lamina_ValueKernels.hpp"

#include "formats/impl/Lamina_SymmetryCheck.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(Layout, Value, Scalar) template struct ValueKernels<DefaultExec, Layout, Value, Scalar>;
LAMINA_FOR_STORED_MATRICES(LAMINA_COMPILE)

LAMINA_FOR_SCALARS(LAMINA_SYMMETRY_CHECK, CsrLayout)
LAMINA_FOR_SCALARS(LAMINA_SYMMETRY_CHECK, DiaLayout)
#undef LAMINA_COMPILE

}  // namespace Lamina::Impl
