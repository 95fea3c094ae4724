// What to_csr and transpose are made of.
#pragma once

#include "core/impl/Lamina_Checks.hpp"
#include "formats/csr/Lamina_CsrMatrix.hpp"

namespace Lamina::Impl {

template <class Exec, class Matrix, class Stored>
using KernelsFor = ValueKernels<Exec, Stored, KernelScalar<ScalarOf<Matrix>>>;

template <class Matrix>
using CsrOf = CsrMatrix<ScalarOf<Matrix>, DeviceOf<Matrix>, OrdinalOf<Matrix>>;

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
    if constexpr (is_crs<Matrix>) check_csr("transpose", exec, stored.layout);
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

}  // namespace Lamina::Impl
