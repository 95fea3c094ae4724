# A parent takes Lamina by add_subdirectory and exports a library that links it. A third project then uses that export.
include("${CMAKE_CURRENT_LIST_DIR}/Consumer.cmake")

function(expect_configured)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Configuring failed:\n${output}")
  endif()
endfunction()

configure_parent(parent "" "" "-DLAMINA_FOLDER=${SOURCE}")
expect_configured()

# Lamina's and Kokkos' headers reach this code only through the parent's target.
configure_parent(user "" [[
  include("${PARENT}/ParentTargets.cmake")
  add_library(user_code OBJECT ../consumer/solver.cpp)
  target_link_libraries(user_code PRIVATE Parent::solver)
]] "-DPARENT=${WORK}/parent" "-DLamina_DIR=${WORK}/parent/lamina")
expect_configured()
run("${CMAKE_COMMAND}" --build "${WORK}/user" --target user_code)

# These targets stand for a Kokkos that the parent builds itself, and does not export.
configure_parent(own_kokkos [[
  foreach(name kokkos kokkoskernels)
    add_library(${name} INTERFACE)
    add_library(Kokkos::${name} ALIAS ${name})
  endforeach()
]] "" "-DLAMINA_FOLDER=${SOURCE}" -DLAMINA_USE_LAPACK=OFF)
expect_configured()
file(REMOVE_RECURSE "${WORK}")
