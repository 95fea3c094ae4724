// A MultiVector as compiled code sees it.
#pragma once

#include <functional>
#include <typeindex>

#include "core/impl/Lamina_Checks.hpp"
#include "core/impl/Lamina_RankSums.hpp"
#include "core/impl/Lamina_Staging.hpp"

namespace Lamina::Impl {

// A matrix of any format, bound to one type of execution space.
template <class T>
struct InnerProduct {
  std::type_index space;
  std::function<void(const void* exec, const Scratch&, const Strided<const T>& x, const Strided<T>& y)> multiply;
  Footprint values;
  const Ranks* ranks;  // those of a DistributedMatrix, or null
};

template <class T>
struct Basis {
  Strided<const T> V;
  const InnerProduct<T>* B = nullptr;
  const Ranks* ranks = nullptr;  // null if this process has all the rows

  // The checks of an operation that reads B, to which it adds its operands.
  template <class Exec>
  Checks checks(const char* operation) const {
    Checks result(operation);
    if (B == nullptr) return result;
    if (B->space != typeid(Exec)) {
      fail(operation, "a MultiVector with an inner product needs an instance of its Device's execution space, but got ",
           Exec::name());
    }
    return result.input("the inner product's values", B->values);
  }

  // B W in scratch, or W itself.
  template <class Exec>
  Strided<const T> image(const Exec& exec, Scratch& scratch, const Strided<const T>& W) const {
    if (B == nullptr) return W;
    const auto result = scratch_matrix<T>(scratch, W.rows, W.cols);
    B->multiply(&exec, scratch, W, result);
    return result.as_const();
  }

  // Calls use(first column, those columns of B W).
  template <class Exec, class Use>
  void for_images(const Exec& exec, const Scratch& scratch, const Strided<const T>& W, const Use& use) const {
    const Index batch = B == nullptr ? W.cols : 32;  // keeps the scratch small
    for (Index first = 0; first < W.cols; first += batch) {
      Scratch frame = scratch.nested();
      use(first, image(exec, frame, W.columns(first, smaller(batch, W.cols - first))));
    }
  }
};

}  // namespace Lamina::Impl
