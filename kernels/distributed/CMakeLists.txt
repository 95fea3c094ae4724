target_sources(lamina PRIVATE impl/Lamina_DealRows.cpp impl/Lamina_Distributed.cpp impl/Lamina_Ownership.cpp)
if(LAMINA_HAS_MPI)
  target_sources(lamina PRIVATE impl/Lamina_Mpi.cpp)
endif()
