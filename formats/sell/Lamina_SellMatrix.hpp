#pragma once

#include "formats/impl/Lamina_Converted.hpp"
#include "formats/sell/impl/Lamina_SellBuilder.hpp"

namespace Lamina {

/// Sliced ELLPACK: rows in slices, each padded to its longest row and stored column by column.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class SellMatrix
    : public Impl::Bases::Converted<Impl::StoredArray<Impl::SellLayout, Scalar>, SellOptions, Scalar, Device, Ordinal> {
  using Value = Impl::KernelScalar<Scalar>;
  using Base =
      Impl::Bases::Converted<Impl::StoredArray<Impl::SellLayout, Scalar>, SellOptions, Scalar, Device, Ordinal>;

 public:
  /// A 0 x 0 matrix.
  SellMatrix() = default;

  /// Converts a CsrMatrix or a KokkosSparse::CrsMatrix.
  template <class Exec, class Csr>
  SellMatrix(const Exec& exec, const Csr& csr, const SellOptions& options = {})
      : SellMatrix(exec, Impl::source_of<Base>("SellMatrix", exec, csr), options) {}

  /// Copies a matrix from this or another memory space.
  template <class Exec, class OtherDevice>
  SellMatrix(const Exec& exec, const SellMatrix<Scalar, OtherDevice, Ordinal>& other) : Base(exec, other) {}

  /// Shares a matrix whose Device is another name for the same memory space.
  template <class OtherDevice, std::enable_if_t<Impl::same_memory<OtherDevice, Device>, int> = 0>
  SellMatrix(const SellMatrix<Scalar, OtherDevice, Ordinal>& other) : Base(other.impl_shared()) {}

  /// The rows in a slice: as asked for, or else chosen.
  int slice_height() const { return layout().height(); }
  /// The rows that are sorted together: as asked for or chosen, but no more than there are.
  std::int64_t sorting_window() const { return layout().window; }
  /// The kernel that CUDA takes for it; never SellKernel::automatic.
  SellKernel kernel() const { return layout().kernel; }

  /// Internal: the end of a conversion.
  template <class Exec>
  SellMatrix(const Exec& exec, const Impl::Source<Value>& source, const SellOptions& options)
      : Base(Impl::add_values<Impl::ValueArray<Value>>(exec, Impl::build_sell(exec, source.pattern, options), source,
                                                       options.portable),
             options) {}

 private:
  const Impl::SellLayout& layout() const { return this->impl_owned().stored.layout; }
};

}  // namespace Lamina
