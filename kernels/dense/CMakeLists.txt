lamina_add_cuda_sources(
  impl/cuda/Lamina_CudaDense.cu
  impl/cuda/Lamina_CudaPanel.cu
  impl/cuda/Lamina_CudaSubstitute.cu)
if(LAMINA_HAS_LAPACK)
  target_sources(lamina PRIVATE impl/Lamina_Lapack.cpp)
endif()
