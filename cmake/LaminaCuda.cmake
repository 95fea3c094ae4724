set(lamina_cuda_sources
  core/cuda/Lamina_Cublas.cu
  core/cuda/Lamina_CudaInstance.cu
  kernels/dense/cuda/Lamina_CudaBlocks.cu
  kernels/dense/cuda/Lamina_CudaPanel.cu
  kernels/dense/cuda/Lamina_CudaSubstitute.cu
  kernels/multivector/cuda/Lamina_CudaCombine.cu
  kernels/multivector/cuda/Lamina_CudaGram.cu
  kernels/multivector/cuda/Lamina_CudaResident.cu
  kernels/multivector/cuda/Lamina_CudaSweep.cu
  kernels/multivector/cuda/Lamina_CudaTensor.cu
  kernels/spmv/cuda/Lamina_CudaDia.cu
  kernels/spmv/cuda/Lamina_CudaPacked.cu
  kernels/spmv/cuda/Lamina_CudaProduct.cu
  kernels/spmv/cuda/Lamina_CudaSell.cu
  kernels/spmv/cuda/Lamina_CudaVectors.cu)

if(LAMINA_HAS_CUDA)
  # As C++ sources they go to the compiler that Kokkos set up, and so get its toolkit and architecture.
  set_source_files_properties(${lamina_cuda_sources} PROPERTIES LANGUAGE CXX SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(lamina PRIVATE ${lamina_cuda_sources})
  # Kokkos' package points this search at its own toolkit.
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(lamina PRIVATE CUDA::cublas CUDA::cusolver CUDA::cuda_driver)
  list(APPEND lamina_dependencies CUDAToolkit)
elseif(LAMINA_CHECK_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 90-real)
  endif()
  enable_language(CUDA)
  add_library(lamina_cuda_check OBJECT ${lamina_cuda_sources})
  target_include_directories(lamina_cuda_check PRIVATE ${lamina_header_folders})
  target_compile_features(lamina_cuda_check PRIVATE cuda_std_17)
  lamina_add_warnings(lamina_cuda_check)
endif()
