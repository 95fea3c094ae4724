# Gives a target IEEE arithmetic, whatever the project's flags or the compiler's default. The kernels test for NaN, and
# scale numbers in a fixed order to stay in range. These options come after the project's, and so override them.
function(lamina_use_strict_arithmetic target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang,ARMClang,CrayClang,FujitsuClang,IBMClang>:-fno-fast-math>"
    "$<$<COMPILE_LANGUAGE:CUDA,HIP>:-fno-fast-math>"
    "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM,Intel>:-fp-model=precise>"
    "$<$<COMPILE_LANG_AND_ID:CXX,NVHPC>:-Kieee>")
  # These compilers warn that one option overrides another, which is the purpose here.
  target_compile_options(${target} PRIVATE
    "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,18>>:-Wno-overriding-t-option>"
    "$<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-Wno-overriding-option>")
endfunction()
