// The Krylov methods, compiled for the default execution space.
#include "solvers/krylov/impl/Lamina_Iterate.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template struct KrylovSteps);

}  // namespace Lamina::Impl
