// Compiles the multivector operations into the library, for the usual scalar types.
#include "kernels/multivector/impl/Lamina_CholeskyQr.hpp"
#include "kernels/multivector/impl/Lamina_UpdateSteps.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(T)                           \
  template struct UpdateSteps<DefaultExec, T>;      \
  template struct ReductionSteps<DefaultExec, T>;   \
  template struct GramSchmidtSteps<DefaultExec, T>; \
  template struct BlockSteps<DefaultExec, T>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)
#undef LAMINA_COMPILE

}  // namespace Lamina::Impl
