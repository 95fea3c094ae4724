# Code without Kokkos goes to the host compiler: nvcc rejects vector extensions, and is slower on the rest.
# Kokkos' compiler launcher sees to that, but nvcc_wrapper as the project's own compiler must be told.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("int main() { return __CUDACC_VER_MAJOR__; }" LAMINA_COMPILER_IS_NVCC)

function(lamina_compile_for_host target)
  if(LAMINA_COMPILER_IS_NVCC)
    target_compile_options(${target} PRIVATE --host-only)
  endif()
endfunction()
