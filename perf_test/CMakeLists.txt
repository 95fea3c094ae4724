add_library(lamina_peers STATIC DensePeers.cpp KokkosKernelsPeers.cpp Measure.cpp)
target_link_libraries(lamina_peers PUBLIC Kokkos::kokkoskernels Kokkos::kokkos LAPACK::LAPACK)
target_compile_features(lamina_peers PUBLIC cxx_std_17)
lamina_add_warnings(lamina_peers)

add_executable(lamina_spmv lamina_spmv.cpp SpmvBenchmark.cpp SpmvReport.cpp)
target_link_libraries(lamina_spmv PRIVATE lamina_support lamina_peers)
lamina_add_warnings(lamina_spmv)

add_executable(lamina_multivector lamina_multivector.cpp)
target_link_libraries(lamina_multivector PRIVATE lamina_support lamina_peers)
lamina_add_warnings(lamina_multivector)

if(LAMINA_HAS_CUDA)
  target_sources(lamina_peers PRIVATE CublasPeers.cpp CusparsePeers.cpp)
  target_link_libraries(lamina_peers PUBLIC CUDA::cusparse CUDA::cublas)

  foreach(program lamina_cg_step lamina_lanczos_cycle)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE lamina_support lamina_peers)
    lamina_add_warnings(${program})
  endforeach()
endif()
