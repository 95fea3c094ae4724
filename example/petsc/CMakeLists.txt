set(LAMINA_PETSC_SCALAR real CACHE STRING "The PETSc that lamina_petsc is built with: real or complex")

include("${PROJECT_SOURCE_DIR}/cmake/LaminaPetsc.cmake")
if(NOT TARGET lamina_slepc::${LAMINA_PETSC_SCALAR})
  message(STATUS "No libslepc-${LAMINA_PETSC_SCALAR}-dev: the example lamina_petsc is left out")
  return()
endif()

add_executable(lamina_petsc lamina_petsc.cpp)
target_link_libraries(lamina_petsc PRIVATE Lamina::lamina lamina_slepc::${LAMINA_PETSC_SCALAR})
lamina_add_warnings(lamina_petsc)
# Its kernels are in the libraries; optimising the calls to them would only slow the build.
target_compile_options(lamina_petsc PRIVATE ${lamina_unoptimized})
