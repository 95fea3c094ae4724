// A MultiVector as compiled code sees it.
#pragma once

#include "core/impl/Lamina_Checks.hpp"
#include "kernels/spmv/impl/Lamina_AnyOperator.hpp"

namespace Lamina::Impl {

template <class T>
struct Basis {
  Strided<const T> V;
  const AnyOperator<T>* B = nullptr;  // the inner product, if there is one
  const Ranks* ranks = nullptr;       // null if this process has all the rows

  // The checks of an operation that reads B, to which it adds its operands.
  template <class Exec>
  Checks checks(const char* operation) const {
    Checks result(operation);
    if (B == nullptr) return result;
    if (B->space != typeid(Exec)) {
      fail(operation, "a MultiVector with an inner product needs an instance of its Device's execution space, but got ",
           Exec::name());
    }
    return result.input("the inner product's values", B->info.values);
  }

  // Returns B W in scratch, or W itself if there is no B.
  template <class Exec>
  Strided<const T> weighted(const Exec& exec, Scratch& scratch, const Strided<const T>& W) const {
    if (B == nullptr) return W;
    const auto result = scratch_matrix<T>(scratch, W.rows, W.cols);
    B->products->run(&exec, plain_product(W, result), scratch);
    return result.as_const();
  }

  // Calls use(first column, those columns of B W).
  template <class Exec, class Use>
  void in_weighted_batches(const Exec& exec, const Scratch& scratch, const Strided<const T>& W, const Use& use) const {
    const Index batch = B == nullptr ? W.cols : 32;  // keeps the scratch small
    for (Index first = 0; first < W.cols; first += batch) {
      Scratch frame = scratch.nested();
      use(first, weighted(exec, frame, W.columns(first, smaller(batch, W.cols - first))));
    }
  }
};

}  // namespace Lamina::Impl
