target_sources(lamina PRIVATE impl/Lamina_Tall.cpp impl/Lamina_VectorSteps.cpp)
lamina_add_cuda_sources(
  impl/cuda/Lamina_CudaCombine.cu
  impl/cuda/Lamina_CudaGram.cu
  impl/cuda/Lamina_CudaResident.cu
  impl/cuda/Lamina_CudaSweep.cu
  impl/cuda/Lamina_CudaTensor.cu)
lamina_add_simd_part(lamina_simd_vectors impl/simd/Lamina_SimdTall.cpp)
