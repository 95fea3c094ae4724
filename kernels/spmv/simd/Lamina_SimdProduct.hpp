// The AVX2 and AVX-512 products, which are compiled into the library. Nothing in this folder includes Kokkos.
#pragma once

#include "Lamina_CompiledTypes.hpp"
#include "Lamina_HostThreads.hpp"
#include "Lamina_Product.hpp"

namespace Lamina::Impl::Simd {

// How a product asks for the matrix before it needs it.
enum class Prefetch { none, into_caches, past_caches };

// Set by tests, so that small matrices take the paths of large ones.
inline Prefetch force_prefetch = Prefetch::none;

// "avx2" or "avx512"; null where the processor has neither.
const char* product_kernel();

// Returns false, with nothing done, for operands or a processor that only the portable kernel takes.
template <class Layout, class Value, class V>
bool multiply(const HostThreads& threads, const Scratch& scratch, const Layout& layout, const Value* values,
              const Product<V>& product);

}  // namespace Lamina::Impl::Simd
