#include "kernels/spmv/impl/Lamina_Multiply.hpp"

#include "kernels/spmv/impl/Lamina_ProductChecks.hpp"

namespace Lamina::Impl {

LAMINA_FOR_SCALAR_TYPES(LAMINA_CHECK_PRODUCT)
LAMINA_FOR_SCATTER_PRODUCTS(LAMINA_MULTIPLY)

}  // namespace Lamina::Impl
