// The list of formats, and the combinations of types that are compiled into the library for them. Any other
// combination is compiled where it is used.
#pragma once

#include "formats/Lamina_Options.hpp"
#include "formats/coo/impl/Lamina_CooLayout.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"
#include "formats/dia/impl/Lamina_DiaLayout.hpp"
#include "formats/impl/Lamina_Values.hpp"
#include "formats/packed/impl/Lamina_PackedLayout.hpp"
#include "formats/sell/impl/Lamina_SellLayout.hpp"
#include "formats/tables/impl/Lamina_ValueTable.hpp"

// A format is a layout with a way to store its values. A line gives its name in Lamina::Format, those two types, and
// whether it has float storage, SIMD kernels and CUDA kernels, and whether those kernels take every epilogue ("fused").
// COO is not here: it is only a way in, which no Matrix holds.
// clang-format off
#define LAMINA_FORMATS(LINE, X)                             \
  /*                              float SIMD CUDA fused */  \
  LINE(X, csr,    CsrLayout,    ValueArray, 0, 1, 1, 1)     \
  LINE(X, sell,   SellLayout,   ValueArray, 0, 1, 1, 0)     \
  LINE(X, dia,    DiaLayout,    ValueArray, 1, 1, 1, 1)     \
  LINE(X, dia,    DiaLayout,    HalfValues, 1, 1, 1, 1)     \
  LINE(X, dia,    DiaLayout,    ValueTable, 0, 1, 1, 1)     \
  LINE(X, packed, PackedLayout, ValueArray, 1, 1, 1, 1)     \
  LINE(X, packed, PackedLayout, ValueTable, 0, 0, 1, 1)
// clang-format on

namespace Lamina::Impl {

// A line of the list, for code to ask.
template <class Layout, class Values>
struct FormatTraits {
  static constexpr bool is_listed = false, has_float_storage = false, has_simd = false, has_cuda = false, fuses = false;
};

#define LAMINA_TRAITS(X, name, Layout, Values, floats, simd, cuda, fused)                                 \
  template <class T>                                                                                      \
  struct FormatTraits<Layout, Values<T>> {                                                                \
    static constexpr Format format = Format::name;                                                        \
    static constexpr bool is_listed = true, has_float_storage = floats, has_simd = simd, has_cuda = cuda, \
                          fuses = fused;                                                                  \
  };
LAMINA_FORMATS(LAMINA_TRAITS, )
#undef LAMINA_TRAITS

// Whether the library has the product of this format with vectors of the scalar type V.
template <class Layout, class Values, class V, class Value = typename Values::Value>
inline constexpr bool is_compiled_product = is_compiled_scalar<Value>&& is_compiled_scalar<V> &&
                                            (std::is_same_v<Real<Value>, Real<V>> ||
                                             FormatTraits<Layout, Values>::has_float_storage);

}  // namespace Lamina::Impl

// The rest of this file turns the list into explicit instantiations. Each macro calls X(layout, values, scalar), where
// the scalar is that of the matrix for a stored matrix, and that of the vectors for a product.
#define LAMINA_IF_0(...)
#define LAMINA_IF_1(...) __VA_ARGS__

#define LAMINA_EQUAL_TYPES(X, Layout, Values)       \
  X(Layout, Values<float>, float)                   \
  X(Layout, Values<double>, double)                 \
  X(Layout, Values<Complex<float>>, Complex<float>) \
  X(Layout, Values<Complex<double>>, Complex<double>)

#define LAMINA_STORED_TYPES(X, name, Layout, Values, floats, ...) \
  LAMINA_EQUAL_TYPES(X, Layout, Values)                           \
  LAMINA_IF_##floats(X(Layout, Values<float>, double) X(Layout, Values<Complex<float>>, Complex<double>))

#define LAMINA_PRODUCT_TYPES(X, name, Layout, Values, floats, ...) \
  LAMINA_STORED_TYPES(X, name, Layout, Values, floats, )           \
  X(Layout, Values<float>, Complex<float>)                         \
  X(Layout, Values<double>, Complex<double>)                       \
  LAMINA_IF_##floats(X(Layout, Values<float>, Complex<double>))

#define LAMINA_SIMD_TYPES(X, name, Layout, Values, floats, simd, ...) \
  LAMINA_IF_##simd(LAMINA_PRODUCT_TYPES(X, name, Layout, Values, floats, ))
#define LAMINA_CUDA_TYPES(X, name, Layout, Values, floats, simd, cuda, ...) \
  LAMINA_IF_##cuda(LAMINA_PRODUCT_TYPES(X, name, Layout, Values, floats, ))
#define LAMINA_FUSED_SIMD_TYPES(X, name, Layout, Values, floats, simd, cuda, fused) \
  LAMINA_IF_##simd(LAMINA_IF_##fused(LAMINA_EQUAL_TYPES(X, Layout, Values)))
#define LAMINA_FUSED_TYPES(X, name, Layout, Values, floats, simd, cuda, fused) \
  LAMINA_IF_##fused(LAMINA_EQUAL_TYPES(X, Layout, Values))

#define LAMINA_FOR_STORED_MATRICES(X) \
  LAMINA_FORMATS(LAMINA_STORED_TYPES, X) LAMINA_EQUAL_TYPES(X, CooLayout, ValueArray)
#define LAMINA_FOR_PRODUCTS(X) LAMINA_FORMATS(LAMINA_PRODUCT_TYPES, X)
#define LAMINA_FOR_PRODUCTS_AND_COO(X) LAMINA_FOR_PRODUCTS(X) LAMINA_PRODUCT_TYPES(X, , CooLayout, ValueArray, 0, )
#define LAMINA_FOR_SIMD_PRODUCTS(X) LAMINA_FORMATS(LAMINA_SIMD_TYPES, X)
#define LAMINA_FOR_CUDA_PRODUCTS(X) LAMINA_FORMATS(LAMINA_CUDA_TYPES, X)
#define LAMINA_FOR_FUSED_SIMD_PRODUCTS(X) LAMINA_FORMATS(LAMINA_FUSED_SIMD_TYPES, X)
#define LAMINA_FOR_FUSED_PRODUCTS(X) LAMINA_FORMATS(LAMINA_FUSED_TYPES, X)
