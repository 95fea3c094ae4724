#include "kernels/spmv/impl/simd/Lamina_SimdProduct.hpp"

#include "core/impl/Lamina_TestSwitches.hpp"

#if defined(LAMINA_HAS_AVX) || defined(LAMINA_HAS_NEON)
#include "kernels/spmv/impl/simd/Lamina_SimdCsr.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdDia.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdPacked.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdSell.hpp"
#endif

namespace Lamina::Impl::Simd {

#if defined(LAMINA_HAS_AVX) || defined(LAMINA_HAS_NEON)

template <int Bytes, class Layout, class Values, class V>
LAMINA_INLINE void multiply_share(const Operands<Layout, Values, V>& A, Share share, Output<V>& output) {
  for (const Span& span : spans_of(A.layout, share)) multiply_span<Bytes>(A, span, output);
}

template <int Count, class Layout, class Values, class V>
void multiply_share(const Operands<Layout, Values, V>& A, Share share, RowMajorSums<Count, V>& sums) {
  for (const Span& span : spans_of(A.layout, share)) multiply_span(A, span, sums);
}

namespace {

template <int Count, class Layout, class Values, class V>
void multiply_row_major(const Operands<Layout, Values, V>& A, const Product<V>& product, Share share) {
  RowMajorSums<Count, V> sums(product);
  multiply_share(A, share, sums);
}

struct MultiplyShare {
  template <int Bytes, class Layout, class Values, class V>
  static LAMINA_INLINE void run(const Operands<Layout, Values, V>& A, Output<V>* output, Share share) {
    multiply_share<Bytes>(A, share, *output);
  }
};

template <class V, class Epilogue>
void finish_split_rows(const HostThreads& threads, const Splits& splits, const Product<V, Epilogue>& product) {
  const Index count =
      smaller(splits.count, share_count(threads.count(), splits.count, splits.parts, product.vectors()));
  threads.run("Lamina::spmv::simd::split_rows", count, [&](Index share) {
    for (Index number = splits.count * share / count; number < splits.count * (share + 1) / count; ++number) {
      const SplitRow& split = splits.rows[number];
      for (Index vector = 0; vector < product.vectors(); ++vector) {
        const V* parts = product.parts + vector * product.part_count + split.first_part;
        V sum{};
        for (Index part = 0; part < split.parts; ++part) sum += parts[part];
        product.finish_split_row(number, split.row, vector, sum);
      }
    }
  });
}

Prefetch prefetch_for(Index value_bytes, Index threads) {
  if (test_switches.prefetch != Prefetch::none) return test_switches.prefetch;
  if (stays_in_cache(value_bytes, threads)) return Prefetch::none;
#ifdef LAMINA_HAS_AVX
  if (__builtin_cpu_is("amd") && !stays_in_cache(value_bytes / Ahead::caches_to_bypass, threads))
    return Prefetch::past_caches;
#endif
  return Prefetch::into_caches;
}

template <class V>
bool is_large(const Strided<const V>& x) {
  return test_switches.prefetch != Prefetch::none || x.rows * x.cols * Index{sizeof(V)} >= Ahead::least_x_bytes;
}

template <class Layout>
bool has_narrow_indices(const Layout& layout) {
  if constexpr (std::is_same_v<Layout, CsrLayout>) return !layout.columns.wide;
  return layout.fits_int32();
}

}  // namespace

const char* product_kernel() {
  if (instruction_set() == InstructionSet::baseline) return nullptr;
  if (instruction_set() == InstructionSet::neon) return "neon";
  return instruction_set() == InstructionSet::avx2 ? "avx2" : "avx512";
}

template <class Layout, class Values, class V, class Epilogue>
bool multiply(const HostThreads& threads, const Scratch& scratch, const StoredMatrix<Layout, Values>& matrix,
              const Product<V, Epilogue>& given) {
  const Layout& layout = matrix.layout;
  if (product_kernel() == nullptr || layout.nnz == 0 || !has_narrow_indices(layout)) return false;
  if constexpr (Values::is_table) {
    if (matrix.values.row_codes == nullptr) return false;
  }
  const bool side_by_side = given.x.col_stride == 1 && given.vectors() >= least_side_by_side;
  if (!(given.x.has_contiguous_columns() || side_by_side) || !given.needs_sums()) return false;
  const Index count =
      share_count(threads.count(), layout.rows, layout.slots(), given.vectors() * (is_complex<V> ? 2 : 1));
  Scratch frame = scratch.nested();
  Splits splits = layout.lane_splits();
  if (std::is_same_v<Layout, CsrLayout> && count > 1) splits = {frame.get<SplitRow>(count), count, 2 * count};
  Operands<Layout, Values, V> A{layout,
                                matrix.values,
                                given.x,
                                prefetch_for(matrix.value_count() * sizeof(typename Values::Value), count),
                                is_large(given.x),
                                splits.rows};
  A.layout.coalesce = false;
  Product<V, Epilogue> product = given;
  product.reserve(frame, count, splits);
  threads.run("Lamina::spmv::simd", count, [A, product, count](Index number) {
    const Share share{number, count};
    if constexpr (is_axpby<Epilogue>) {
      if (!A.x.has_contiguous_columns()) {
        return A.x.cols >= 2 * least_side_by_side ? multiply_row_major<2 * least_side_by_side>(A, product, share)
                                                  : multiply_row_major<least_side_by_side>(A, product, share);
      }
    }
    EpilogueOutput<V, Epilogue> output(product);
    Output<V>* const erased = &output;
    run_with<MultiplyShare>(instruction_set(), A, erased, share);
    if (product.total != nullptr) product.subtotals[number] = output.subtotal();
  });
  finish_split_rows(threads, splits, product);
  if (product.total == nullptr) return true;
  *product.total = {};
  for (Index i = 0; i < count + splits.count; ++i) *product.total += product.subtotals[i];
  return true;
}

#else

const char* product_kernel() { return nullptr; }

template <class Layout, class Values, class V, class Epilogue>
bool multiply(const HostThreads&, const Scratch&, const StoredMatrix<Layout, Values>&, const Product<V, Epilogue>&) {
  return false;
}

#endif

#define LAMINA_COMPILE_ONE(Epilogue, Layout, Values, V)                                           \
  template bool multiply(const HostThreads&, const Scratch&, const StoredMatrix<Layout, Values>&, \
                         const Product<V, Epilogue<V>>&);
#define LAMINA_COMPILE(...) LAMINA_COMPILE_ONE(Axpby, __VA_ARGS__)
#define LAMINA_COMPILE_FUSED(...) LAMINA_FOR_FUSED_EPILOGUES(LAMINA_COMPILE_ONE, __VA_ARGS__)
LAMINA_FOR_SIMD_PRODUCTS(LAMINA_COMPILE)
LAMINA_FOR_FUSED_SIMD_PRODUCTS(LAMINA_COMPILE_FUSED)

}  // namespace Lamina::Impl::Simd
