// From an MPI_Comm to the Ranks of a Communicator.
#pragma once

#include <mpi.h>

#include <memory>

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

// Null for a single rank.
std::shared_ptr<const Ranks> duplicate(FromMpi, MPI_Comm comm);

}  // namespace Lamina::Impl
