// The main function of a program that runs by itself or under mpirun.
#pragma once

#include <Lamina_Distributed.hpp>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "CommandLine.hpp"

namespace Support {

#ifdef LAMINA_HAS_MPI

// A process that was not started by an MPI launcher does not initialise MPI, so it starts quickly and on any machine.
inline bool has_launcher() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"}) {
    if (std::getenv(name) != nullptr) return true;
  }
  return false;
}

// Called after an error. Returns false if other ranks did not get it too, and so are waiting for this one elsewhere.
inline bool all_ranks_come_here() {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  int all_came = 0;
  for (int polls = 0; all_came == 0 && polls < 10000; ++polls) {
    MPI_Test(&barrier, &all_came, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return all_came != 0;
}

inline int run_with_mpi(CLI::App& app, int argc, char** argv,
                        const std::function<int(const Lamina::Communicator&)>& body) {
  int threading = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    std::cout.setstate(std::ios::failbit);
    std::cerr.setstate(std::ios::failbit);
  }
  bool has_begun = false;
  const auto guarded = [&] {
    has_begun = true;
    try {
      return body(MPI_COMM_WORLD);
    } catch (const std::exception& error) {
      if (all_ranks_come_here()) throw;
      std::cerr.clear();
      std::cerr << app.get_name() << ": " << error.what() << " (on rank " << rank << ")\n";
      return MPI_Abort(MPI_COMM_WORLD, 1);
    }
  };
  const int status = run_program(app, argc, argv, guarded);
  if (!has_begun && status == 1) {
    std::cerr.clear();
    std::cerr << app.get_name() << ": Kokkos did not start on rank " << rank << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}

#endif

// Like run_program, with all ranks of the launch in a Communicator. Only rank 0 prints.
inline int run_on_ranks(CLI::App& app, int argc, char** argv,
                        const std::function<int(const Lamina::Communicator&)>& body) {
#ifdef LAMINA_HAS_MPI
  if (has_launcher()) return run_with_mpi(app, argc, argv, body);
#endif
  return run_program(app, argc, argv, [&] { return body({}); });
}

}  // namespace Support
