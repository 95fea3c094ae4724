target_sources(lamina PRIVATE impl/Lamina_BtaSteps.cpp)
lamina_add_cuda_sources(impl/cuda/Lamina_CudaBlockSolve.cu)
