// The functors of the dense utilities. Those named ...Value compute one element of the result, for `assign`.
#pragma once

#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/Lamina_RowSums.hpp"
#include "formats/impl/Lamina_ValueKernels.hpp"

namespace Lamina::Impl {

template <class T>
struct IdentityValue {
  KOKKOS_FUNCTION T operator()(Index i, Index j) const { return convert<T>(i == j ? 1 : 0); }
};

template <class To, class From>
struct RealPartValue {
  Strided<const From> A;

  KOKKOS_FUNCTION To operator()(Index i, Index j) const { return convert<To>(real_part(A(i, j))); }
};

template <class T>
struct LogValue {
  Strided<const T> A;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const { return convert<T>(logarithm(real_part(A(i, j)))); }
};

template <class T, class Integer>
struct GatheredValue {
  Strided<const T> source;
  Strided<const Integer> index;
  Index offset;
  T not_a_number;

  // Wraps around, so that one comparison finds any index outside the source.
  KOKKOS_FUNCTION std::uint64_t row_of(Integer given) const {
    return static_cast<std::uint64_t>(given) - static_cast<std::uint64_t>(offset);
  }
  KOKKOS_FUNCTION bool has(std::uint64_t row) const { return row < static_cast<std::uint64_t>(source.rows); }

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    const std::uint64_t row = row_of(index(i));
    return has(row) ? source(static_cast<Index>(row), j) : not_a_number;
  }
};

// Finds the first index that is out of range. The result is its distance from the end of the list, or zero if none is.
template <class T, class Integer>
struct FirstBadIndex : TermsOf<Index, 1, true> {
  GatheredValue<T, Integer> gather;
  Index* result;

  struct Item {
    Integer index;
    Index distance;
  };

  KOKKOS_FUNCTION Item load(Index /*group*/, Index i) const { return {gather.index(i), gather.index.rows - i}; }
  KOKKOS_FUNCTION void add(const Item& item, Index* largest) const {
    if (!gather.has(gather.row_of(item.index))) *largest = larger(*largest, item.distance);
  }
  KOKKOS_FUNCTION void store(Index /*group*/, const Index* largest) const { *result = *largest; }
};

// Adds the entries of a window of a CSR matrix to a block. Only the device knows how many entries those rows have,
// so a fixed number of items shares them.
template <class T>
struct AddWindow {
  CsrLayout csr;
  const T* values;
  Index first_row;
  Index first_col;
  Strided<T> block;
  Index items;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index first = csr.row_map[first_row];
    const Index last = csr.row_map[first_row + block.rows];
    const Index share = divide_up(last - first, items);
    const Index end = csr.coalesce ? last : smaller(last, first + (item + 1) * share);
    for (Index entry = first + item * (csr.coalesce ? 1 : share); entry < end; entry += csr.coalesce ? items : 1) {
      const Index column = csr.columns[entry] - first_col;
      if (column < 0 || column >= block.cols) continue;
      const Index row = first_where(0, block.rows, [&](Index r) { return csr.row_map[first_row + r + 1] > entry; });
      add_atomically(block(row, column), values[entry]);
    }
  }
};

template <class Exec, class T>
void add_window(const Exec& exec, const StoredMatrix<CsrLayout, ValueArray<T>>& A, Index first_row, Index first_col,
                const Strided<T>& block) {
  const Index most = gpu_schedule<Exec>() ? GpuTuning::ExtractBlock::work_items : CpuTuning::ExtractBlock::work_items;
  const Index items = block.size() == 0 ? 0 : smaller<Index>(A.layout.nnz, most);
  for_each_index("Lamina::extract_block", exec, items,
                 AddWindow<T>{scheduled<Exec>(A.layout), A.values.data, first_row, first_col, block, items});
}

}  // namespace Lamina::Impl
