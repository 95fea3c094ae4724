if (LAMINA_HAS_CUDA)
#Kokkos' package points this search at its own toolkit.
find_package(CUDAToolkit 11.8 REQUIRED)
    target_link_libraries(lamina PRIVATE CUDA::cublas CUDA::cusolver CUDA::cuda_driver)
        list(APPEND lamina_dependencies CUDAToolkit) elseif(LAMINA_CHECK_CUDA) if (NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
            set(CMAKE_CUDA_ARCHITECTURES 90 - real) endif() enable_language(CUDA) add_library(lamina_cuda_check OBJECT)
                target_include_directories(lamina_cuda_check PRIVATE "${PROJECT_SOURCE_DIR}")
                    target_compile_features(lamina_cuda_check PRIVATE cuda_std_17)
                        lamina_add_warnings(lamina_cuda_check) endif()

                            function(lamina_add_cuda_sources) if (LAMINA_HAS_CUDA)
#As C++ sources they go to the compiler that Kokkos set up, and so get its toolkit and architecture.
                                set_source_files_properties(${
                                    ARGN} TARGET_DIRECTORY lamina PROPERTIES LANGUAGE CXX SKIP_UNITY_BUILD_INCLUSION ON)
                                    target_sources(lamina PRIVATE ${ARGN}) elseif(LAMINA_CHECK_CUDA)
                                        target_sources(lamina_cuda_check PRIVATE ${ARGN}) endif() endfunction()
