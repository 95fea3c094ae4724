#include "kernels/spmv/impl/Lamina_ScatterProduct.hpp"

namespace Lamina::Impl {

LAMINA_FOR_PRODUCTS_AND_COO(LAMINA_SCATTER_PRODUCT)

}  // namespace Lamina::Impl
