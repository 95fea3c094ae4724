foreach(program lamina_cg lamina_eigs lamina_inla lamina_solve)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE lamina_support)
  lamina_add_warnings(${program})
endforeach()

add_executable(from_kokkos_kernels from_kokkos_kernels.cpp)
target_link_libraries(from_kokkos_kernels PRIVATE Lamina::lamina)
lamina_add_warnings(from_kokkos_kernels)

add_subdirectory(petsc)
