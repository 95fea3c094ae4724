target_sources(lamina PRIVATE amg/impl/Lamina_Hierarchy.cpp impl/Lamina_Solvers.cpp krylov/impl/Lamina_KrylovSteps.cpp)
lamina_add_cuda_sources(krylov/impl/cuda/Lamina_CudaPasses.cu)
lamina_add_host_part(lamina_host_solvers
  impl/Lamina_RightHandSide.cpp impl/Lamina_Strategy.cpp preconditioners/impl/Lamina_IluPattern.cpp)
lamina_add_simd_part(lamina_simd_passes krylov/impl/simd/Lamina_SimdPasses.cpp)
