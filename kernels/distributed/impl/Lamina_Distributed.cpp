// The kernels of a DistributedMatrix, compiled for the default execution space.
#include "kernels/distributed/impl/Lamina_HaloProduct.hpp"
#include "kernels/distributed/impl/Lamina_SplitRows.hpp"

namespace Lamina::Impl {

template SplitPattern split_rows(const DefaultExec&, const Arena&, const Communicator&, const Partition&,
                                 const CsrLayout&);

LAMINA_INSTANTIATE(template class HaloExchange);

}  // namespace Lamina::Impl
