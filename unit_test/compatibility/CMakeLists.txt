add_executable(lamina_compatibility release_0_1.cpp)
target_link_libraries(lamina_compatibility PRIVATE Lamina::lamina)
target_compile_definitions(lamina_compatibility PRIVATE ${lamina_no_mpi_bindings})
# The kernels are in the library; optimising the calls to them would only slow the build.
target_compile_options(lamina_compatibility PRIVATE ${lamina_unoptimized})
# This spares clang-tidy a program that never changes.
set_target_properties(lamina_compatibility PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
lamina_add_warnings(lamina_compatibility)

add_test(NAME compatibility COMMAND lamina_compatibility)
