# What the tests of the consumer project share. Each starts with an empty folder WORK.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\nfailed:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(configure_consumer)
  run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/consumer" -B "${WORK}/build" -G "${GENERATOR}"
    -C "${SETTINGS}" ${ARGN})
endfunction()

# Configures parent/ in WORK/<folder>, with the CMake code `before` and `after` around the place where it takes Lamina.
# Sets `status`, and `output` with CMake's line breaks undone.
function(configure_parent folder before after)
  file(WRITE "${WORK}/${folder}/before.cmake" "${before}")
  file(WRITE "${WORK}/${folder}/after.cmake" "${after}")
  execute_process(COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/parent" -B "${WORK}/${folder}"
    -G "${GENERATOR}" -C "${SETTINGS}" "-DKokkos_DIR=${Kokkos_DIR}"
    "-DKokkosKernels_DIR=${KokkosKernels_DIR}" -DLAMINA_USE_MPI=OFF --no-warn-unused-cli ${ARGN}
    OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  string(REGEX REPLACE "[ \n]+" " " output "${output}")
  set(output "${output}" PARENT_SCOPE)
  set(status "${status}" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}")
