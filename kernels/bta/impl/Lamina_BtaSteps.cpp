// Compiles the block tridiagonal operations into the library, for the usual scalar types.
#include "kernels/bta/impl/Lamina_BtaSteps.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template struct BtaSteps);

}  // namespace Lamina::Impl
