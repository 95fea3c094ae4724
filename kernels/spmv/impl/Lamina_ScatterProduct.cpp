#include "kernels/spmv/impl/Lamina_ScatterProduct.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(V) LAMINA_FOR_EPILOGUES(LAMINA_FINISH_ROWS, V)
LAMINA_FOR_SCALAR_TYPES(LAMINA_COMPILE)
LAMINA_FOR_PRODUCTS_AND_COO(LAMINA_SCATTER_PRODUCT)

}  // namespace Lamina::Impl
