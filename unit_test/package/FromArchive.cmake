# Builds and runs the consumer against CPack's archive, unpacked in a place that the build never knew.
include("${CMAKE_CURRENT_LIST_DIR}/Consumer.cmake")

run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -B "${WORK}")
file(GLOB archive "${WORK}/lamina-*.tar.gz")
# Kokkos' nvcc_wrapper splits a path at a space.
set(place "${WORK}/moved away")
if(HAS_CUDA)
  set(place "${WORK}/moved")
endif()
file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${place}")
file(GLOB prefix "${place}/*")
file(REMOVE_RECURSE "${WORK}/_CPack_Packages")

configure_consumer("-DCMAKE_PREFIX_PATH=${prefix}")
load_cache("${WORK}/build" READ_WITH_PREFIX found_ Lamina_DIR)
cmake_path(IS_PREFIX prefix "${found_Lamina_DIR}" is_unpacked_one)
if(NOT is_unpacked_one)
  message(FATAL_ERROR "The consumer found the Lamina in ${found_Lamina_DIR}, and not the archive's.")
endif()

run("${CMAKE_COMMAND}" --build "${WORK}/build")
run("${WORK}/build/consumer" "${SOURCE}/unit_test/programs/laplace.mtx")
if(NOT output MATCHES "sum 2\n")
  message(FATAL_ERROR "The consumer printed:\n${output}")
endif()
file(REMOVE_RECURSE "${WORK}")
