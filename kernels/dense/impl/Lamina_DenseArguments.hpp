// The argument checks that several dense utilities share.
#pragma once

#include "formats/csr/Lamina_CsrMatrix.hpp"
#include "kernels/dense/impl/Lamina_DenseValues.hpp"
#include "kernels/dense/impl/Lamina_MirrorTiles.hpp"
#include "kernels/multivector/impl/Lamina_VectorArguments.hpp"

namespace Lamina::Impl {

template <class Exec, class Dense>
Strided<KernelValue<Dense>> in_place_operand(const char* operation, const Dense& A) {
  const auto elements = vectors_output<Exec, KernelValue<Dense>>(A);
  check_distinct_elements(operation, "A", elements);
  return elements;
}

template <class Exec, class Dense>
Strided<KernelValue<Dense>> square_in_place_operand(const char* operation, const Dense& A) {
  const auto elements = in_place_operand<Exec>(operation, A);
  if (elements.rows != elements.cols) fail(operation, "A must be square, but is ", elements.rows, " x ", elements.cols);
  return elements;
}

template <class Exec, class Input, class Output>
void transpose_into(const char* operation, const Exec& exec, const Input& A, const Output& B, bool conjugates) {
  const auto from = vectors_input<Exec, KernelValue<Output>>(A);
  const auto to = vectors_output<Exec, KernelValue<Output>>(B);
  Checks(operation).input("A", from).output("B", to).shape(from.cols, from.rows, "the transpose of A");
  transpose_elements(exec, from, to, conjugates);
}

template <class Exec, class Csr, class Block>
auto window_source(const char* operation, const Csr& A, const Block& block) {
  require_reach<Exec, MemoryOf<Csr>>();
  const auto source = stored_csr(A);
  Checks(operation)
      .input("the matrix's values", source.all_values())
      .output("block", vectors_output<Exec, KernelScalar<ScalarOf<Csr>>>(block));
  return source;
}

}  // namespace Lamina::Impl
