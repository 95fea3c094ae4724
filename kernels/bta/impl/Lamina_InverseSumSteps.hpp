// The kernels of trace_product and predictor_variances.
#pragma once

#include "kernels/algebra/impl/Lamina_AlgebraArguments.hpp"
#include "kernels/bta/impl/Lamina_BtaSteps.hpp"

namespace Lamina::Impl {

template <class Exec, class Scalar, class Csr>
Sparse<const KernelScalar<Scalar>> beside_blocks(const Csr& A) {
  static_assert(std::is_same_v<ScalarOf<Csr>, Scalar>, "Lamina: the sparse matrix must have the Scalar type of S.");
  require_reach<Exec, MemoryOf<Csr>>();
  return sparse_of(A).as_const();
}

template <class Exec, class T>
struct InverseSumSteps {
  static T trace(const Exec& exec, const BtaStorage<T>& S, const Sparse<const T>& dQ);
  static void variances(const Exec& exec, const BtaStorage<T>& S, const Sparse<const T>& A,
                        const Strided<Real<T>>& real_parts, const Strided<Real<T>>& imaginary_parts);
};

template <class T>
struct TraceTerms : TermsOf<LogSum<T>, 2> {
  BtaBlocks<T> S;
  Sparse<const T> dQ;
  RowFinder row_of;
  T* result;

  KOKKOS_FUNCTION T load(Index /*group*/, Index entry) const {
    return dQ.values[entry] * S.element(dQ.csr.columns[entry], row_of(entry));
  }
  KOKKOS_FUNCTION void add(const T& term, LogSum<T>* sums) const {
    sums[0] += real_part(term);
    sums[1] += imag_part(term);
  }
  KOKKOS_FUNCTION void store(Index /*group*/, const LogSum<T>* sums) const {
    *result = from_parts<T>(static_cast<Real<T>>(sums[0]), static_cast<Real<T>>(sums[1]));
  }
};

template <class Exec, class T>
T InverseSumSteps<Exec, T>::trace(const Exec& exec, const BtaStorage<T>& S, const Sparse<const T>& dQ) {
  S.require("trace_product", Content::matrix);
  check_shape("trace_product", S.shape, dQ.csr.rows, dQ.csr.cols);
  check_csr("trace_product", exec, dQ.csr);
  check_structure("trace_product", exec, dQ.csr, S.shape);
  Scratch scratch = scratch_of(exec);
  T* const result = scratch.get<T>(1);
  const RowFinder row_of = row_finder(exec, scratch, dQ.csr);
  sum_rows("Lamina::trace_product", exec, scratch, dQ.csr.nnz, 1, TraceTerms<T>{{}, S.blocks, dQ, row_of, result});
  return read_back(exec, result);
}

// The first or the last diagonal block in which a row has an entry. The arrow is a neighbour of all, and does not
// count.
struct OutermostBlock {
  BtaLayout layout;
  CsrLayout A;

  KOKKOS_FUNCTION Index operator()(Index row, bool last) const {
    Index found = last ? 0 : layout.count;
    for (Index entry = A.row_map[row]; entry < A.row_map[row + 1]; ++entry) {
      const Index block = layout.block_of(A.columns[entry]);
      if (block < layout.count) found = last ? larger(found, block) : smaller(found, block);
    }
    return found;
  }
};

template <class Exec>
LAMINA_HOLDS_LAMBDAS void check_predictors(const Exec& exec, const BtaShape& shape, const CsrLayout& A) {
  const OutermostBlock outermost{BtaLayout::of(shape), A};
  const auto bad = min_over(
      "Lamina::predictor_variances::check", exec, A.rows,
      KOKKOS_LAMBDA(Index row) { return outermost(row, true) - outermost(row, false) > 1 ? row : Index{nowhere}; });
  if (bad == nowhere) return;
  const auto both = sum_over(
      "Lamina::predictor_variances::check", exec, 1,
      KOKKOS_LAMBDA(Index) { return (outermost(bad, false) << 31) + outermost(bad, true); });
  fail("predictor_variances", "row ", bad, " of A has entries in the blocks ", both >> 31, " and ", both & max_int32,
       ", whose covariance lies outside ", describe(shape), "; solve with that row instead");
}

// A row has as many terms as the square of its length, so a thread takes only those of one entry.
template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void InverseSumSteps<Exec, T>::variances(const Exec& exec, const BtaStorage<T>& S,
                                                              const Sparse<const T>& A,
                                                              const Strided<Real<T>>& real_parts,
                                                              const Strided<Real<T>>& imaginary_parts) {
  const char* const operation = "predictor_variances";
  S.require(operation, Content::matrix);
  const BtaBlocks<T> blocks = S.blocks;
  if (A.csr.cols != blocks.rows()) fail(operation, "A has ", A.csr.cols, " columns, but S has ", blocks.rows());
  Checks(operation)
      .input("A", A.all_values())
      .output("variances", real_parts)
      .shape(A.csr.rows, 1, "one for each row of A");
  check_csr(operation, exec, A.csr);
  check_predictors(exec, S.shape, A.csr);
  Scratch scratch = scratch_of(exec);
  auto* const terms = scratch.get<Real<T>>(A.csr.nnz);
  visit_entries(
      "Lamina::predictor_variances::terms", exec, scratch, A.csr, KOKKOS_LAMBDA(Index row, Index entry) {
        T sum{};
        for (Index other = A.csr.row_map[row]; other < A.csr.row_map[row + 1]; ++other)
          sum += blocks.element(A.csr.columns[entry], A.csr.columns[other]) * conjugate(A.values[other]);
        terms[entry] = real_part(A.values[entry] * sum);
      });
  for_each_index(
      "Lamina::predictor_variances::rows", exec, A.csr.rows, KOKKOS_LAMBDA(Index row) {
        LogSum<T> sum = 0;
        for (Index entry = A.csr.row_map[row]; entry < A.csr.row_map[row + 1]; ++entry) sum += terms[entry];
        real_parts(row) = static_cast<Real<T>>(sum);
      });
  zero_elements(exec, imaginary_parts);
}

LAMINA_INSTANTIATE(extern template struct InverseSumSteps);

}  // namespace Lamina::Impl
