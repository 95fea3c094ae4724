# Finds Debian's PETSc and SLEPc, which come once for each scalar type. Defines the targets lamina_slepc::real and
# lamina_slepc::complex in the including folder, for those that are there.
find_package(MPI QUIET COMPONENTS CXX)

foreach(kind real complex)
  set(prefixes "/usr/lib/petscdir/petsc-${kind}" "/usr/lib/slepcdir/slepc-${kind}")
  list(TRANSFORM prefixes APPEND "/include" OUTPUT_VARIABLE includes)
  list(TRANSFORM prefixes APPEND "/lib" OUTPUT_VARIABLE folders)
  find_library(LAMINA_PETSC_${kind} petsc_${kind} HINTS ${folders})
  find_library(LAMINA_SLEPC_${kind} slepc_${kind} HINTS ${folders})
  mark_as_advanced(LAMINA_PETSC_${kind} LAMINA_SLEPC_${kind})
  if(MPI_CXX_FOUND AND LAMINA_PETSC_${kind} AND LAMINA_SLEPC_${kind})
    add_library(lamina_slepc::${kind} INTERFACE IMPORTED)
    target_include_directories(lamina_slepc::${kind} INTERFACE ${includes})
    target_compile_definitions(lamina_slepc::${kind} INTERFACE OMPI_SKIP_MPICXX)
    # Under hipcc, PETSc takes its complex numbers from rocThrust, which the real build can do without.
    if(kind STREQUAL "real")
      target_compile_definitions(lamina_slepc::real INTERFACE PETSC_SKIP_COMPLEX)
    endif()
    target_link_libraries(lamina_slepc::${kind} INTERFACE "${LAMINA_SLEPC_${kind}}" "${LAMINA_PETSC_${kind}}" MPI::MPI_CXX)
    # Debian's PETSc loads a Kokkos of its own, which would construct and destroy this one's globals a second time.
    target_link_options(lamina_slepc::${kind} INTERFACE LINKER:--exclude-libs,ALL)
  endif()
endforeach()
