# Code without Kokkos goes to the host compiler: nvcc rejects vector extensions, and is slower on the rest.
# Kokkos' compiler launcher sees to that, but nvcc_wrapper or hipcc as the project's own compiler must be told.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles("int main() { return __CUDACC_VER_MAJOR__; }" LAMINA_COMPILER_IS_NVCC)
check_cxx_source_compiles("int main() { return __HIP__; }" LAMINA_COMPILER_IS_HIPCC)

function(lamina_compile_for_host target)
  set_target_properties(${target} PROPERTIES LAMINA_IS_FOR_HOST ON)
  if(LAMINA_COMPILER_IS_NVCC)
    target_compile_options(${target} PRIVATE --host-only)
  elseif(LAMINA_COMPILER_IS_HIPCC)
    target_compile_options(${target} PRIVATE -xc++)
  endif()
endfunction()

# Adds sources to the library through an object library that does not link Kokkos.
function(lamina_add_host_part target)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  lamina_compile_for_host(${target})
  lamina_use_strict_arithmetic(${target})
  lamina_add_warnings(${target})
  target_sources(lamina PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# The same for SIMD kernels, which may fuse a product and a sum across statements.
function(lamina_add_simd_part target)
  lamina_add_host_part(${target} ${ARGN})
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang,IntelLLVM>:-ffp-contract=fast>")
  # clang warns of each loop that it may vectorise but does not.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang,AppleClang,IntelLLVM>:-Wno-pass-failed>")
endfunction()
