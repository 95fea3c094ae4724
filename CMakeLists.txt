cmake_minimum_required(VERSION 3.21)

include(cmake/LaminaVersion.cmake)
project(Lamina VERSION ${lamina_version} DESCRIPTION "Fast sparse formats and kernels for Kokkos" LANGUAGES CXX)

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
include(cmake/LaminaLanguage.cmake)
include(cmake/LaminaWarnings.cmake)

add_library(lamina ${lamina_library_type})
add_library(Lamina::lamina ALIAS lamina)
set_target_properties(lamina PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Users' files hold templates that call into the library, so they must be compiled against the same release.
set_target_properties(lamina PROPERTIES SOVERSION ${PROJECT_VERSION})
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set_target_properties(lamina PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
target_compile_features(lamina PUBLIC cxx_std_17)
target_link_libraries(lamina PUBLIC Kokkos::kokkoskernels Kokkos::kokkos)
lamina_use_strict_arithmetic(lamina)
lamina_add_warnings(lamina)

target_include_directories(lamina PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/lamina>")

# The packages that an installed Lamina must find for its users.
find_package(ZLIB REQUIRED)
set(lamina_dependencies ZLIB)
target_link_libraries(lamina PRIVATE ZLIB::ZLIB)

include(cmake/LaminaLapack.cmake)
lamina_add_lapack()
include(cmake/LaminaCuda.cmake)
include(cmake/LaminaMpi.cmake)

# In the order of the layers: a folder may include those before it.
add_subdirectory(core)
add_subdirectory(formats)
add_subdirectory(kernels/spmv)
add_subdirectory(kernels/optimize)
add_subdirectory(kernels/algebra)
add_subdirectory(kernels/multivector)
add_subdirectory(kernels/dense)
add_subdirectory(kernels/bta)
add_subdirectory(kernels/distributed)

include(cmake/LaminaInstall.cmake)

# The kernels are all in the library, so only a benchmark's peers and an example's own loops lose by this.
if(NOT LAMINA_OPTIMIZE_PROGRAMS)
  add_compile_options(${lamina_unoptimized})
endif()
if(LAMINA_BUILD_PROGRAMS OR LAMINA_BUILD_TESTS)
  add_subdirectory(support)
endif()
if(LAMINA_BUILD_PROGRAMS)
  find_package(LAPACK REQUIRED)
  add_subdirectory(perf_test)
  add_subdirectory(perf_test/algebra)
  add_subdirectory(perf_test/files)
  add_subdirectory(perf_test/distributed)
  add_subdirectory(example)
endif()
if(LAMINA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unit_test)
endif()

if(NOT lamina_language STREQUAL "CXX")
  lamina_use_kokkos_language("${PROJECT_SOURCE_DIR}")
endif()
