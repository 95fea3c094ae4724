// Multigrid's set-up and cycle, compiled for the default execution space.
#include "solvers/amg/impl/Lamina_Hierarchy.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template class Hierarchy);

}  // namespace Lamina::Impl
