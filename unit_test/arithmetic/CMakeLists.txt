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

# A program of its own, because linking with these flags makes the processor flush subnormal numbers to zero.
add_executable(lamina_fast_math_tests FastMathTest.cpp)
target_compile_options(lamina_fast_math_tests PRIVATE ${fast_math})
target_link_options(lamina_fast_math_tests PRIVATE ${fast_math})
target_link_libraries(lamina_fast_math_tests PRIVATE lamina_overridden_flags lamina_reference Lamina::lamina)
lamina_add_warnings(lamina_overridden_flags)
lamina_add_warnings(lamina_fast_math_tests)

add_test(NAME fast_math COMMAND lamina_fast_math_tests)
