// What to_csr and transpose are made of.
#pragma once

#include "core/impl/Lamina_Checks.hpp"
#include "formats/csr/Lamina_CsrMatrix.hpp"
#include "formats/csr/impl/Lamina_TransposeRows.hpp"

namespace Lamina::Impl {

template <class Exec, class Matrix, class Stored>
using KernelsFor = ValueKernels<Exec, Stored, KernelScalar<ScalarOf<Matrix>>>;

template <class Matrix>
using CsrOf = CsrMatrix<ScalarOf<Matrix>, DeviceOf<Matrix>, OrdinalOf<Matrix>>;

// The offsets of a result that is made from this matrix: a CsrMatrix's own, and otherwise the default ones.
template <class Matrix, class = void>
struct ResultOffset {
  using type = std::int64_t;
};
template <class Matrix>
struct ResultOffset<Matrix, std::enable_if_t<is_csr<Matrix> && !is_crs<Matrix>>> {
  using type = typename Matrix::offset_type;
};

template <class Matrix, class = void>
inline constexpr bool has_options = false;
template <class Matrix>
inline constexpr bool has_options<Matrix, std::void_t<decltype(&Matrix::impl_options)>> = true;

// The transpose or adjoint of A, with its values in the order in which A takes them.
template <class Exec, class Matrix>
Source<KernelScalar<ScalarOf<Matrix>>> transposed_source(const Exec& exec, const Matrix& A, Op op) {
  using Scalar = KernelScalar<ScalarOf<Matrix>>;
  Source<Scalar> source;
  visit_matrix("transpose", A, [&](const auto& stored) {
    const Index count = stored.map.sources;
    Arena indices = arena_in<MemoryOf<Matrix>>(exec);
    Arena values = indices.sibling();
    const Export<Scalar> out{indices.allocate_indices("Lamina::transpose::rows", count, stored.layout.rows),
                             indices.allocate_indices("Lamina::transpose::columns", count, stored.layout.cols),
                             values.allocate<Scalar>("Lamina::transpose::values", count), true};
    KernelsFor<Exec, Matrix, std::decay_t<decltype(stored)>>::write_out(exec, stored, out);
    CooLayout swapped{{stored.layout.cols, stored.layout.rows, count}, out.columns, out.rows};
    if (op == Op::none) swapped = {{stored.layout.rows, stored.layout.cols, count}, out.rows, out.columns};
    source = {assemble(exec, indices, swapped), Strided<const Scalar>::contiguous(out.values, count)};
    source.pattern.arrays.share(values);
    source.pattern.map.conjugate = stored.map.conjugate != (op == Op::adjoint);
  });
  if constexpr (has_value_array<Matrix>) {
    source.origin = {key_of(exec, A)};
  } else {
    source.origin = A.impl_origin().after(Origin::Step::transpose);
  }
  return source;
}

// Whether the columns of each row rise strictly. A CrsMatrix is checked here, which waits.
template <class Exec, class Csr>
bool has_sorted_rows([[maybe_unused]] const char* operation, [[maybe_unused]] const Exec& exec, const Csr& A) {
  if constexpr (is_crs<Csr>) {
    return check_csr(operation, exec, graph_of(A)).canonical;
  } else {
    return A.impl_is_sorted();
  }
}

template <class Exec, class Csr>
auto transposed_csr(const Exec& exec, const Csr& A, Op op) {
  using Result = CsrMatrix<ScalarOf<Csr>, DeviceOf<Csr>, OrdinalOf<Csr>, typename ResultOffset<Csr>::type>;
  if (!has_sorted_rows("transpose", exec, A) || op == Op::none) return Result(exec, transposed_source(exec, A, op));
  const auto stored = stored_csr(A);
  Result T;
  const NewCsr allocators = T.impl_allocators("transpose", exec);
  allocators.allocate_row_map(stored.layout.cols, stored.layout.rows);
  allocators.allocate_entries(stored.layout.nnz);
  Arena map_arrays = arena_in<MemoryOf<Csr>>(exec);
  const ValueMap map = transpose_rows(exec, stored, T.impl_stored(), op == Op::adjoint, map_arrays);
  T.impl_finish(exec);
  T.impl_set_source(key_of(exec, A), map, map_arrays);
  return T;
}

}  // namespace Lamina::Impl
