# A user's project: a shared library that uses Lamina, and a program that calls it.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

if(LAMINA_SOURCE_DIR)
  add_subdirectory("${LAMINA_SOURCE_DIR}" lamina)
else()
  find_package(Lamina 0.1 REQUIRED)
endif()

add_library(solver SHARED solver.cpp)
target_link_libraries(solver PRIVATE Lamina::lamina)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE solver)
