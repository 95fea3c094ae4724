#include "kernels/spmv/impl/Lamina_ScatterProduct.hpp"

namespace Lamina::Impl {

LAMINA_FOR_SCATTER_PRODUCTS(LAMINA_SCATTER_PRODUCT)

}  // namespace Lamina::Impl
