// What products need around their kernels, compiled for the default execution space.
#include "kernels/spmv/impl/Lamina_ProductChecks.hpp"
#include "kernels/spmv/impl/Lamina_ProductTotals.hpp"

namespace Lamina::Impl {

#define LAMINA_FINISH_ALL_EPILOGUES(V) LAMINA_FOR_EPILOGUES(LAMINA_FINISH_ROWS, V)
LAMINA_FOR_SCALAR_TYPES(LAMINA_FINISH_ALL_EPILOGUES)
LAMINA_FOR_SCALAR_TYPES(LAMINA_CHECK_PRODUCT)
LAMINA_FOR_SCALAR_TYPES(LAMINA_CONTIGUOUS_COLUMNS)
template void store_norm(const DefaultExec&, Scratch&, const Squares<float>*, const StagedOperand<float>&);
template void store_norm(const DefaultExec&, Scratch&, const Squares<double>*, const StagedOperand<double>&);

}  // namespace Lamina::Impl
