// Annotations for code that both Kokkos kernels and the Kokkos-free tuned kernels call.
#pragma once

#if defined(__CUDACC__) || defined(__HIPCC__)
#define LAMINA_INLINE __host__ __device__ inline __attribute__((always_inline))
#else
#define LAMINA_INLINE inline __attribute__((always_inline))
#endif

// For every function in a header that defines a KOKKOS_LAMBDA. nvcc keeps such a lambda's function pointers apart for
// each source file. If one file inlined the function and the linker took its callees from another, they would be null.
#if defined(__NVCC__) && !defined(__clang__)
#define LAMINA_HOLDS_LAMBDAS __attribute__((noinline, noclone))
#elif defined(__NVCC__)
#define LAMINA_HOLDS_LAMBDAS __attribute__((noinline))
#else
#define LAMINA_HOLDS_LAMBDAS
#endif

// The scalar types that are compiled into the library.
#define LAMINA_FOR_SCALAR_TYPES(X) X(float) X(double) X(Complex<float>) X(Complex<double>)

// Instantiates a class template for those types on the default execution space. A header passes
// `extern template struct Name`, and one source file `template struct Name`.
#define LAMINA_INSTANTIATE(declaration)     \
  declaration<DefaultExec, float>;          \
  declaration<DefaultExec, double>;         \
  declaration<DefaultExec, Complex<float>>; \
  declaration<DefaultExec, Complex<double>>

// A load whose cache line will not be needed again.
#if defined(__CUDA_ARCH__)
#define LAMINA_LOAD_ONCE(pointer) __ldcs(pointer)
#elif defined(__HIP_DEVICE_COMPILE__)
#define LAMINA_LOAD_ONCE(pointer) __builtin_nontemporal_load(pointer)
#else
#define LAMINA_LOAD_ONCE(pointer) (*(pointer))
#endif

// A GPU's compiler reads each file once for the host, and once for the device.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define LAMINA_COMPILING_FOR_DEVICE
#define LAMINA_UNROLL _Pragma("unroll")
#define LAMINA_NO_UNROLL _Pragma("unroll 1")
#else
#define LAMINA_UNROLL
#define LAMINA_NO_UNROLL
#endif
