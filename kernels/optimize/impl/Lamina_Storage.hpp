// Stores the values of a Matrix in the way that its options ask for.
#pragma once

#include "core/impl/Lamina_GpuTuning.hpp"
#include "formats/tables/impl/Lamina_RepeatedRows.hpp"
#include "formats/tables/impl/Lamina_RepeatedValues.hpp"
#include "kernels/optimize/impl/Lamina_AnyFormat.hpp"
#include "kernels/spmv/impl/simd/Lamina_SimdProduct.hpp"

namespace Lamina::Impl {

template <class Scalar>
using AnyMatrix = OwnedMatrix<AnyFormat<Scalar>>;

template <class Exec>
bool takes_simd_kernel(bool portable) {
  return !gpu_schedule<Exec>() && !portable && Simd::product_kernel() != nullptr;
}

// In an array: of half of them, or in float, as far as the list of formats has that for this layout.
template <template <class> class Values = ValueArray, class Exec, class Layout, class Scalar>
AnyMatrix<Scalar> store_in_array(const Exec& exec, BuiltLayout<Layout> built, const Source<Scalar>& source,
                                 const Options& options, const std::string& reason) {
  if constexpr (!Values<Scalar>::is_half && FormatTraits<Layout, HalfValues<Scalar>>::is_listed) {
    if (options.symmetry != Symmetry::general)
      return store_in_array<HalfValues>(exec, std::move(built), source, options, reason);
  }
  const bool portable = options.portable || (std::is_same_v<Layout, SellLayout> && options.sell.portable);
  const auto store_as = [&](auto values) {
    auto owned = add_values<decltype(values)>(exec, std::move(built), source, portable, options.symmetry);
    owned.stored.may_be_rebuilt = options.compress_values;
    return AnyMatrix<Scalar>{{owned.stored, reason}, owned.arrays, owned.origin};
  };
  if constexpr (FormatTraits<Layout, Values<Scalar>>::has_float_storage) {
    if (options.float_storage) return store_as(Values<Single<Scalar>>());
  }
  return store_as(Values<Scalar>());
}

template <class Stored>
Arena without_values(Arena arrays, Stored A) {
  A.values.with_pointers([&](const auto*... each) { (arrays.release(each), ...); });
  return arrays;
}

// The value in any slot of an array, with half storage mirrored and floats widened.
template <class Scalar, class Layout, class Values>
struct ValueInSlot {
  Layout layout;
  Values values;

  KOKKOS_FUNCTION Scalar operator()(Index slot) const {
    if constexpr (Values::is_half) {
      const Index d = slot / layout.stride;
      const Index row = slot - d * layout.stride;
      return row < layout.rows ? convert<Scalar>(layout.value(values, row, row + layout.offsets[d], d)) : Scalar{};
    } else {
      return convert<Scalar>(values.load(slot));
    }
  }
};

// The number of the main diagonal, or -1. Waits.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Index find_main_diagonal(const Exec& exec, const DiaLayout& layout) {
  const auto found = min_over(
      "Lamina::table::main_diagonal", exec, layout.diagonals,
      KOKKOS_LAMBDA(Index d) { return layout.offsets[d] == 0 ? d : nowhere; });
  return found == nowhere ? -1 : found;
}

// Returns the first kind of table that pays, with its arrays, or nothing. Decoding takes time, so a table must halve
// the bytes. A CPU's SIMD kernels gain only from runs of equal rows.
template <class Scalar, class Exec, class Layout, class Values>
std::optional<ValueTable<Scalar>> find_table(const Exec& exec, Arena& arrays, const StoredMatrix<Layout, Values>& A) {
  const Index most_bytes = A.value_count() * Index{sizeof(typename Values::Value)} / 2;
  const bool has_simd = takes_simd_kernel<Exec>(A.portable);
  if constexpr (std::is_same_v<Layout, DiaLayout>) {
    const auto of_rows = [&](Index varying_diagonal) {
      return table_of_rows<Scalar>(exec, arrays, A.layout, A.values, varying_diagonal, most_bytes,
                                   has_simd ? 0 : GpuTuning::DiaProduct::most_mixed_rows);
    };
    if (const auto table = of_rows(-1)) return table;
    const Index main = find_main_diagonal(exec, A.layout);
    if (const auto table = main < 0 ? std::nullopt : of_rows(main)) return table;
  }
  if (has_simd) return {};
  return table_of_values<Scalar>(exec, arrays, A.layout.slots(),
                                 ValueInSlot<Scalar, Layout, Values>{A.layout, A.values}, most_bytes);
}

// Moves the values from their array into a table, if that pays.
template <class Exec, class Scalar>
AnyMatrix<Scalar> compressed(const Exec& exec, const AnyMatrix<Scalar>& matrix) {
  return visit_stored(matrix.stored, [&](const auto& A) {
    using Layout = decltype(A.layout);
    using Table = ValueTable<Scalar>;
    if constexpr (FormatTraits<Layout, Table>::is_listed && !decltype(A.values)::is_table &&
                  is_compiled_scalar<Scalar>) {
      Arena arrays = without_values(matrix.arrays, A);
      if (const auto table = A.layout.nnz == 0 ? std::nullopt : find_table<Scalar>(exec, arrays, A)) {
        const StoredMatrix<Layout, Table> coded{A.layout, *table, A.map, A.portable, true};
        return AnyMatrix<Scalar>{{coded, matrix.stored.reason}, arrays, matrix.origin};
      }
    }
    return matrix;
  });
}

// Only half storage checks that new values are still symmetric. Otherwise a transpose must not rely on the claim.
template <class Scalar>
Options options_in_force(const AnyFormat<Scalar>& stored, Options options) {
  if (!visit_stored(stored, [](const auto& A) { return decltype(A.values)::is_half; }))
    options.symmetry = Symmetry::general;
  return options;
}

// update_values under Options::compress_values. The layout stays, and the values start again from an array.
template <class Exec, class Scalar>
void store_compressed(const Exec& exec, SharedMatrix<AnyFormat<Scalar>, Options>& shared,
                      const Strided<const Scalar>& values) {
  const AnyMatrix<Scalar>& old = shared.owned;
  const auto in_array = visit_stored(old.stored, [&](const auto& A) {
    using Values = decltype(A.values);
    bool fits = !Values::is_table;
    if constexpr (Values::is_half) fits = find_asymmetry(exec, A.layout, A.map, values, A.values.symmetry) == nowhere;
    if (fits) ValueKernels<Exec, std::decay_t<decltype(A)>, Scalar>::store(exec, A, values);
    if constexpr (Values::is_table || Values::is_half) {
      if (!fits) {
        Source<Scalar> source{{}, values};
        source.pattern.map = A.map;
        Options general = shared.options;
        general.symmetry = Symmetry::general;
        const BuiltLayout<decltype(A.layout)> built{A.layout, without_values(old.arrays, A)};
        auto rebuilt = store_in_array(exec, built, source, general, old.stored.reason);
        rebuilt.origin = old.origin;
        return rebuilt;
      }
    }
    return old;
  });
  shared.owned = compressed(exec, in_array);
  shared.options = options_in_force(shared.owned.stored, shared.options);
}

#define LAMINA_COMPRESSED(Scalar) template AnyMatrix<Scalar> compressed(const DefaultExec&, const AnyMatrix<Scalar>&);
#define LAMINA_STORE_COMPRESSED(Scalar)                                                         \
  template void store_compressed(const DefaultExec&, SharedMatrix<AnyFormat<Scalar>, Options>&, \
                                 const Strided<const Scalar>&);
LAMINA_FOR_SCALAR_TYPES(extern LAMINA_COMPRESSED)
LAMINA_FOR_SCALAR_TYPES(extern LAMINA_STORE_COMPRESSED)

}  // namespace Lamina::Impl
