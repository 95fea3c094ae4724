#include "kernels/optimize/impl/Lamina_Storage.hpp"

namespace Lamina::Impl {

LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPRESSED)
LAMINA_FOR_SCALAR_TYPES(LAMINA_STORE_COMPRESSED)

}  // namespace Lamina::Impl
