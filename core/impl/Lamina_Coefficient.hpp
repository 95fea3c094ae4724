#pragma once

#include "core/impl/Lamina_Scalar.hpp"

namespace Lamina::Impl {

// A host value, or a place in device memory that is read when the kernel runs.
template <class V>
struct Coefficient {
  V value{};
  const Real<V>* parts = nullptr;
  bool has_imaginary_part = false;

  LAMINA_INLINE V get() const {
    return parts == nullptr ? value : from_parts<V>(parts[0], has_imaginary_part ? parts[1] : Real<V>{});
  }
};

}  // namespace Lamina::Impl
