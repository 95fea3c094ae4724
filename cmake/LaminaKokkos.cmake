# Finds Kokkos and Kokkos Kernels, unless a parent project has defined their targets.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
endif()
if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/LaminaKokkosTargets.cmake")

# Kokkos' variables are not set where a parent project found it in another directory, but its target tells.
set(LAMINA_HAS_CUDA OFF)
if(Kokkos_ENABLE_CUDA OR "CUDA" IN_LIST Kokkos_DEVICES OR TARGET Kokkos::CUDA)
  set(LAMINA_HAS_CUDA ON)
endif()

# A shared Lamina and the program would each get a copy of a static Kokkos, and each destroy its state at the end.
set(lamina_library_type "")
if(BUILD_SHARED_LIBS AND TARGET Kokkos::kokkoscore)
  get_target_property(lamina_kokkos_type Kokkos::kokkoscore TYPE)
  if(lamina_kokkos_type STREQUAL "STATIC_LIBRARY")
    message(STATUS "Lamina is a static library in spite of BUILD_SHARED_LIBS, because Kokkos is one")
    set(lamina_library_type STATIC)
  endif()
endif()

# The flags for programs that should compile quickly. AMD's device libraries must be optimised to compile at all.
set(lamina_unoptimized -O0)
if(Kokkos_ENABLE_HIP OR "HIP" IN_LIST Kokkos_DEVICES)
  set(lamina_unoptimized -O1)
endif()
