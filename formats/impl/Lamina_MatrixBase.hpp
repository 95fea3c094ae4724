#pragma once

#include <limits>

#include "core/impl/Lamina_EmptiedByMove.hpp"
#include "formats/impl/Lamina_UpdateValues.hpp"

namespace Lamina::Impl {

// This namespace has no functions: argument-dependent lookup would offer them to every call with a matrix.
namespace Bases {

// The member types of every matrix, and of a MultiVector.
template <class Scalar, class Device, class Ordinal>
class MemberTypes {
 public:
  using value_type = Scalar;                                 ///< of the entries; const if they cannot be written
  using non_const_value_type = std::remove_const_t<Scalar>;  ///< the same, never const
  using ordinal_type = Ordinal;                              ///< of rows and columns
  using execution_space = typename Device::execution_space;  ///< that of the Device
  using memory_space = typename Device::memory_space;        ///< where the values lie
  using device_type = Kokkos::Device<execution_space, memory_space>;  ///< both spaces
};

// What every matrix on one process has. Derived provides impl_origin() and impl_visit(f), which returns the
// result of f for its StoredMatrix.
template <class Derived, class Scalar, class Device, class Ordinal>
class MatrixBase : public MemberTypes<Scalar, Device, Ordinal> {
  static_assert(std::is_integral_v<Ordinal> && std::is_signed_v<Ordinal> && sizeof(Ordinal) >= 4,
                "Lamina: the Ordinal type must be a signed 32- or 64-bit integer.");
  using Value = KernelScalar<std::remove_const_t<Scalar>>;

 public:
  /// The number of rows.
  Ordinal rows() const { return static_cast<Ordinal>(shape().rows); }
  /// The number of columns.
  Ordinal cols() const { return static_cast<Ordinal>(shape().cols); }
  /// The number of stored entries, without padding. A conversion merges repeats.
  std::int64_t nnz() const { return shape().nnz; }

  /// Replaces all values by those of the matrix that this one was made from, or of a CSR, COO or BSR matrix with the
  /// same indices in the same order; it throws for any other. A rank-1 View gives the values alone, in the order of
  /// that matrix's array. They may lie in another memory space. Every copy of this handle sees the change. It
  /// synchronises to compare the indices of a Kokkos Kernels matrix.
  template <class Exec, class Source>
  void update_values(const Exec& exec, const Source& source) const {
    require_reach<Exec, typename Device::memory_space>();
    static_assert(!std::is_const_v<Scalar>,
                  "Lamina: the values of a matrix with a const Scalar type cannot be changed.");
    update_matrix<Value>(exec, derived(), source);
  }

  /// Sets all values to zero, and keeps the pattern.
  template <class Exec>
  void zero_values(const Exec& exec) const {
    require_reach<Exec, typename Device::memory_space>();
    static_assert(!std::is_const_v<Scalar>,
                  "Lamina: the values of a matrix with a const Scalar type cannot be changed.");
    derived().impl_visit([&](const auto& A) { ValueKernels<Exec, std::decay_t<decltype(A)>, Value>::zero(exec, A); });
  }

 private:
  const Derived& derived() const { return static_cast<const Derived&>(*this); }

  Shape shape() const {
    return derived().impl_visit([](const auto& A) -> Shape { return A.layout; });
  }
};

}  // namespace Bases

template <class Ordinal>
void check_extents(const char* operation, Index rows, Index cols) {
  if (smaller(rows, cols) < 0 || larger(rows, cols) > std::numeric_limits<Ordinal>::max() || rows >= Index{1} << 39) {
    fail(operation, "the size ", rows, " x ", cols, " is negative, or too large for ", 8 * sizeof(Ordinal),
         "-bit ordinals");
  }
}

template <class Array, class Exec, class View>
Array copy_array(const char* label, const Exec& exec, const View& view) {
  auto copy = allocate_view<Array>(label, static_cast<Index>(view.extent(0)), exec);
  copy_bytes<typename Array::memory_space, typename View::memory_space>(
      exec, copy.data(), view.data(), view.extent(0) * sizeof(typename Array::value_type));
  return copy;
}

// Points a layout or a map at the same places in a copy of its arrays.
template <class Pointers>
void translate_pointers(Pointers& pointers, const Arena& original, const Arena& copy) {
  const auto translate = [&](auto*& pointer) {
    pointer = static_cast<std::remove_reference_t<decltype(pointer)>>(copy.translate(original, pointer));
  };
  pointers.with_pointers([&](auto*&... each) { (translate(each), ...); });
}

}  // namespace Lamina::Impl
