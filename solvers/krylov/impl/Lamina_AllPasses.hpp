// The list of the passes, for the tuned kernels. No Kokkos header is included.
#pragma once

#include "solvers/krylov/impl/Lamina_BicgstabPasses.hpp"
#include "solvers/krylov/impl/Lamina_CgPasses.hpp"
#include "solvers/krylov/impl/Lamina_MinresPasses.hpp"

#define LAMINA_FOR_PASSES(X, T) \
  X(CgResidual<T, true>)        \
  X(CgResidual<T, false>)       \
  X(CgMeasure<T>)               \
  X(CgAdvance<T>)               \
  X(MinresLanczos<T, true>)     \
  X(MinresLanczos<T, false>)    \
  X(MinresMeasure<T>)           \
  X(MinresAdvance<T>)           \
  X(BicgstabHalfStep<T>)        \
  X(BicgstabSums<T>)            \
  X(BicgstabAdvance<T, true>)   \
  X(BicgstabAdvance<T, false>)
