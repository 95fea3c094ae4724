find_package(GTest REQUIRED)

# These need no Kokkos, and compile many times faster without it.
add_library(lamina_plain_tests OBJECT
  core/OverlapTest.cpp
  formats/ConversionTest.cpp
  harness/Patterns.cpp
  harness/Plain.cpp
  harness/Variants.cpp
  kernels/optimize/EncodingTest.cpp
  kernels/spmv/ProductTest.cpp
  kernels/spmv/RealMatricesTest.cpp)
target_include_directories(lamina_plain_tests PUBLIC harness PRIVATE ${lamina_header_folders})
target_compile_definitions(lamina_plain_tests PRIVATE "LAMINA_DEFAULT_MATRICES=\"${PROJECT_SOURCE_DIR}/../shared/matrices\"")
target_compile_features(lamina_plain_tests PUBLIC cxx_std_17)
target_link_libraries(lamina_plain_tests PUBLIC GTest::gtest)

add_executable(lamina_tests
  formats/ConstructionTest.cpp
  formats/io/MarketTest.cpp
  harness/Main.cpp
  harness/SubjectsInDouble.cpp
  harness/SubjectsInFloat.cpp
  kernels/optimize/ChoiceTest.cpp
  kernels/spmv/ArgumentsTest.cpp
  kernels/spmv/OtherTypesTest.cpp
  kernels/spmv/PromisesTest.cpp)
if(LAMINA_HAS_CUDA)
  target_sources(lamina_tests PRIVATE kernels/spmv/CudaTest.cpp)
endif()
target_link_libraries(lamina_tests PRIVATE lamina_plain_tests Lamina::lamina)
# The kernels are in the library; optimising the calls to them would only slow the build.
target_compile_options(lamina_tests PRIVATE -O0)
lamina_add_warnings(lamina_plain_tests)
lamina_add_warnings(lamina_tests)

add_test(NAME unit COMMAND lamina_tests)
set_tests_properties(unit PROPERTIES LABELS unit TIMEOUT 1200)

add_subdirectory(package)

if(LAMINA_BUILD_PROGRAMS)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME programs
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/programs/test_programs.py" "${PROJECT_BINARY_DIR}")
endif()
