// What the calls of PETSc and hypre share.
#pragma once

#include <mpi.h>

#include <functional>
#include <utility>

namespace Bench {

// A handle of a C library.
template <class Object>
struct Owned {
  Object object = nullptr;
  std::function<void(Object*)> destroy;

  explicit Owned(std::function<void(Object*)> call) : destroy(std::move(call)) {}
  Owned(const Owned&) = delete;
  ~Owned() { destroy(&object); }
  operator Object() const { return object; }
};

// The time of the slowest rank.
inline double milliseconds_of(const std::function<void()>& call) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  call();
  double time = 1000 * (MPI_Wtime() - start);
  MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return time;
}

}  // namespace Bench
