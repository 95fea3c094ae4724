// Compiles the tall and skinny products into the library, for the usual scalar types.
#include "kernels/multivector/impl/Lamina_TallSkinnyKernels.hpp"

#include "core/impl/Lamina_RankSums.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template struct TallSkinnyKernels);
LAMINA_INSTANTIATE(template struct RankSums);

}  // namespace Lamina::Impl
