# Optional: compares the multivector operations with SLEPc's, trades files with PETSc, and runs the PETSc example.
include("${PROJECT_SOURCE_DIR}/cmake/LaminaPetsc.cmake")

# One process, which needs neither a daemon nor a network.
set(single_process "OMPI_MCA_ess_singleton_isolated=1;OMPI_MCA_btl=self")

foreach(kind real complex)
  if(NOT TARGET lamina_slepc::${kind})
    message(STATUS "No libslepc-${kind}-dev: the test slepc.${kind} is left out")
    continue()
  endif()

  # Apart from the executable, so that it is compiled without Kokkos.
  add_library(lamina_slepc_${kind} OBJECT PetscExchangeTest.cpp SlepcTest.cpp ../formats/io/HostFiles.cpp)
  set_target_properties(lamina_slepc_${kind} PROPERTIES UNITY_BUILD ON)
  target_include_directories(lamina_slepc_${kind} PRIVATE ../formats/io)
  target_compile_options(lamina_slepc_${kind} PRIVATE ${lamina_unoptimized})
  target_link_libraries(lamina_slepc_${kind} PUBLIC lamina_reference lamina_slepc::${kind} ZLIB::ZLIB)
  lamina_compile_for_host(lamina_slepc_${kind})
  lamina_add_warnings(lamina_slepc_${kind})

  add_executable(lamina_slepc_${kind}_tests)
  target_link_libraries(lamina_slepc_${kind}_tests PRIVATE lamina_slepc_${kind} lamina_reference lamina_test_main)
  add_test(NAME slepc.${kind} COMMAND lamina_slepc_${kind}_tests)
  set_tests_properties(slepc.${kind} PROPERTIES ENVIRONMENT "${single_process}")
endforeach()

if(TARGET lamina_petsc)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME petsc.example
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_example.py" $<TARGET_FILE:lamina_petsc>)
  set_tests_properties(petsc.example PROPERTIES ENVIRONMENT "${single_process}")
endif()
