if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
  set(fast_math -O2 -fp-model=fast)
elseif(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  set(fast_math -O2 -ffast-math)
else()
  message(STATUS "No known flag for fast arithmetic: the test fast_math is left out")
  return()
endif()

# Compiled as the library's sources are in a project whose flags ask for fast arithmetic.
add_library(lamina_overridden_flags OBJECT OverriddenFlagsTest.cpp)
target_compile_options(lamina_overridden_flags PRIVATE ${fast_math})
lamina_use_strict_arithmetic(lamina_overridden_flags)
lamina_compile_for_host(lamina_overridden_flags)
target_link_libraries(lamina_overridden_flags PRIVATE lamina_reference)

lamina_add_warnings(lamina_overridden_flags)

# Programs of their own, because linking with these flags makes the processor flush subnormal numbers to zero. What a
# compiler assumes differs between its levels of optimisation.
string(REPLACE "-" "" lowest_level ${lamina_unoptimized})
foreach(level ${lowest_level} O2)
  set(target lamina_fast_math_${level}_tests)
  add_executable(${target} FastMathTest.cpp)
  target_compile_options(${target} PRIVATE ${fast_math} -${level})
  target_link_options(${target} PRIVATE ${fast_math})
  target_link_libraries(${target} PRIVATE lamina_overridden_flags lamina_reference Lamina::lamina)
  lamina_add_warnings(${target})
  add_test(NAME fast_math.${level} COMMAND ${target})
endforeach()
