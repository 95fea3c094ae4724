target_sources(lamina_tests PRIVATE OneProcessTest.cpp)
target_compile_definitions(lamina_tests PRIVATE ${lamina_no_mpi_bindings})

if(NOT LAMINA_HAS_MPI OR NOT MPIEXEC_EXECUTABLE)
  message(STATUS "No MPI: the tests mpi.* are left out")
  return()
endif()

add_executable(lamina_mpi_tests
  DistributedAlgebraTest.cpp
  DistributedAmgTest.cpp
  DistributedErrorsTest.cpp
  DistributedProductTest.cpp
  DistributedSolversTest.cpp
  DistributedVectorsTest.cpp
  MpiMain.cpp
  OutOfStepTest.cpp
  OutOfMemoryTest.cpp
  PublicMatricesTest.cpp
  ReadRowsTest.cpp
  Traffic.cpp
  TrafficTest.cpp)
target_link_libraries(lamina_mpi_tests PRIVATE lamina_reference Lamina::lamina)
target_compile_definitions(lamina_mpi_tests PRIVATE ${lamina_no_mpi_bindings})
target_compile_options(lamina_mpi_tests PRIVATE ${lamina_unoptimized})
set_target_properties(lamina_mpi_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
lamina_use_strict_arithmetic(lamina_mpi_tests)
lamina_add_warnings(lamina_mpi_tests)

# More ranks than cores, on one machine with no network, perhaps as root. Other MPIs ignore Open MPI's settings.
# The networks are excluded by name, since a CUDA-aware build has a shared-memory transport of its own.
set(environment
  OMP_NUM_THREADS=1 OMP_PROC_BIND=false
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,ofi,openib,uct,usnic OMPI_MCA_osc=sm
  OMPI_MCA_btl_vader_single_copy_mechanism=none)

foreach(ranks 1 2 3 4)
  add_test(NAME mpi.${ranks}
    COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} $<TARGET_FILE:lamina_mpi_tests>)
  set_tests_properties(mpi.${ranks} PROPERTIES ENVIRONMENT "${environment}" LABELS mpi PROCESSORS ${ranks} TIMEOUT 600)
endforeach()

if(LAMINA_BUILD_PROGRAMS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME mpi.programs COMMAND Python3::Interpreter -B -m unittest under_mpirun
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/unit_test/programs")
  list(APPEND environment "LAMINA_BUILD=${PROJECT_BINARY_DIR}" "LAMINA_MPIEXEC=${MPIEXEC_EXECUTABLE}")
  set_tests_properties(mpi.programs PROPERTIES ENVIRONMENT "${environment}" LABELS mpi PROCESSORS 4 TIMEOUT 600)
endif()
