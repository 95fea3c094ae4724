function(lamina_add_warnings target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang,IntelLLVM>:-Wall;-Wextra;-Wshadow>"
    "$<$<OR:$<COMPILE_LANGUAGE:HIP>,$<COMPILE_LANG_AND_ID:CUDA,Clang>>:-Wall;-Wextra;-Wshadow>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra>")
  if(LAMINA_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE "$<IF:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,-Werror=all-warnings,-Werror>")
  endif()
endfunction()
