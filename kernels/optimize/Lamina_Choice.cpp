#include "Lamina_Choice.hpp"

namespace Lamina::Impl {

LAMINA_FOR_SCALARS(LAMINA_CHOOSE_FORM, )

}  // namespace Lamina::Impl
