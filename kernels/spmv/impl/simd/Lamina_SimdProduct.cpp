#include "kernels/spmv/impl/simd/Lamina_SimdProduct.hpp"

#include "core/impl/Lamina_TestSwitches.hpp"

#ifdef LAMINA_HAS_AVX
#include "kernels/spmv/impl/simd/Lamina_SimdDia.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdPacked.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdRowMajor.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdSlices.hpp"
#endif

namespace Lamina::Impl::Simd {

#ifdef LAMINA_HAS_AVX

namespace {

struct MultiplyShare {
  template <int Bytes, class Layout, class Value, class V>
  static LAMINA_INLINE void run(const Operands<Layout, Value, V>& A, const Product<V>& product, Share share) {
    Output<V> output(product);
    for (const Span& span : spans_of(A.layout, share)) multiply_span<Bytes>(A, span, output);
    if (product.dot != nullptr) product.dot_terms[share.number] = output.dot();
  }
};

template <class V>
void finish_split_rows(const HostThreads& threads, const Splits& splits, const Product<V>& product) {
  const Index count =
      smaller(splits.count, share_count(threads.count(), splits.count, splits.parts, product.vectors()));
  threads.run("Lamina::spmv::simd::split_rows", count, [&](Index share) {
    for (Index number = splits.count * share / count; number < splits.count * (share + 1) / count; ++number) {
      const SplitRow& split = splits.rows[number];
      for (Index vector = 0; vector < product.vectors(); ++vector) {
        const V* parts = product.parts + vector * product.part_count + split.first_part;
        V sum{};
        for (Index part = 0; part < split.parts; ++part) sum += parts[part];
        const V term = product.finish(split.row, vector, sum);
        if (product.dot != nullptr) product.dot_terms[product.blocks + number] = term;
      }
    }
  });
}

// Values that no cache could keep until the next product should not push x out. That has been timed only on AMD, and
// the hint means something else on each maker's processors.
Prefetch prefetch_for(Index value_bytes, Index threads) {
  if (test_switches.prefetch != Prefetch::none) return test_switches.prefetch;
  if (stays_in_cache(value_bytes, threads)) return Prefetch::none;
  return __builtin_cpu_is("amd") && !stays_in_cache(value_bytes / 16, threads) ? Prefetch::past_caches
                                                                               : Prefetch::into_caches;
}

template <class Layout>
bool has_narrow_indices(const Layout& layout) {
  if constexpr (std::is_same_v<Layout, CsrLayout>) return !layout.columns.wide;
  return layout.fits_int32();
}

}  // namespace

const char* product_kernel() {
  if (instruction_set() == InstructionSet::baseline) return nullptr;
  return instruction_set() == InstructionSet::avx2 ? "avx2" : "avx512";
}

template <class Layout, class Value, class V>
bool multiply(const HostThreads& threads, const Scratch& scratch, const Layout& layout, const Value* values,
              const Product<V>& given) {
  if (product_kernel() == nullptr || layout.nnz == 0 || !has_narrow_indices(layout)) return false;
  const bool side_by_side = given.x.col_stride == 1 && given.vectors() >= least_side_by_side;
  if (!(given.x.has_contiguous_columns() || side_by_side) || !given.multiplies()) return false;
  const Index count =
      share_count(threads.count(), layout.rows, layout.slots(), given.vectors() * (is_complex<V> ? 2 : 1));
  Operands<Layout, Value, V> A{layout, values, given.x, prefetch_for(layout.slots() * sizeof(Value), count)};
  A.layout.coalesce = false;
  const Splits splits = layout.lane_splits();
  Product<V> product = given;
  Scratch frame = scratch.nested();
  product.reserve(frame, count, splits);
  threads.run("Lamina::spmv::simd", count, [A, product, count](Index number) {
    const Share share{number, count};
    // Eight vectors leave wider registers little to gain.
    if (!A.x.has_contiguous_columns()) return run_with_avx2<MultiplyRowMajorShare>(A, product, share);
    instruction_set() == InstructionSet::avx2 ? run_with_avx2<MultiplyShare>(A, product, share)
                                              : run_with_avx512<MultiplyShare>(A, product, share);
  });
  finish_split_rows(threads, splits, product);
  if (product.dot == nullptr) return true;
  V dot{};
  for (Index term = 0; term < count + splits.count; ++term) dot += product.dot_terms[term];
  *product.dot = dot;
  return true;
}

#else

const char* product_kernel() { return nullptr; }

template <class Layout, class Value, class V>
bool multiply(const HostThreads&, const Scratch&, const Layout&, const Value*, const Product<V>&) {
  return false;
}

#endif

#define LAMINA_INSTANTIATE(Layout, Value, V) \
  template bool multiply(const HostThreads&, const Scratch&, const Layout&, const Value*, const Product<V>&);
LAMINA_FOR_LANE_PRODUCTS(LAMINA_INSTANTIATE)

}  // namespace Lamina::Impl::Simd
