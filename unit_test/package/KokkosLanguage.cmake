# What a user's project does for its own sources where Kokkos is compiled as CMake's language CUDA or HIP.
if(KOKKOS_LANGUAGE MATCHES "CUDA|HIP")
  enable_language(${KOKKOS_LANGUAGE})
  set_source_files_properties("${CMAKE_CURRENT_LIST_DIR}/consumer/solver.cpp" PROPERTIES LANGUAGE ${KOKKOS_LANGUAGE})
endif()
