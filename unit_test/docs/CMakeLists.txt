# Compiles the C++ in the README and the manual, and runs their whole programs. extract.py has the rules.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include("${PROJECT_SOURCE_DIR}/cmake/LaminaPetsc.cmake")

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} extract.py)
set(extracted "${CMAKE_CURRENT_BINARY_DIR}")
execute_process(COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/extract.py" "${extracted}" ${pages}
  OUTPUT_VARIABLE programs COMMAND_ERROR_IS_FATAL ANY)

# The kernels are in the library; optimising the calls to them would only slow the test.
add_compile_options(${lamina_unoptimized})
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
set(CMAKE_UNITY_BUILD OFF)

add_library(lamina_docs OBJECT EXCLUDE_FROM_ALL "${extracted}/fragments.cpp")
target_include_directories(lamina_docs PRIVATE . "${PROJECT_SOURCE_DIR}/example/petsc")
target_compile_definitions(lamina_docs PRIVATE ${lamina_no_mpi_bindings})
target_link_libraries(lamina_docs PRIVATE Lamina::lamina)
if(TARGET lamina_slepc::real)
  target_compile_definitions(lamina_docs PRIVATE LAMINA_HAS_PETSC)
  target_link_libraries(lamina_docs PRIVATE lamina_slepc::real)
endif()

set(targets lamina_docs)
foreach(program IN LISTS programs)
  add_executable(lamina_docs_${program} EXCLUDE_FROM_ALL "${extracted}/${program}.cpp")
  target_link_libraries(lamina_docs_${program} PRIVATE Lamina::lamina)
  list(APPEND targets lamina_docs_${program})

  add_test(NAME docs.${program} COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:lamina_docs_${program}>"
    "-DMATRIX=${PROJECT_SOURCE_DIR}/unit_test/programs/laplace.mtx" "-DEXPECTED=${extracted}/${program}.txt"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/RunProgram.cmake")
  set_tests_properties(docs.${program} PROPERTIES FIXTURES_REQUIRED docs)
endforeach()

add_test(NAME docs.compile COMMAND "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --target ${targets})
set_tests_properties(docs.compile PROPERTIES FIXTURES_SETUP docs RESOURCE_LOCK build_folder)
