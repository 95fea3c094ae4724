// The kernels on values, compiled for the default execution space.
#include "formats/impl/Lamina_ValueKernels.hpp"

#include "formats/impl/Lamina_SymmetryCheck.hpp"

namespace Lamina::Impl {

LAMINA_FOR_STORED_MATRICES(LAMINA_VALUE_KERNELS)

LAMINA_EQUAL_TYPES(LAMINA_SYMMETRY_CHECK, CsrLayout, ValueArray)
LAMINA_EQUAL_TYPES(LAMINA_SYMMETRY_CHECK, DiaLayout, ValueArray)

}  // namespace Lamina::Impl
