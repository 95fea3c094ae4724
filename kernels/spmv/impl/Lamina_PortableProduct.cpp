#include "kernels/spmv/impl/Lamina_PortableProduct.hpp"

namespace Lamina::Impl {

LAMINA_FOR_PRODUCTS(LAMINA_PORTABLE_PRODUCT)

}  // namespace Lamina::Impl
