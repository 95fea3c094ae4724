// Compiles the tall and skinny products into the library, for the usual scalar types.
#include "kernels/multivector/impl/Lamina_TallSkinnyKernels.hpp"

#include "core/impl/Lamina_RankSums.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(T)                            \
  template struct TallSkinnyKernels<DefaultExec, T>; \
  template struct RankSums<DefaultExec, T>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)
#undef LAMINA_COMPILE

}  // namespace Lamina::Impl
