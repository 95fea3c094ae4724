add_executable(lamina_cg lamina_cg.cpp)
target_link_libraries(lamina_cg PRIVATE lamina_support)
lamina_add_warnings(lamina_cg)

add_executable(from_kokkos_kernels from_kokkos_kernels.cpp)
target_link_libraries(from_kokkos_kernels PRIVATE Lamina::lamina)
lamina_add_warnings(from_kokkos_kernels)

add_executable(lamina_eigs lamina_eigs.cpp)
target_link_libraries(lamina_eigs PRIVATE lamina_support LAPACK::LAPACK)
lamina_add_warnings(lamina_eigs)
