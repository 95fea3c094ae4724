cmake_minimum_required(VERSION 3.21)
project(Lamina VERSION 0.1.0 DESCRIPTION "Fast sparse formats and kernels for Kokkos" LANGUAGES CXX)

option(LAMINA_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LAMINA_BUILD_PROGRAMS "Build the benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(LAMINA_OPTIMIZE_PROGRAMS "Optimise the benchmarks and examples; without it their timings mean nothing" ON)
option(LAMINA_USE_LAPACK "Do block arithmetic on the host with BLAS and LAPACK, where they are found" ON)
option(LAMINA_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(LAMINA_CHECK_CUDA "Compile the CUDA kernels with nvcc although Kokkos has no CUDA" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/LaminaArithmetic.cmake)
include(cmake/LaminaHostOnly.cmake)
include(cmake/LaminaKokkos.cmake)
include(cmake/LaminaWarnings.cmake)

add_library(lamina
  core/Lamina_Arena.cpp
  core/Lamina_Checks.cpp
  core/Lamina_Overlap.cpp
  core/Lamina_Scratch.cpp
  core/Lamina_Workspace.cpp
  formats/Lamina_Builders.cpp
  formats/Lamina_Origin.cpp
  formats/Lamina_SellTuning.cpp
  formats/Lamina_ValueKernels.cpp
  kernels/bta/Lamina_BtaSteps.cpp
  kernels/distributed/Lamina_DealRows.cpp
  kernels/distributed/Lamina_Distributed.cpp
  kernels/distributed/Lamina_Ownership.cpp
  kernels/multivector/Lamina_Tall.cpp
  kernels/multivector/Lamina_VectorSteps.cpp
  kernels/optimize/Lamina_Choice.cpp
  kernels/optimize/Lamina_Model.cpp
  kernels/optimize/Lamina_Summary.cpp
  kernels/spmv/Lamina_Multiply.cpp
  kernels/spmv/Lamina_PortableProduct.cpp
  kernels/spmv/Lamina_ScatterProduct.cpp)
add_library(Lamina::lamina ALIAS lamina)
set_target_properties(lamina PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(lamina PUBLIC cxx_std_17)
target_link_libraries(lamina PUBLIC Kokkos::kokkoskernels Kokkos::kokkos)
lamina_use_strict_arithmetic(lamina)
lamina_add_warnings(lamina)

set(lamina_header_folders core core/cuda formats formats/io kernels kernels/spmv kernels/spmv/cuda kernels/spmv/simd
  kernels/optimize kernels/multivector kernels/multivector/cuda kernels/multivector/simd
  kernels/dense kernels/dense/cuda kernels/bta kernels/distributed)
list(TRANSFORM lamina_header_folders PREPEND "${PROJECT_SOURCE_DIR}/")
target_include_directories(lamina PUBLIC
  "$<BUILD_INTERFACE:${lamina_header_folders}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/lamina>")

lamina_add_host_part(lamina_host_formats formats/Lamina_HostShares.cpp formats/Lamina_PackedExpansion.cpp)

lamina_add_host_part(lamina_simd kernels/multivector/simd/Lamina_SimdTall.cpp kernels/spmv/simd/Lamina_SimdProduct.cpp)
target_compile_options(lamina_simd PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang,IntelLLVM>:-ffp-contract=fast>")
# Its loops are unrolled by hand, so -O3 only takes three times as long.
set_source_files_properties(kernels/spmv/simd/Lamina_SimdProduct.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O2>")

# The packages that an installed Lamina must find for its users.
set(lamina_dependencies "")

include(cmake/LaminaLapack.cmake)
lamina_add_lapack()

include(cmake/LaminaFiles.cmake)
include(cmake/LaminaCuda.cmake)
include(cmake/LaminaMpi.cmake)
include(cmake/LaminaInstall.cmake)

# The kernels are all in the library, so only a benchmark's peers and an example's own loops lose by this.
if(NOT LAMINA_OPTIMIZE_PROGRAMS)
  add_compile_options(-O0)
endif()
if(LAMINA_BUILD_PROGRAMS OR LAMINA_BUILD_TESTS)
  add_subdirectory(support)
endif()
if(LAMINA_BUILD_PROGRAMS)
  find_package(LAPACK REQUIRED)
  add_subdirectory(perf_test)
  add_subdirectory(perf_test/files)
  add_subdirectory(perf_test/distributed)
  add_subdirectory(example)
endif()
if(LAMINA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unit_test)
endif()
