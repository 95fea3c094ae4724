// The matrix that a solver iterates with. A solver owns its vectors, so it can renumber a CSR matrix out of sight, and
// it stores that in whatever lossless way is fastest. Any other matrix or operator is used as it is.
#pragma once

#include "kernels/algebra/impl/Lamina_Clustering.hpp"
#include "kernels/optimize/impl/Lamina_Choice.hpp"
#include "solvers/impl/Lamina_GivenMatrix.hpp"

namespace Lamina::Impl {

// Both are null for the user's numbering.
struct Numbering {
  Indices old_of_new;
  Indices new_of_old;
};

// Whether most rows in a sample have a column that is far from the diagonal, under a numbering. Waits.
template <class Exec>
LAMINA_HOLDS_LAMBDAS bool most_rows_reach_far(const Exec& exec, const CsrLayout& csr, Indices new_of_old) {
  constexpr Index samples = 1024;
  const Index far = csr.rows / 16;
  const auto count = sum_over(
      "Lamina::renumber::reach", exec, samples, KOKKOS_LAMBDA(Index sample) {
        const auto row = static_cast<Index>(hash_of(0, sample) % csr.rows);
        const Index begin = csr.row_map[row];
        for (Index entry = begin; entry < begin + smaller<Index>(csr.length(row), 64); ++entry) {
          const Index column = csr.columns[entry];
          const Index distance = new_of_old ? new_of_old[column] - new_of_old[row] : column - row;
          if (larger(distance, -distance) > far) return Index{1};
        }
        return Index{0};
      });
  return 2 * count > samples;
}

// Puts `pattern` into locality_order, with a map from the values of the original, if that brings its columns close.
template <class Exec>
LAMINA_HOLDS_LAMBDAS Numbering renumber(const Exec& exec, Arena& arrays, Pattern& pattern) {
  const CsrLayout csr = pattern.csr;
  const ValueMap map = pattern.map;
  if (map.starts || csr.nnz > max_int32 || !csr.fits_int32() || !most_rows_reach_far(exec, csr, {})) return {};
  Arena own = arrays.sibling();
  const Numbering numbering{own.allocate_indices("Lamina::renumber::order", csr.rows, csr.rows),
                            own.allocate_indices("Lamina::renumber::places", csr.rows, csr.rows)};
  order_by_clusters(exec, csr, numbering.old_of_new);
  for_each_index(
      "Lamina::renumber::places", exec, csr.rows,
      KOKKOS_LAMBDA(Index i) { numbering.new_of_old.set(numbering.old_of_new[i], i); });
  if (most_rows_reach_far(exec, csr, numbering.new_of_old)) return {};

  Pattern result{csr, pattern.longest_row, ValueMap::identity(map.sources), arrays.sibling(), arrays.sibling()};
  const IndexList order{numbering.old_of_new, csr.rows};
  const Indices sources =
      select_entries<std::int32_t>(exec, result.map_arrays, csr, order, order, new_csr_in(result.arrays, result.csr));
  for_each_index(
      "Lamina::renumber::sources", exec, map.moves_values() ? csr.nnz : 0,
      KOKKOS_LAMBDA(Index entry) { sources.set(entry, map.source(sources[entry])); });
  fence(exec);
  result.csr = scheduled<Exec>(result.csr);
  result.map.order = sources;
  pattern = result;
  arrays.share(own);
  return numbering;
}

template <class Exec, class T>
class WorkingMatrix {
 public:
  // Synchronises.
  WorkingMatrix(const Exec& exec, const GivenMatrix<Exec, T>& given, bool is_hermitian, bool may_renumber);

  // For a matrix with the same pattern. Synchronises.
  void update_values(const Exec& exec, const GivenMatrix<Exec, T>& given);

  const AnyOperator<T>& op() const { return op_; }
  const Numbering& numbering() const { return numbering_; }

  std::size_t bytes() const { return arrays_.bytes() + (copy_ == nullptr ? 0 : copy_->owned.arrays.bytes()); }
  std::string describe() const;

 private:
  // With more slots than this for each entry, a matrix is no stencil.
  static constexpr double most_stencil_fill = 1.5;

  AnyOperator<T> op_;
  Arena arrays_;
  Numbering numbering_;
  std::shared_ptr<SharedMatrix<AnyFormat<T>, Options>> copy_;
};

template <class Exec, class T>
WorkingMatrix<Exec, T>::WorkingMatrix(const Exec& exec, const GivenMatrix<Exec, T>& given, bool is_hermitian,
                                      bool may_renumber)
    : op_(given.op), arrays_(arena_in<typename Exec::memory_space>(exec)) {
  if (!given.csr) return;
  Source<T> source{canonical_pattern("Solver", exec, arrays_, given.csr->csr), given.csr->all_values()};
  Pattern& pattern = source.pattern;
  const bool is_stencil = dia_fill(pattern.csr, pattern.longest_row) <= most_stencil_fill &&
                          dia_fill(pattern.csr, find_diagonals(exec, pattern).count) <= most_stencil_fill;
  const Index least_bytes =
      on_host<Exec> ? CpuTuning::Solver::least_renumbered_bytes : GpuTuning::Solver::least_renumbered_bytes;
  if (may_renumber && !is_stencil && given.rows() * Index{sizeof(T)} >= least_bytes)
    numbering_ = renumber(exec, arrays_, pattern);

  Options options;
  options.compress_values = true;
  // Only a stencil gains from half storage, which needs the symmetry to be exact.
  if (is_hermitian && is_stencil &&
      find_asymmetry(exec, pattern.csr, pattern.map, source.values, Symmetry::hermitian) == nowhere)
    options.symmetry = Symmetry::hermitian;
  const auto owned = choose_checked_format(exec, source, options);
  copy_ = std::make_shared<SharedMatrix<AnyFormat<T>, Options>>(
      SharedMatrix<AnyFormat<T>, Options>{owned, options_in_force(owned.stored, options)});
  op_ = make_operator<Exec, T>(
      {pattern.csr}, [copy = copy_](const Exec& instance, const auto& product, const Scratch& scratch) {
        visit_stored(copy->owned.stored, [&](const auto& A) { multiply(instance, Op::none, A, product, scratch); });
      });
}

template <class Exec, class T>
void WorkingMatrix<Exec, T>::update_values(const Exec& exec, const GivenMatrix<Exec, T>& given) {
  if (copy_ == nullptr) {
    op_ = given.op;
  } else {
    store_compressed(exec, *copy_, given.csr->all_values());
  }
}

template <class Exec, class T>
std::string WorkingMatrix<Exec, T>::describe() const {
  if (copy_ == nullptr) return "as it was given";
  return visit_stored(copy_->owned.stored, [&](const auto& A) {
    using Values = decltype(A.values);
    return text("a copy in the format ", name_of(FormatTraits<decltype(A.layout), Values>::format),
                numbering_.old_of_new ? ", renumbered" : "", Values::is_half ? ", in half storage" : "",
                Values::is_table ? ", with a table of repeated values" : "");
  });
}

LAMINA_INSTANTIATE(extern template class WorkingMatrix);

}  // namespace Lamina::Impl
