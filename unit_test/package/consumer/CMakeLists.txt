# A user's project: a shared library that uses Lamina, and a program that calls it.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)
include(../KokkosLanguage.cmake)

if(LAMINA_URL)
  include(FetchContent)
  FetchContent_Declare(Lamina GIT_REPOSITORY "${LAMINA_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Lamina)
elseif(LAMINA_FOLDER)
  add_subdirectory("${LAMINA_FOLDER}" lamina)
else()
  find_package(Lamina 0.1 REQUIRED)
endif()

# A target of its own, which can be compiled without building Lamina.
add_library(solver_code OBJECT solver.cpp)
set_target_properties(solver_code PROPERTIES POSITION_INDEPENDENT_CODE ON OPTIMIZE_DEPENDENCIES ON)
target_link_libraries(solver_code PRIVATE Lamina::lamina)

add_library(solver SHARED)
target_link_libraries(solver PRIVATE solver_code)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE solver)
