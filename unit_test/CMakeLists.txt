find_package(GTest REQUIRED)

# These need no Kokkos, and compile many times faster without it.
add_library(lamina_reference OBJECT harness/Patterns.cpp harness/Plain.cpp harness/PlainAlgebra.cpp harness/PlainBta.cpp
  harness/PlainDense.cpp harness/PlainSystems.cpp)
target_include_directories(lamina_reference PUBLIC harness "${PROJECT_SOURCE_DIR}")
# In a header, because nvcc_wrapper garbles the quotes of a definition for the host compiler.
file(CONFIGURE OUTPUT generated/DefaultMatrices.hpp @ONLY
  CONTENT "#define LAMINA_DEFAULT_MATRICES \"@PROJECT_SOURCE_DIR@/../shared/matrices\"\n")
target_include_directories(lamina_reference PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_compile_features(lamina_reference PUBLIC cxx_std_17)
target_link_libraries(lamina_reference PUBLIC GTest::gtest)
lamina_compile_for_host(lamina_reference)

add_library(lamina_plain_tests OBJECT
  core/OverlapTest.cpp
  formats/ConversionTest.cpp
  harness/Variants.cpp
  kernels/bta/BtaAccuracyTest.cpp
  kernels/bta/BtaTest.cpp
  kernels/bta/RealDeterminantsTest.cpp
  kernels/multivector/NormTest.cpp
  kernels/multivector/OrthogonalizeTest.cpp
  kernels/multivector/OrthonormalizeTest.cpp
  kernels/multivector/ProductsTest.cpp
  kernels/optimize/EncodingTest.cpp
  kernels/optimize/TablesTest.cpp
  kernels/spmv/CsrTilesTest.cpp
  kernels/spmv/ProductTest.cpp
  kernels/spmv/RealMatricesTest.cpp)
target_link_libraries(lamina_plain_tests PUBLIC lamina_reference)
lamina_compile_for_host(lamina_plain_tests)

# What the SLEPc tests share with the others.
add_library(lamina_test_main OBJECT harness/Main.cpp harness/VectorSubjects.cpp)
target_link_libraries(lamina_test_main PUBLIC lamina_reference Lamina::lamina)

add_executable(lamina_tests
  core/EmptyHandlesTest.cpp
  core/ScratchTest.cpp
  formats/BlockRowsTest.cpp
  formats/ConstructionTest.cpp
  formats/HostSharesTest.cpp
  formats/SurfaceTest.cpp
  formats/UpdateFromMatrixTest.cpp
  harness/BtaSubjects.cpp
  harness/SubjectsInDouble.cpp
  harness/SubjectsInFloat.cpp
  kernels/algebra/AlgebraErrorsTest.cpp
  kernels/algebra/AlgebraTest.cpp
  kernels/algebra/LocalityOrderTest.cpp
  kernels/bta/BtaHandlesTest.cpp
  kernels/dense/DenseTest.cpp
  kernels/multivector/HandleTest.cpp
  kernels/multivector/SingleVectorTest.cpp
  kernels/multivector/VectorPromisesTest.cpp
  kernels/optimize/ChoiceTest.cpp
  kernels/optimize/CompressValuesTest.cpp
  kernels/spmv/ArgumentsTest.cpp
  kernels/spmv/OperatorTest.cpp
  kernels/spmv/OtherTypesTest.cpp
  kernels/spmv/PromisesTest.cpp
  solvers/AmgStepsTest.cpp
  solvers/AmgTest.cpp
  solvers/EigsTest.cpp
  solvers/KrylovTest.cpp
  solvers/PreconditionerTest.cpp
  solvers/SolverTest.cpp)
if(LAMINA_HAS_CUDA)
  target_sources(lamina_tests PRIVATE
    core/InstancesCudaTest.cpp kernels/multivector/VectorCudaTest.cpp kernels/spmv/CudaTest.cpp)
endif()
target_link_libraries(lamina_tests PRIVATE lamina_plain_tests lamina_reference lamina_test_main)

# The kernels are in the library and the reference is apart; optimising the calls to them would only slow the build.
foreach(target lamina_plain_tests lamina_test_main lamina_tests)
  target_compile_options(${target} PRIVATE ${lamina_unoptimized})
  # Most of the time goes into the headers, so several files are compiled as one.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
  lamina_add_warnings(${target})
endforeach()
lamina_add_warnings(lamina_reference)

# The tests compute their expected values to the last bit, which the default arithmetic of icpx would not.
foreach(target lamina_reference lamina_plain_tests lamina_test_main lamina_tests)
  lamina_use_strict_arithmetic(${target})
endforeach()

# For the same reason, a sanitized build leaves them as they are.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  foreach(target lamina_reference lamina_plain_tests lamina_test_main lamina_tests)
    target_compile_options(${target} PRIVATE -fno-sanitize=all -g0)
  endforeach()
endif()

add_test(NAME unit COMMAND lamina_tests)
set_tests_properties(unit PROPERTIES LABELS unit TIMEOUT 1200)

add_subdirectory(arithmetic)
add_subdirectory(compatibility)
add_subdirectory(formats/io)
add_subdirectory(kernels/distributed)
add_subdirectory(package)
add_subdirectory(slepc)
add_subdirectory(structure)

# The place to start reading: small matrices and their results, written out.
target_sources(lamina_tests PRIVATE
  formats/SpecificationTest.cpp
  kernels/algebra/SpecificationTest.cpp
  kernels/bta/SpecificationTest.cpp
  kernels/dense/SpecificationTest.cpp
  kernels/distributed/SpecificationTest.cpp
  kernels/multivector/SpecificationTest.cpp
  kernels/optimize/SpecificationTest.cpp
  kernels/spmv/SpecificationTest.cpp
  solvers/SpecificationTest.cpp)

if(LAMINA_BUILD_PROGRAMS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME programs COMMAND Python3::Interpreter -B -m unittest discover "${CMAKE_CURRENT_SOURCE_DIR}/programs")
  set_tests_properties(programs PROPERTIES ENVIRONMENT "LAMINA_BUILD=${PROJECT_BINARY_DIR}"
    FAIL_REGULAR_EXPRESSION "Ran 0 tests")
endif()

add_subdirectory(docs)
