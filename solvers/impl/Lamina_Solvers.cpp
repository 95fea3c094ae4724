// The solvers and the preconditioners, compiled for the default execution space.
#include "solvers/eigen/impl/Lamina_EigenSteps.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template class OptimizedCopy);
LAMINA_INSTANTIATE(template class PreconditionerCore);
LAMINA_INSTANTIATE(template class SolverCore);
LAMINA_INSTANTIATE(template struct EigenSteps);

}  // namespace Lamina::Impl
