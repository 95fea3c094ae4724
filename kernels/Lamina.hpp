/// Lamina's public interface. Names in Lamina::Impl, members that begin with impl_ or take a type from it, and all
/// macros but LAMINA_HAS_MPI are internal and may change.
#pragma once

#include "Lamina_StrictArithmetic.hpp"

LAMINA_BEGIN_STRICT_ARITHMETIC
#include "Lamina_Cholesky.hpp"
#include "Lamina_Conversions.hpp"
#include "Lamina_CooMatrix.hpp"
#include "Lamina_CsrMatrix.hpp"
#include "Lamina_DiaMatrix.hpp"
#include "Lamina_Error.hpp"
#include "Lamina_Files.hpp"
#include "Lamina_Matrix.hpp"
#include "Lamina_MultiVector.hpp"
#include "Lamina_Orthogonalize.hpp"
#include "Lamina_Reductions.hpp"
#include "Lamina_SellMatrix.hpp"
#include "Lamina_Spmv.hpp"
#include "Lamina_Updates.hpp"
#include "Lamina_VectorFiles.hpp"
LAMINA_END_STRICT_ARITHMETIC
