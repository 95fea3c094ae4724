# Gives Lamina a BLAS and LAPACK of each integer width, in each way that a project can. Lamina is only configured.
include("${CMAKE_CURRENT_LIST_DIR}/Consumer.cmake")

set(mocks "${WORK}/mocks")
run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/mock_lapack" -B "${mocks}" -G "${GENERATOR}"
  "-DCMAKE_CXX_COMPILER=${COMPILER}")
run("${CMAKE_COMMAND}" --build "${mocks}")

# target_<mock> is the code of a project that makes that mock its LAPACK::LAPACK.
foreach(mock narrow wide wide_blas wide_lapack narrow_ilp64)
  set(target_${mock} "add_library(LAPACK::LAPACK UNKNOWN IMPORTED)
    set_target_properties(LAPACK::LAPACK PROPERTIES IMPORTED_LOCATION \"${mocks}/lib${mock}.a\")\n")
endforeach()
set(wide "\"${mocks}/libwide.a\"")
set(cross "set(CMAKE_CROSSCOMPILING ON)\n")

# The outcome is `taken`, `assumed`, or what the refusal must give as its reason. The cases share the build folder of
# `way`, so that the compiler is examined only once.
function(expect outcome before after)
  configure_parent(${way} "${before}" "${after}" ${${way}_arguments} ${ARGN})
  if(status EQUAL 0 AND output MATCHES "assumes that they have 32-bit integers")
    set(found assumed)
  elseif(status EQUAL 0)
    set(found taken)
  elseif(output MATCHES "to judge by ([^,]*), these have 64-bit integers")
    set(found "${CMAKE_MATCH_1}")
  endif()
  if(NOT "${found}" MATCHES "^${outcome}")
    message(FATAL_ERROR "Expected \"${outcome}\" for the ${way}, after\n${before}\nand before\n${after}\n${output}")
  endif()
endfunction()

set(way subdirectory)
set(subdirectory_arguments "-DLAMINA_FOLDER=${SOURCE}")
expect("a test call" "${target_wide}" "")
expect("a test call" "${target_wide_blas}" "")
expect("a test call" "${target_wide_lapack}" "")
expect("a test call" "add_library(mine INTERFACE)
  target_link_libraries(mine INTERFACE ${wide})
  add_library(LAPACK::LAPACK ALIAS mine)" "")
expect(taken "${target_wide} set(LAMINA_USE_LAPACK OFF)" "")
expect(taken "${target_narrow_ilp64}" "")

# The project links a second BLAS, which it names before or after it takes Lamina.
expect("a test call" "${target_narrow} set(BLAS_LIBRARIES ${wide})" "")
expect("a test call" "${target_narrow}" "set(LAPACK_LIBRARIES ${wide})")

# No program can be run when cross compiling without an emulator, or before the project has built its own LAPACK.
expect("BLA_SIZEOF_INTEGER" "${cross} ${target_wide} set(BLA_SIZEOF_INTEGER 8)" "")
expect("the 64ilp" "${cross} ${target_wide} set(BLA_VENDOR Intel10_64ilp)" "")
expect("the ilp64" "${cross} ${target_narrow_ilp64}" "")
expect("a test call" "${cross} ${target_wide} set(CMAKE_CROSSCOMPILING_EMULATOR env)" "")
expect(taken "${cross} ${target_narrow} set(BLA_SIZEOF_INTEGER 4)" "")
expect(assumed "add_library(mine ../mock_lapack/mock.cpp)\n add_library(LAPACK::LAPACK ALIAS mine)" "")

# The build folder that those cases leave has the same LaminaConfig.cmake as an install.
set(way package)
set(package_arguments "-DLamina_DIR=${WORK}/subdirectory/lamina")
expect(taken "${target_narrow}" "")
expect("a test call" "${target_wide}" "")
expect("a test call" "${target_narrow}" "set(BLAS_LIBRARIES ${wide})")
# Here Lamina's own search finds the libraries, which the user has given on the command line.
expect("a test call" "" "" "-DBLAS_LIBRARIES=${mocks}/libwide.a" "-DLAPACK_LIBRARIES=${mocks}/libwide.a")
file(REMOVE_RECURSE "${WORK}")
