// What a matrix remembers of the one that it was made from, so that update_values can refuse any other.
#pragma once

#include "core/impl/Lamina_Hash.hpp"
#include "core/impl/Lamina_Parallel.hpp"
#include "formats/impl/Lamina_MatrixTraits.hpp"

namespace Lamina::Impl {

// Stands for the positions of an array of values, in their order.
struct PatternKey {
  Shape shape;
  std::uint64_t fingerprint = 0;  // a hash of the kind of matrix, its shape and its indices
};

struct Origin {
  enum class Step { none, copy, transpose, to_csr };

  PatternKey source;  // of the values that update_values takes in a View

  // The identity of the matrix that this one was copied from, or that gave it by a step that has no array of values.
  std::uint64_t parent = 0;
  Step step = Step::none;

  std::uint64_t identity = 0;  // a serial number, which the copies of a handle share

  Origin after(Step next) const { return {source, identity, next}; }
};

std::uint64_t new_identity();

// Hashing costs more than reading, so each hash takes a sum of four indices with random weights.
struct HashIndices {
  static constexpr int group_size = 4;

  IndexList lists[2];

  KOKKOS_FUNCTION Index groups_in(int list) const { return divide_up(lists[list].count, group_size); }

  KOKKOS_FUNCTION static bool is_plain(const IndexList& list) {
    return !list.data.wide && !list.data.is_unsigned && list.stride == 1;
  }

  template <class Integer>
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t weighted_sum(const Integer* group) {
    constexpr std::uint64_t weights[group_size] = {hash_of(0, 0) | 1, hash_of(0, 1) | 1, hash_of(0, 2) | 1,
                                                   hash_of(0, 3) | 1};
    return weights[0] * Index{group[0]} + weights[1] * Index{group[1]} + weights[2] * Index{group[2]} +
           weights[3] * Index{group[3]};
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t weighted_sum(const IndexList& list, Index first) {
    if (first + group_size <= list.count && is_plain(list)) return weighted_sum(list.data.narrow() + first);
    Index group[group_size];
    for (int k = 0; k < group_size; ++k) group[k] = first + k < list.count ? list[first + k] : 0;
    return weighted_sum(group);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index group, std::uint64_t& sum) const {
    const Index in_second = group - groups_in(0);
    sum += hash_of(
        in_second < 0 ? weighted_sum(lists[0], group * group_size) : weighted_sum(lists[1], in_second * group_size),
        group);
  }
};

// The same sum for a CPU, whose threads each take a stretch of groups. Most lie in one list, so the tests leave the
// loop.
struct HashStretches {
  static constexpr Index stretch = 1024;

  HashIndices hash;

  KOKKOS_FUNCTION Index groups() const { return hash.groups_in(0) + hash.groups_in(1); }

  KOKKOS_FUNCTION void operator()(Index number, std::uint64_t& total) const {
    const Index first = number * stretch, last = smaller(first + stretch, groups()), before = hash.groups_in(0);
    const IndexList& second = hash.lists[1];
    std::uint64_t sum = 0;
    if (first >= before && last < groups() && HashIndices::is_plain(second)) {
      const std::int32_t* const indices = second.data.narrow();
      for (Index group = first; group < last; ++group)
        sum += hash_of(HashIndices::weighted_sum(indices + (group - before) * HashIndices::group_size), group);
    } else {
      for (Index group = first; group < last; ++group) hash(group, sum);
    }
    total += sum;
  }
};

// Waits, unless the instance's kernels have ended when they return. `kind` is 0 for triplets. Otherwise it is the size
// of the blocks that compressed rows index, negated if the values are stored in whole rows across the blocks.
template <class Exec>
PatternKey key_of_indices(const Exec& exec, Index kind, const Shape& shape, const IndexList& first,
                          const IndexList& second) {
  const HashIndices body{{first, second}};
  std::uint64_t hash = 0;
  const Kokkos::View<std::uint64_t, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>> result(&hash);
  launch_as("Lamina::fingerprint", [&] {
    const HashStretches stretches{body};
    const Index groups = stretches.groups();
    if constexpr (on_host<Exec>) {
      Kokkos::parallel_reduce("Lamina::fingerprint", index_range(exec, divide_up(groups, stretches.stretch)), stretches,
                              result);
    } else {
      Kokkos::parallel_reduce("Lamina::fingerprint", index_range(exec, groups), body, result);
    }
  });
  if (!has_host_threads<Exec>) fence(exec);
  for (const Index number : {kind, shape.rows, shape.cols, shape.nnz}) hash = hash_of(hash, number);
  return {shape, hash};
}

extern template PatternKey key_of_indices(const DefaultExec&, Index, const Shape&, const IndexList&, const IndexList&);

// A matrix with no rows may have no row map.
inline IndexList row_map_list(const CsrLayout& csr) { return {csr.row_map, csr.rows == 0 ? 0 : csr.rows + 1}; }

// Returns the key of compressed rows, whose entries may be square blocks.
template <class Exec>
PatternKey key_of_rows(const Exec& exec, const CsrLayout& csr, Index block_size = 1, bool whole_rows = false) {
  return key_of_indices(exec, whole_rows ? -block_size : block_size, in_points(csr, block_size), row_map_list(csr),
                        {csr.columns, csr.nnz});
}

// Returns the key of a matrix. Lamina's own keep theirs. One of Kokkos Kernels is hashed each time, which synchronises,
// because its indices may have been sorted in place, or be new ones at an old address.
template <class Exec, class Matrix>
PatternKey key_of([[maybe_unused]] const Exec& exec, const Matrix& A) {
  if constexpr (has_crs_arrays<Matrix>) {
    return key_of_rows(instance_for<typename Matrix::device_type>(exec), graph_of(A), block_size_of(A),
                       stores_whole_rows<Matrix>);
  } else {
    return A.impl_key();
  }
}

}  // namespace Lamina::Impl
