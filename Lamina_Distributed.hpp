/// Lamina with matrices whose rows are shared among ranks. A Lamina that was built with MPI defines LAMINA_HAS_MPI, and
/// this header then includes mpi.h. Without MPI the same names work, on this process alone.
#pragma once

#include "Lamina.hpp"

LAMINA_BEGIN_STRICT_ARITHMETIC
#include "kernels/distributed/Lamina_DistributedMatrix.hpp"
#include "kernels/distributed/Lamina_ReadRows.hpp"
LAMINA_END_STRICT_ARITHMETIC

#ifdef LAMINA_HAS_MPI
#include "kernels/distributed/impl/Lamina_Mpi.hpp"
#endif
