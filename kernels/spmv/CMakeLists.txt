target_sources(lamina PRIVATE
  impl/Lamina_Multiply.cpp impl/Lamina_Operators.cpp impl/Lamina_PortableProduct.cpp impl/Lamina_ScatterProduct.cpp)
lamina_add_cuda_sources(
  impl/cuda/Lamina_CudaCsr.cu
  impl/cuda/Lamina_CudaDia.cu
  impl/cuda/Lamina_CudaPacked.cu
  impl/cuda/Lamina_CudaProduct.cu
  impl/cuda/Lamina_CudaRowTable.cu
  impl/cuda/Lamina_CudaSell.cu
  impl/cuda/Lamina_CudaSortedCopy.cu
  impl/cuda/Lamina_CudaVectors.cu)

lamina_add_simd_part(lamina_simd_products impl/simd/Lamina_SimdOutput.cpp impl/simd/Lamina_SimdProduct.cpp)
# Its loops are unrolled by hand, so -O3 only takes three times as long. They are short, and their speed varies by a
# tenth with where they begin.
set_source_files_properties(impl/simd/Lamina_SimdProduct.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O2;-falign-loops=32>")
