/// \file
/// Sparse matrices, their products and algebra, solvers, multivectors, block tridiagonal matrices, and files.
///
/// The namespace `%Lamina::Impl`, the headers in `impl/` folders, members that begin with `impl_` or take a type from
/// that namespace, and all macros but LAMINA_VERSION and LAMINA_HAS_MPI are internal and may change.
#pragma once

#include "core/Lamina_Version.hpp"
#include "core/impl/Lamina_StrictArithmetic.hpp"

LAMINA_BEGIN_STRICT_ARITHMETIC
#include "core/Lamina_Error.hpp"
#include "formats/Lamina_Conversions.hpp"
#include "formats/coo/Lamina_CooMatrix.hpp"
#include "formats/csr/Lamina_CsrMatrix.hpp"
#include "formats/dia/Lamina_DiaMatrix.hpp"
#include "formats/io/Lamina_Files.hpp"
#include "formats/sell/Lamina_SellMatrix.hpp"
#include "kernels/algebra/Lamina_Algebra.hpp"
#include "kernels/algebra/Lamina_FixedUnknowns.hpp"
#include "kernels/algebra/Lamina_LocalityOrder.hpp"
#include "kernels/algebra/Lamina_Scaling.hpp"
#include "kernels/bta/Lamina_Cholesky.hpp"
#include "kernels/bta/Lamina_InverseSums.hpp"
#include "kernels/multivector/Lamina_MultiVector.hpp"
#include "kernels/multivector/Lamina_Orthogonalize.hpp"
#include "kernels/multivector/Lamina_Reductions.hpp"
#include "kernels/multivector/Lamina_Updates.hpp"
#include "kernels/multivector/Lamina_VectorFiles.hpp"
#include "kernels/optimize/Lamina_Matrix.hpp"
#include "kernels/spmv/Lamina_Operator.hpp"
#include "kernels/spmv/Lamina_Spmv.hpp"
#include "solvers/Lamina_Solver.hpp"
#include "solvers/amg/Lamina_Amg.hpp"
#include "solvers/eigen/Lamina_Eigs.hpp"
#include "solvers/preconditioners/Lamina_Preconditioners.hpp"
LAMINA_END_STRICT_ARITHMETIC
