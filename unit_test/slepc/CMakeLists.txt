# Optional: compares the multivector operations with those of Debian's SLEPc, which comes once for each scalar type.
find_package(MPI QUIET COMPONENTS CXX)

foreach(kind real complex)
  set(prefixes "/usr/lib/petscdir/petsc-${kind}" "/usr/lib/slepcdir/slepc-${kind}")
  list(TRANSFORM prefixes APPEND "/include" OUTPUT_VARIABLE includes)
  list(TRANSFORM prefixes APPEND "/lib" OUTPUT_VARIABLE folders)
  find_library(LAMINA_PETSC_${kind} petsc_${kind} HINTS ${folders})
  find_library(LAMINA_SLEPC_${kind} slepc_${kind} HINTS ${folders})
  mark_as_advanced(LAMINA_PETSC_${kind} LAMINA_SLEPC_${kind})
  if(NOT MPI_CXX_FOUND OR NOT LAMINA_PETSC_${kind} OR NOT LAMINA_SLEPC_${kind})
    message(STATUS "No libslepc-${kind}-dev: the test slepc.${kind} is left out")
    continue()
  endif()

  # Apart from the executable, so that it is compiled without Kokkos.
  add_library(lamina_slepc_${kind} OBJECT SlepcTest.cpp)
  target_include_directories(lamina_slepc_${kind} SYSTEM PRIVATE ${includes})
  target_compile_definitions(lamina_slepc_${kind} PRIVATE OMPI_SKIP_MPICXX)
  target_compile_options(lamina_slepc_${kind} PRIVATE -O0)
  target_link_libraries(lamina_slepc_${kind} PUBLIC lamina_reference MPI::MPI_CXX "${LAMINA_SLEPC_${kind}}" "${LAMINA_PETSC_${kind}}")
  lamina_add_warnings(lamina_slepc_${kind})

  add_executable(lamina_slepc_${kind}_tests)
  target_link_libraries(lamina_slepc_${kind}_tests PRIVATE lamina_slepc_${kind} lamina_reference lamina_test_main)
  add_test(NAME slepc.${kind} COMMAND lamina_slepc_${kind}_tests)
  # One process, which needs neither a daemon nor a network.
  set_tests_properties(slepc.${kind} PROPERTIES ENVIRONMENT "OMPI_MCA_ess_singleton_isolated=1;OMPI_MCA_btl=self")
endforeach()
