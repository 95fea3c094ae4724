#pragma once

#include "Lamina_MatrixBase.hpp"

namespace Lamina {

/// Triplets (row, column, value) in any order; repeats add up. It is the way in to the other formats: its own
/// products use atomics, and so are neither fast nor reproducible.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class CooMatrix : public Impl::Bases::MatrixBase<CooMatrix<Scalar, Device, Ordinal>, Scalar, Device, Ordinal> {
  using Memory = typename Device::memory_space;
  using Space = Kokkos::Device<typename Device::execution_space, Memory>;

 public:
  using indices_type = Kokkos::View<const Ordinal*, Space>;  ///< of row_indices() and column_indices()
  using values_type = Kokkos::View<Scalar*, Space>;          ///< of values()

  /// A 0 x 0 matrix.
  CooMatrix() = default;

  /// Wraps three contiguous Views of one length, and checks the indices after a global fence. Negative indices are
  /// allowed here, for an assembly that skips them.
  template <class Rows, class Columns, class Values>
  CooMatrix(std::int64_t rows, std::int64_t cols, const Rows& row_indices, const Columns& column_indices,
            const Values& values) {
    Impl::check_extents<Ordinal>("CooMatrix", rows, cols);
    row_indices_ = Impl::wrap_array<indices_type>("CooMatrix", "row_indices", row_indices, owners_);
    column_indices_ = Impl::wrap_array<indices_type>("CooMatrix", "column_indices", column_indices, owners_);
    values_ = Impl::wrap_array<values_type>("CooMatrix", "values", values, owners_);
    if (row_indices.extent(0) != values.extent(0) || column_indices.extent(0) != values.extent(0)) {
      Impl::fail("CooMatrix", "there are ", row_indices.extent(0), " row indices, ", column_indices.extent(0),
                 " column indices and ", values.extent(0), " values");
    }
    point_at_arrays(rows, cols);
    Impl::fence_all();
    layout_.has_negative = Impl::check_coo("CooMatrix", typename Device::execution_space(), layout_, true);
  }

  /// Copies a matrix from this or another memory space.
  template <class Exec, class OtherScalar, class OtherDevice>
  CooMatrix(const Exec& exec, const CooMatrix<OtherScalar, OtherDevice, Ordinal>& other) {
    static_assert(std::is_same_v<const Scalar, const OtherScalar>, "Lamina: a copy keeps the Scalar type.");
    using Indices = typename indices_type::non_const_type;
    row_indices_ = Impl::copy_array<Indices>("Lamina::coo::rows", exec, other.row_indices());
    column_indices_ = Impl::copy_array<Indices>("Lamina::coo::columns", exec, other.column_indices());
    values_ = Impl::copy_array<typename values_type::non_const_type>("Lamina::coo::values", exec, other.values());
    point_at_arrays(other.rows(), other.cols());
    layout_.has_negative = other.impl_stored().layout.has_negative;
    Impl::fence(exec);
  }

  /// The row of each triplet, from 0.
  const indices_type& row_indices() const { return row_indices_; }
  /// The column of each triplet, from 0.
  const indices_type& column_indices() const { return column_indices_; }
  /// The value of each triplet.
  const values_type& values() const { return values_; }

  /// The memory that the matrix keeps.
  std::size_t bytes() const { return values_.extent(0) * (2 * sizeof(Ordinal) + sizeof(Scalar)); }

  Impl::Stored<Impl::CooLayout, Impl::Plain<Scalar>> impl_stored() const {
    return {layout_, Impl::plain_pointer(values_.data()), Impl::ValueMap::identity(layout_.nnz)};
  }

  template <class Visit>
  void impl_visit(const Visit& visit) const {
    visit(impl_stored());
  }

 private:
  void point_at_arrays(Impl::Index rows, Impl::Index cols) {
    layout_ = {{rows, cols, static_cast<Impl::Index>(values_.extent(0))},
               Impl::Indices::of(row_indices_.data()),
               Impl::Indices::of(column_indices_.data())};
  }

  std::vector<std::shared_ptr<void>> owners_;
  indices_type row_indices_;
  indices_type column_indices_;
  values_type values_;
  Impl::CooLayout layout_;
};

}  // namespace Lamina
