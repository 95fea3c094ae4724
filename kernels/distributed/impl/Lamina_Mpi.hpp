// Turns an MPI_Comm into the Ranks object that a Communicator holds.
#pragma once

#include <mpi.h>

#include <memory>

#include "core/impl/Lamina_Ranks.hpp"

namespace Lamina::Impl {

// Duplicates the communicator. Returns null if it has a single rank.
std::shared_ptr<const Ranks> duplicate(FromMpi, MPI_Comm comm);

}  // namespace Lamina::Impl
