#pragma once

#include "Lamina_Converted.hpp"
#include "Lamina_DiaBuilder.hpp"

namespace Lamina {

/// Options of a DiaMatrix.
struct DiaOptions {
  /// A conversion is refused, before it allocates values, if diagonals x rows is more than this many times the
  /// number of entries (or of rows, if that is larger).
  double max_fill = 20;
  bool portable = false;  ///< take the portable kernel even where there is a tuned one
};

namespace Impl {

template <class Exec>
Built<DiaLayout> build_dia_within(const char* operation, const Exec& exec, const Pattern& pattern, double max_fill,
                                  Symmetry symmetry) {
  if (!(max_fill >= 1)) fail(operation, "max_fill is ", max_fill, ", but must be at least 1");
  const DiagonalSet set = find_diagonals(exec, pattern);
  const double fill = dia_fill(pattern.csr, set.count);
  if (fill > max_fill) {
    fail(operation, set.count, " diagonals of ", pattern.csr.rows, " rows for ", pattern.csr.nnz,
         " entries are a fill of ", fill, ", but max_fill is ", max_fill);
  }
  return build_dia(exec, pattern, set, symmetry);
}

}  // namespace Impl

/// Diagonal storage: a list of offsets, and a padded column of values for each. A product reads no indices.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class DiaMatrix : public Impl::Bases::Converted<Impl::Stored<Impl::DiaLayout, Impl::Plain<Scalar>>, DiaOptions, Scalar,
                                                Device, Ordinal> {
  using Value = Impl::Plain<Scalar>;
  using Base = Impl::Bases::Converted<Impl::Stored<Impl::DiaLayout, Value>, DiaOptions, Scalar, Device, Ordinal>;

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
  DiaMatrix(const DiaMatrix<Scalar, OtherDevice, Ordinal>& other) : Base(other.impl_owned(), other.impl_options()) {}

  /// The number of diagonals that hold an entry.
  std::int64_t num_diagonals() const { return this->impl_owned().form.layout.diagonals; }

  /// Internal: the end of a conversion.
  template <class Exec>
  DiaMatrix(const Exec& exec, const Impl::Source<Value>& source, const DiaOptions& options)
      : Base(Impl::add_values<Value>(
                 exec, Impl::build_dia_within("DiaMatrix", exec, source.pattern, options.max_fill, Symmetry::general),
                 source, options.portable),
             options) {}
};

}  // namespace Lamina
