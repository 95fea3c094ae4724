option(LAMINA_USE_MPI "Share matrices and multivectors among MPI ranks, where MPI is found" ON)

set(LAMINA_HAS_MPI 0)
if(LAMINA_USE_MPI)
  find_package(MPI COMPONENTS CXX)
endif()
if(LAMINA_USE_MPI AND MPI_CXX_FOUND)
  set(LAMINA_HAS_MPI 1)
  # MPI's C++ bindings left the standard long ago, and take time to compile. The library's users decide for themselves.
  set(lamina_no_mpi_bindings OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_compile_definitions(lamina PUBLIC LAMINA_HAS_MPI PRIVATE ${lamina_no_mpi_bindings})
  target_link_libraries(lamina PUBLIC MPI::MPI_CXX)
endif()
