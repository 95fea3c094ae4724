add_library(lamina_peers STATIC KokkosKernelsPeers.cpp Measure.cpp)
target_link_libraries(lamina_peers PUBLIC Kokkos::kokkoskernels Kokkos::kokkos)
target_compile_features(lamina_peers PUBLIC cxx_std_17)
lamina_add_warnings(lamina_peers)

add_executable(lamina_spmv lamina_spmv.cpp SpmvBenchmark.cpp SpmvReport.cpp)
target_link_libraries(lamina_spmv PRIVATE lamina_support lamina_peers)
lamina_add_warnings(lamina_spmv)

if(LAMINA_HAS_CUDA)
  # Kokkos' package points this search at its own toolkit.
  find_package(CUDAToolkit REQUIRED)
  target_sources(lamina_peers PRIVATE CusparsePeers.cpp)
  target_link_libraries(lamina_peers PUBLIC CUDA::cusparse CUDA::cublas)

  add_executable(lamina_cg_step lamina_cg_step.cpp)
  target_link_libraries(lamina_cg_step PRIVATE lamina_support lamina_peers)
  lamina_add_warnings(lamina_cg_step)
endif()
