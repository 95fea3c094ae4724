target_sources(lamina PRIVATE impl/Lamina_DistributeRows.cpp impl/Lamina_Distributed.cpp impl/Lamina_Ownership.cpp)
if(LAMINA_HAS_MPI)
  target_sources(lamina PRIVATE impl/Lamina_Mpi.cpp)
endif()
