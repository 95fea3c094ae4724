execute_process(COMMAND "${CMAKE_COMMAND}" --build "${BUILD}" --target lamina_wrong_types
  OUTPUT_VARIABLE output ERROR_VARIABLE output)
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/WrongTypes.cpp" calls REGEX "// expect: ")
foreach(call IN LISTS calls)
  string(REGEX REPLACE ".*// expect: " "" words "${call}")
  if(NOT output MATCHES "Lamina: [^\n]*${words}")
    message(FATAL_ERROR "No static_assert says \"${words}\":\n${output}")
  endif()
endforeach()
