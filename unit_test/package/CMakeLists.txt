# The consumer projects compile as this build does.
set(settings "set(KOKKOS_LANGUAGE ${lamina_language} CACHE STRING [[]])\n")
foreach(name CXX_COMPILER ${lamina_language}_COMPILER ${lamina_language}_ARCHITECTURES CUDA_SEPARABLE_COMPILATION)
  if(DEFINED CMAKE_${name})
    string(APPEND settings "set(CMAKE_${name} [[${CMAKE_${name}}]] CACHE STRING [[]])\n")
  endif()
endforeach()
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/settings.cmake" "${settings}")

function(lamina_add_consumer_test name script)
  add_test(NAME package.${name} COMMAND "${CMAKE_COMMAND}"
    "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}"
    "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    "-DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake" "-DHAS_CUDA=${LAMINA_HAS_CUDA}"
    "-DKokkos_DIR=${Kokkos_DIR}" "-DKokkosKernels_DIR=${KokkosKernels_DIR}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  lamina_add_consumer_test(installed FromArchive.cmake)
endif()
lamina_add_consumer_test(subdirectory FromSource.cmake)
lamina_add_consumer_test(exported Exported.cmake)
lamina_add_consumer_test(lapack_width LapackWidth.cmake)

add_test(NAME package.apt_lock COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/apt_lock")
set_tests_properties(package.apt_lock PROPERTIES TIMEOUT 120)

add_library(lamina_wrong_types OBJECT EXCLUDE_FROM_ALL WrongTypes.cpp)
target_link_libraries(lamina_wrong_types PRIVATE Lamina::lamina)
set_target_properties(lamina_wrong_types PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME package.wrong_types COMMAND "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/CheckWrongTypes.cmake")
set_tests_properties(package.wrong_types PROPERTIES RESOURCE_LOCK build_folder)
