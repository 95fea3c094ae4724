#include "kernels/optimize/impl/Lamina_Choice.hpp"

namespace Lamina::Impl {

LAMINA_FOR_SCALAR_TYPES(LAMINA_CHOOSE_FORMAT)

}  // namespace Lamina::Impl
