// Compiles the multivector operations into the library, for the usual scalar types.
#include "kernels/multivector/impl/Lamina_CholeskyQr.hpp"
#include "kernels/multivector/impl/Lamina_UpdateSteps.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template struct UpdateSteps);
LAMINA_INSTANTIATE(template struct ReductionSteps);
LAMINA_INSTANTIATE(template struct GramSchmidtSteps);
LAMINA_INSTANTIATE(template struct BlockSteps);

}  // namespace Lamina::Impl
