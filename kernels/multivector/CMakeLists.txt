target_sources(lamina PRIVATE impl/Lamina_TallSkinnyKernels.cpp impl/Lamina_VectorSteps.cpp)
lamina_add_cuda_sources(
  impl/cuda/Lamina_CudaCombine.cu
  impl/cuda/Lamina_CudaGram.cu
  impl/cuda/Lamina_CudaGramSchmidt.cu
  impl/cuda/Lamina_CudaProjection.cu
  impl/cuda/Lamina_CudaTensorCores.cu)
lamina_add_simd_part(lamina_simd_vectors impl/simd/Lamina_SimdTallSkinny.cpp)
