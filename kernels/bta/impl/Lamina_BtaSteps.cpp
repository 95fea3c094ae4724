// Compiles the block tridiagonal operations into the library, for the usual scalar types.
#include "kernels/bta/impl/Lamina_BtaSteps.hpp"

#include "kernels/bta/impl/Lamina_InverseSumSteps.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template struct BtaSteps);
LAMINA_INSTANTIATE(template struct InverseSumSteps);

}  // namespace Lamina::Impl
