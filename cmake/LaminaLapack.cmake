# Finds BLAS and LAPACK, and checks that they take the 32-bit integers that Lamina passes. Those with 64-bit integers
# have the same symbols, so they would link, and then give wrong numbers. An installed Lamina uses this file too.
cmake_policy(VERSION 3.21)

# Turns targets and libraries into plain arguments of the linker, since try_compile fails on a project's own targets.
# A library that the project has yet to build becomes unbuilt:NAME.
function(lamina_link_arguments result)
  set(pending ${ARGN})
  set(arguments "")
  set(seen "")
  while(NOT "${pending}" STREQUAL "")
    list(POP_FRONT pending item)
    string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" item "${item}")
    if(NOT TARGET "${item}")
      if(item AND NOT item MATCHES "::|[<>]")
        list(APPEND arguments "${item}")
      endif()
    elseif(NOT item IN_LIST seen)
      list(APPEND seen "${item}")
      foreach(property TYPE IMPORTED INTERFACE_LINK_DIRECTORIES INTERFACE_LINK_OPTIONS INTERFACE_LINK_LIBRARIES)
        get_property(its_${property} TARGET "${item}" PROPERTY ${property})
      endforeach()
      set(file "")
      if(its_IMPORTED AND NOT its_TYPE STREQUAL "INTERFACE_LIBRARY")
        get_property(file TARGET "${item}" PROPERTY LOCATION)
      elseif(NOT its_TYPE STREQUAL "INTERFACE_LIBRARY")
        list(APPEND arguments "unbuilt:${item}")
      endif()
      list(TRANSFORM its_INTERFACE_LINK_DIRECTORIES PREPEND -L)
      list(FILTER its_INTERFACE_LINK_OPTIONS INCLUDE REGEX "^-")
      list(PREPEND pending ${its_INTERFACE_LINK_DIRECTORIES} ${its_INTERFACE_LINK_OPTIONS} ${file}
        ${its_INTERFACE_LINK_LIBRARIES})
    endif()
  endwhile()
  set(${result} "${arguments}" PARENT_SCOPE)
endfunction()

# Calls the libraries with 32-bit integers. The result is right, wrong, or unknown if the program cannot be run.
function(lamina_try_lapack result arguments)
  set(${result} unknown PARENT_SCOPE)
  if(arguments MATCHES "(^|;)unbuilt:" OR (CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR))
    return()
  endif()
  set(folder "${CMAKE_BINARY_DIR}/CMakeFiles/LaminaLapack")
  file(WRITE "${folder}/width.cpp" [[
#include <cstddef>
#include <cstdio>

extern "C" {
void dpotrf_(const char*, const int*, double*, const int*, int*, std::size_t);
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*, std::size_t, std::size_t);
}

// Each integer is the first of a pair. A library with 64-bit integers reads and writes the second one too.
int main() {
  std::puts("lamina: started");
  std::fflush(stdout);
  alignas(8) int zero[] = {0, 0}, positive[] = {1, 1}, info[] = {-1, -1}, one_or_negative[] = {1, -1};
  double a = 2, b = 3, c = 0, alpha = 1, beta = 0;
  dpotrf_("L", zero, &a, positive, info, 1);
  if (info[1] != -1) return 0;
  const int* n = one_or_negative;
  dgemm_("N", "N", n, n, n, &alpha, &a, n, &b, n, &beta, &c, n, 1, 1);
  if (c > 5) std::puts("lamina: right");
  std::fflush(stdout);
}
]])
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  set(program "${folder}/width${CMAKE_EXECUTABLE_SUFFIX}")
  try_compile(LAMINA_LAPACK_LINKS "${folder}" "${folder}/width.cpp" CXX_STANDARD 17 LINK_LIBRARIES ${arguments}
    COPY_FILE "${program}")
  if(NOT LAMINA_LAPACK_LINKS)
    return()
  endif()
  # Unlike try_run, this can give up: OpenBLAS may hang where the address space is limited.
  execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${program}" TIMEOUT 20
    OUTPUT_VARIABLE output RESULT_VARIABLE status ERROR_QUIET)
  # The exit status tells nothing, because the reference BLAS ends the program with 0 when an argument is bad.
  if(output MATCHES "lamina: right")
    set(${result} right PARENT_SCOPE)
  elseif(output MATCHES "lamina: started" AND NOT status MATCHES "timeout")
    set(${result} wrong PARENT_SCOPE)
  endif()
endfunction()

# Sets `fault` to a message if the libraries have 64-bit integers, and else to nothing.
# Further arguments are libraries that supply the routines which those lack.
function(lamina_check_lapack fault arguments)
  lamina_try_lapack(outcome "${arguments};${ARGN}")
  list(REMOVE_DUPLICATES arguments)
  list(TRANSFORM arguments REPLACE "^unbuilt:" "")
  list(JOIN arguments " " libraries)
  list(TRANSFORM arguments REPLACE "^.*/" "" OUTPUT_VARIABLE names)
  string(TOLOWER "${names};${BLA_VENDOR};$ENV{BLA_VENDOR}" names)
  set(sign "")
  if(outcome STREQUAL "wrong")
    set(sign "a test call")
  elseif(outcome STREQUAL "unknown")
    if(BLA_SIZEOF_INTEGER EQUAL 8)
      set(sign "BLA_SIZEOF_INTEGER")
    elseif(names MATCHES "ilp64|64ilp|(blas|lapack|blis)_?64")
      set(sign "the ${CMAKE_MATCH_0} in their names or BLA_VENDOR")
    elseif(NOT BLA_SIZEOF_INTEGER EQUAL 4)
      message(WARNING "Lamina cannot run a test call to BLAS and LAPACK (${libraries}), and assumes that they have "
        "32-bit integers. Set BLA_SIZEOF_INTEGER=4 to confirm it.")
    endif()
  endif()
  set(${fault} "" PARENT_SCOPE)
  if(sign)
    string(CONCAT text "Lamina needs BLAS and LAPACK with 32-bit integers, but to judge by ${sign}, these have 64-bit "
      "integers: ${libraries}. Choose others, such as with BLA_SIZEOF_INTEGER=4, or build Lamina with "
      "LAMINA_USE_LAPACK and LAMINA_BUILD_PROGRAMS off.")
    set(${fault} "${text}" PARENT_SCOPE)
  endif()
endfunction()

# A project may link another BLAS beside Lamina's, and the linker may then give Lamina's calls to that one.
function(lamina_check_lapack_of_project)
  get_property(checked GLOBAL PROPERTY LAMINA_LAPACK_ARGUMENTS)
  foreach(libraries BLAS::BLAS LAPACK::LAPACK "${BLAS_LIBRARIES}" "${LAPACK_LIBRARIES}")
    lamina_link_arguments(arguments ${libraries})
    set(unchecked ${arguments})
    list(REMOVE_ITEM unchecked ${checked})
    if(unchecked)
      lamina_check_lapack(fault "${arguments}" ${checked})
      list(APPEND checked ${unchecked})
      if(fault)
        message(FATAL_ERROR "${fault}")
      endif()
    endif()
  endforeach()
endfunction()

# Provides LAPACK::LAPACK if it can, and sets `fault` as above. `project_folder` is the one that asked for Lamina, if
# any; its own libraries are checked at its end, since it may choose them later. Other arguments go to find_package.
function(lamina_find_lapack fault project_folder)
  set(text "")
  if(NOT TARGET LAPACK::LAPACK)
    find_package(LAPACK ${ARGN})
  endif()
  if(TARGET LAPACK::LAPACK)
    lamina_link_arguments(arguments LAPACK::LAPACK)
    lamina_check_lapack(text "${arguments}")
    if(project_folder AND NOT text)
      set_property(GLOBAL PROPERTY LAMINA_LAPACK_ARGUMENTS "${arguments}")
      cmake_language(DEFER DIRECTORY "${project_folder}" CALL lamina_check_lapack_of_project)
    endif()
  endif()
  set(${fault} "${text}" PARENT_SCOPE)
endfunction()

# Adds LAPACK to the library, and sets LAMINA_HAS_LAPACK.
function(lamina_add_lapack)
  set(LAMINA_HAS_LAPACK OFF PARENT_SCOPE)
  # The benchmarks and examples call LAPACK even if the library does not.
  if(LAMINA_USE_LAPACK OR LAMINA_BUILD_PROGRAMS)
    get_directory_property(parent PARENT_DIRECTORY)
    lamina_find_lapack(fault "${parent}")
    if(fault)
      message(FATAL_ERROR "${fault}")
    endif()
  endif()
  if(LAMINA_USE_LAPACK AND TARGET LAPACK::LAPACK)
    set(LAMINA_HAS_LAPACK ON PARENT_SCOPE)
    target_compile_definitions(lamina PUBLIC LAMINA_HAS_LAPACK)
    target_link_libraries(lamina PRIVATE LAPACK::LAPACK)
  endif()
endfunction()
