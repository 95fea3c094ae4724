#include "Lamina_Tall.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(T) template struct Tall<DefaultExec, T>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)
#undef LAMINA_COMPILE

}  // namespace Lamina::Impl
