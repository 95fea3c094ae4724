#pragma once

#include "formats/dia/impl/Lamina_DiaBuilder.hpp"
#include "formats/impl/Lamina_Converted.hpp"

namespace Lamina {

/// Options of a DiaMatrix.
struct DiaOptions {
  /// A conversion is refused, before it allocates values, if diagonals x rows is more than this many times the
  /// number of entries (or of rows, if that is larger).
  double max_fill = 20;
  bool portable = false;  ///< take the portable kernel even where there is a tuned one
};

/// Diagonal storage: a list of offsets, and a padded column of values for each. A product reads no indices.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class DiaMatrix
    : public Impl::Bases::Converted<Impl::StoredArray<Impl::DiaLayout, Scalar>, DiaOptions, Scalar, Device, Ordinal> {
  using Value = Impl::KernelScalar<Scalar>;
  using Base = Impl::Bases::Converted<Impl::StoredArray<Impl::DiaLayout, Scalar>, DiaOptions, Scalar, Device, Ordinal>;

 public:
  /// A 0 x 0 matrix.
  DiaMatrix() = default;

  /// Converts a CsrMatrix or a KokkosSparse::CrsMatrix.
  template <class Exec, class Csr>
  DiaMatrix(const Exec& exec, const Csr& csr, const DiaOptions& options = {})
      : DiaMatrix(exec, Impl::source_of<Base>("DiaMatrix", exec, csr), options) {}

  /// Copies a matrix from this or another memory space.
  template <class Exec, class OtherDevice>
  DiaMatrix(const Exec& exec, const DiaMatrix<Scalar, OtherDevice, Ordinal>& other) : Base(exec, other) {}

  /// Shares a matrix whose Device is another name for the same memory space.
  template <class OtherDevice, std::enable_if_t<Impl::same_memory<OtherDevice, Device>, int> = 0>
  DiaMatrix(const DiaMatrix<Scalar, OtherDevice, Ordinal>& other) : Base(other.impl_shared()) {}

  /// The number of diagonals that hold an entry.
  std::int64_t num_diagonals() const { return this->impl_owned().stored.layout.diagonals; }

  /// Internal: the end of a conversion.
  template <class Exec>
  DiaMatrix(const Exec& exec, const Impl::Source<Value>& source, const DiaOptions& options)
      : Base(Impl::add_values<Impl::ValueArray<Value>>(
                 exec, Impl::build_dia_within("DiaMatrix", exec, source.pattern, options.max_fill), source,
                 options.portable),
             options) {}
};

}  // namespace Lamina
