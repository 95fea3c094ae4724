# The names give no hint of the widths, except for the last one, which misleads.
cmake_minimum_required(VERSION 3.21)
project(MockLapack LANGUAGES CXX)

function(add_mock name blas_bits lapack_bits)
  add_library(${name} STATIC mock.cpp)
  target_compile_definitions(${name} PRIVATE BLAS_INT=std::int${blas_bits}_t LAPACK_INT=std::int${lapack_bits}_t)
  set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
endfunction()

add_mock(narrow 32 32)
add_mock(wide 64 64)
add_mock(wide_blas 64 32)
add_mock(wide_lapack 32 64)
add_mock(narrow_ilp64 32 32)
