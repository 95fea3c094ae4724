# Checks of the source tree. They need nothing to be built.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(lamina_add_structure_test name)
  add_test(NAME structure.${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(structure.${name} PROPERTIES ENVIRONMENT "${ARGN}" FAIL_REGULAR_EXPRESSION "Ran 0 tests")
endfunction()

lamina_add_structure_test(includes)

# The test needs precompiled headers, which compilers for GPUs lack, and only some generators record their commands.
if(LAMINA_HAS_CUDA OR LAMINA_COMPILER_IS_NVCC OR Kokkos_DEVICES MATCHES "HIP|SYCL"
   OR NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" OR NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
  message(STATUS "The test structure.headers is left out: it needs GCC or clang without a GPU, and Ninja or Make")
else()
  # This target is never built. The test takes its compiler and flags.
  file(CONFIGURE OUTPUT user_file.cpp CONTENT "")
  add_library(lamina_user_file OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/user_file.cpp")
  target_link_libraries(lamina_user_file PRIVATE Lamina::lamina)
  target_compile_definitions(lamina_user_file PRIVATE ${lamina_no_mpi_bindings})
  target_compile_options(lamina_user_file PRIVATE -O0 -g0)
  set_target_properties(lamina_user_file PROPERTIES EXPORT_COMPILE_COMMANDS ON UNITY_BUILD OFF)
  lamina_add_warnings(lamina_user_file)
  lamina_add_structure_test(headers "LAMINA_COMPILE_COMMANDS=${CMAKE_BINARY_DIR}/compile_commands.json")
endif()

find_program(LAMINA_DOXYGEN doxygen)
if(LAMINA_DOXYGEN)
  lamina_add_structure_test(reference "LAMINA_DOXYGEN=${LAMINA_DOXYGEN}")
else()
  message(STATUS "No Doxygen: the test structure.reference is left out")
endif()
