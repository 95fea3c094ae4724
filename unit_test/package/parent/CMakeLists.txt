# A user's project that exports a library which links Lamina. It is only configured, with code that each test adds.
cmake_minimum_required(VERSION 3.21)
project(Parent LANGUAGES CXX)
include(../KokkosLanguage.cmake)

include("${PROJECT_BINARY_DIR}/before.cmake")
if(LAMINA_FOLDER)
  add_subdirectory("${LAMINA_FOLDER}" lamina)
else()
  find_package(Lamina REQUIRED)
endif()
include("${PROJECT_BINARY_DIR}/after.cmake")

add_library(solver ../consumer/solver.cpp)
target_link_libraries(solver PUBLIC Lamina::lamina)
install(TARGETS solver EXPORT ParentTargets)
install(EXPORT ParentTargets NAMESPACE Parent:: DESTINATION lib/cmake/Parent)
export(EXPORT ParentTargets NAMESPACE Parent:: FILE ParentTargets.cmake)
