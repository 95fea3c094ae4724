/// \file
/// Utilities on dense Views and MultiVectors of any layout, real or complex. A View of rank 1 counts as one column.
/// Lamina.hpp does not include this header.
#pragma once

#include "core/Lamina_Version.hpp"
#include "core/impl/Lamina_StrictArithmetic.hpp"

LAMINA_BEGIN_STRICT_ARITHMETIC
#include "formats/csr/Lamina_CsrFromHost.hpp"
#include "kernels/bta/Lamina_Supernode.hpp"
#include "kernels/dense/Lamina_DenseUtilities.hpp"
LAMINA_END_STRICT_ARITHMETIC
