// Compiles the block tridiagonal operations into the library, for the usual scalar types.
#include "kernels/bta/impl/Lamina_BtaSteps.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(T) template struct BtaSteps<DefaultExec, T>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)
#undef LAMINA_COMPILE

}  // namespace Lamina::Impl
