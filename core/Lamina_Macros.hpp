// Annotations for code that both Kokkos kernels and the Kokkos-free tuned kernels call.
#pragma once

#if defined(__CUDACC__) || defined(__HIPCC__)
#define LAMINA_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define LAMINA_INLINE inline
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define LAMINA_UNROLL _Pragma("unroll")
#define LAMINA_NO_UNROLL _Pragma("unroll 1")
#else
#define LAMINA_UNROLL
#define LAMINA_NO_UNROLL
#endif
