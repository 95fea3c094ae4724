#include "kernels/spmv/impl/Lamina_Multiply.hpp"

#include "kernels/spmv/impl/Lamina_ProductChecks.hpp"

namespace Lamina::Impl {

#define LAMINA_COMPILE(...) LAMINA_MULTIPLY(Axpby, __VA_ARGS__)
#define LAMINA_COMPILE_FUSED(...) LAMINA_FOR_FUSED_EPILOGUES(LAMINA_MULTIPLY, __VA_ARGS__)
LAMINA_FOR_PRODUCTS_AND_COO(LAMINA_COMPILE)
LAMINA_FOR_FUSED_PRODUCTS(LAMINA_COMPILE_FUSED)
LAMINA_FOR_SCALAR_TYPES(LAMINA_CHECK_PRODUCT)

}  // namespace Lamina::Impl
