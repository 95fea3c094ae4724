// Picks the kernel for a tall and skinny product whose operands have been checked.
#pragma once

#include "Lamina_ColumnSums.hpp"
#include "Lamina_HostTall.hpp"
#include "Lamina_OnCuda.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "Lamina_CublasTall.hpp"
#endif

namespace Lamina::Impl {

// Each of these returns false, with nothing done, for operands that only the portable kernels take.

template <class Exec, class T>
bool tuned_gram([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Scratch& scratch,
                [[maybe_unused]] const Gram<T>& g) {
  if constexpr (on_host<Exec>) {
    if (!simd_takes(g.V, g.W)) return false;
    host_gram(exec, scratch, g);
    return true;
  }
#ifdef KOKKOS_ENABLE_CUDA
  else if constexpr (is_cuda<Exec>) {
    if (Cuda::takes(g)) {
      on_cuda("Lamina::dot::cuda", exec, scratch, [&](const Cuda::Queue& queue) { Cuda::gram(queue, g); });
      return true;
    }
    if (!blas_takes(g.V) || !blas_takes(g.W)) return false;
    gram_with_cublas(exec, scratch, g);
    return true;
  }
#endif
  return false;
}

template <class Exec, class T>
bool tuned_combine([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Scratch& scratch,
                   [[maybe_unused]] const Combination<T>& c) {
  if constexpr (on_host<Exec>) {
    if (!simd_takes(c.V, c.W)) return false;
    host_combine(exec, scratch, c);
    return true;
  }
#ifdef KOKKOS_ENABLE_CUDA
  else if constexpr (is_cuda<Exec>) {
    if (Cuda::takes(exec.cuda_device_prop(), c)) {
      on_cuda("Lamina::mult::cuda", exec, scratch, [&](const Cuda::Queue& queue) { Cuda::combine(queue, c); });
      return true;
    }
    if (!blas_takes(c.V)) return false;
    combine_with_cublas(exec, scratch, c);
    return true;
  }
#endif
  return false;
}

template <class Exec, class T>
bool tuned_sweep([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Scratch& scratch,
                 [[maybe_unused]] const Sweep<T>& s) {
  if constexpr (is_compiled_scalar<T>) {
    if (force_portable || s.V.size() == 0) return false;
    if constexpr (on_host<Exec>) {
      if (!simd_takes(s.V, s.w)) return false;
      host_sweep(exec, scratch, s);
      return true;
    }
#ifdef KOKKOS_ENABLE_CUDA
    else if constexpr (is_cuda<Exec>) {
      if (!Cuda::takes(s)) return false;
      on_cuda("Lamina::orthogonalize::cuda", exec, scratch, [&](const Cuda::Queue& queue) { Cuda::sweep(queue, s); });
      return true;
    }
#endif
  }
  return false;
}

// All of classical Gram-Schmidt, given its first sweep.
template <class Exec, class T>
bool tuned_gram_schmidt([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Scratch& scratch,
                        [[maybe_unused]] const Sweep<T>& s) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (is_compiled_scalar<T> && is_cuda<Exec>) {
    if (force_portable || s.V.size() == 0 || !Cuda::takes(s) || !Cuda::fits_on_chip(exec.cuda_device_prop(), s))
      return false;
    on_cuda("Lamina::orthogonalize::cuda_on_chip", exec, scratch,
            [&](const Cuda::Queue& queue) { Cuda::gram_schmidt(queue, s); });
    return true;
  }
#endif
  return false;
}

// The kernels that the operations on multivectors are made of. They are compiled apart from those.
template <class Exec, class T>
struct Tall {
  static void gram(const Exec& exec, const Scratch& scratch, const Gram<T>& g);
  static void combine(const Exec& exec, const Scratch& scratch, const Combination<T>& c);
  static void axpby(const Exec& exec, const AxpbyValue<T>& value, const Strided<T>& W);
  static void squares(const Exec& exec, const Scratch& scratch, const Strided<const T>& V,
                      const Strided<const T>& image, Squares<Real<T>>* of_columns);
};

template <class Exec, class T>
void Tall<Exec, T>::gram(const Exec& exec, const Scratch& scratch, const Gram<T>& g) {
  if (g.H.size() == 0) return;
  if constexpr (is_compiled_scalar<T>) {
    if (!force_portable && g.V.rows > 0 && tuned_gram(exec, scratch, g)) return;
  }
  portable_gram(exec, scratch, g);
}

template <class Exec, class T>
void Tall<Exec, T>::combine(const Exec& exec, const Scratch& scratch, const Combination<T>& c) {
  if (c.W.size() == 0) return;
  if (c.V.cols == 0 || (c.alpha.parts == nullptr && is_zero(c.alpha.value))) {
    return axpby(exec, {{}, {}, {c.beta}, c.W.as_const()}, c.W);
  }
  if constexpr (is_compiled_scalar<T>) {
    if (!force_portable && tuned_combine(exec, scratch, c)) return;
  }
  portable_combine(exec, scratch, c);
}

template <class Exec, class T>
void Tall<Exec, T>::axpby(const Exec& exec, const AxpbyValue<T>& value, const Strided<T>& W) {
  assign("Lamina::axpby", exec, W, value);
}

template <class Exec, class T>
void Tall<Exec, T>::squares(const Exec& exec, const Scratch& scratch, const Strided<const T>& V,
                            const Strided<const T>& image, Squares<Real<T>>* of_columns) {
  sum_rows("Lamina::norm::squares", exec, scratch, V.rows, V.cols, SquareTerms<T>{{{}, V, image}, of_columns});
}

#define LAMINA_DECLARE(T) extern template struct Tall<DefaultExec, T>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
