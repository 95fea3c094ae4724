// The combinations that are compiled into the library. Any other is compiled where it is used.
#pragma once

#include "formats/coo/impl/Lamina_CooLayout.hpp"
#include "formats/csr/impl/Lamina_CsrLayout.hpp"
#include "formats/dia/impl/Lamina_DiaLayout.hpp"
#include "formats/packed/impl/Lamina_PackedLayout.hpp"
#include "formats/sell/impl/Lamina_SellLayout.hpp"

// X(layout, stored value, the matrix's scalar)
#define LAMINA_FOR_SCALARS(X, Layout)       \
  X(Layout, float, float)                   \
  X(Layout, double, double)                 \
  X(Layout, Complex<float>, Complex<float>) \
  X(Layout, Complex<double>, Complex<double>)

#define LAMINA_FOR_SCALARS_AND_FLOAT_STORAGE(X, Layout) \
  LAMINA_FOR_SCALARS(X, Layout)                         \
  X(Layout, float, double)                              \
  X(Layout, Complex<float>, Complex<double>)

// X(layout, stored value, the vectors' scalar)
#define LAMINA_FOR_PRODUCTS(X, Layout) \
  LAMINA_FOR_SCALARS(X, Layout)        \
  X(Layout, float, Complex<float>)     \
  X(Layout, double, Complex<double>)

#define LAMINA_FOR_PRODUCTS_AND_FLOAT_STORAGE(X, Layout) \
  LAMINA_FOR_PRODUCTS(X, Layout)                         \
  X(Layout, float, double)                               \
  X(Layout, float, Complex<double>)                      \
  X(Layout, Complex<float>, Complex<double>)

#define LAMINA_FOR_STORED_MATRICES(X)                \
  LAMINA_FOR_SCALARS(X, CooLayout)                   \
  LAMINA_FOR_SCALARS(X, CsrLayout)                   \
  LAMINA_FOR_SCALARS(X, SellLayout)                  \
  LAMINA_FOR_SCALARS_AND_FLOAT_STORAGE(X, DiaLayout) \
  LAMINA_FOR_SCALARS_AND_FLOAT_STORAGE(X, PackedLayout)

#define LAMINA_FOR_LANE_PRODUCTS(X)                   \
  LAMINA_FOR_PRODUCTS(X, CsrLayout)                   \
  LAMINA_FOR_PRODUCTS(X, SellLayout)                  \
  LAMINA_FOR_PRODUCTS_AND_FLOAT_STORAGE(X, DiaLayout) \
  LAMINA_FOR_PRODUCTS_AND_FLOAT_STORAGE(X, PackedLayout)
