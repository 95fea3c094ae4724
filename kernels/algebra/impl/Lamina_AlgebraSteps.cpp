// The sparse algebra, compiled for the default execution space.
#include "kernels/algebra/impl/Lamina_AlgebraArguments.hpp"
#include "kernels/algebra/impl/Lamina_Clustering.hpp"

namespace Lamina::Impl {

LAMINA_INSTANTIATE(template struct Spgemm);
LAMINA_INSTANTIATE(template struct Galerkin);
LAMINA_INSTANTIATE(template struct Spadd);
LAMINA_INSTANTIATE(template struct Kron);
LAMINA_INSTANTIATE(template struct BlockDiagonal);
LAMINA_INSTANTIATE(template struct Submatrix);
LAMINA_INSTANTIATE(template struct Dirichlet);
template void order_by_clusters(const DefaultExec&, const CsrLayout&, Indices);

}  // namespace Lamina::Impl
