// The AVX2, AVX-512 and NEON products, which are compiled into the library. Nothing in this folder includes Kokkos.
#pragma once

#include "core/impl/Lamina_HostThreads.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl::Simd {

// "avx2", "avx512" or "neon"; null where the processor has none of them.
const char* product_kernel();

// Returns false, with nothing done, for operands or a processor that only the portable kernel takes.
template <class Layout, class Values, class V, class Epilogue>
bool multiply(const HostThreads& threads, const Scratch& scratch, const StoredMatrix<Layout, Values>& matrix,
              const Product<V, Epilogue>& product);

}  // namespace Lamina::Impl::Simd
