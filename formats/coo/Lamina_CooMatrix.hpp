#pragma once

#include "formats/impl/Lamina_MatrixBase.hpp"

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
    own_.row_indices = Impl::wrap_array<indices_type>("CooMatrix", "row_indices", row_indices, own_.owners);
    own_.column_indices = Impl::wrap_array<indices_type>("CooMatrix", "column_indices", column_indices, own_.owners);
    own_.values = Impl::wrap_array<values_type>("CooMatrix", "values", values, own_.owners);
    if (row_indices.extent(0) != values.extent(0) || column_indices.extent(0) != values.extent(0)) {
      Impl::fail("CooMatrix", "there are ", row_indices.extent(0), " row indices, ", column_indices.extent(0),
                 " column indices and ", values.extent(0), " values");
    }
    point_at_arrays(rows, cols);
    Impl::fence_all();
    own_.layout.has_negative = Impl::check_coo("CooMatrix", typename Device::execution_space(), own_.layout, true);
    remember_pattern(typename Device::execution_space());
  }

  /// Copies a matrix from this or another memory space.
  template <class Exec, class OtherScalar, class OtherDevice>
  CooMatrix(const Exec& exec, const CooMatrix<OtherScalar, OtherDevice, Ordinal>& other) {
    static_assert(std::is_same_v<const Scalar, const OtherScalar>, "Lamina: a copy keeps the Scalar type.");
    using Indices = typename indices_type::non_const_type;
    own_.row_indices = Impl::copy_array<Indices>("Lamina::coo::rows", exec, other.row_indices());
    own_.column_indices = Impl::copy_array<Indices>("Lamina::coo::columns", exec, other.column_indices());
    own_.values = Impl::copy_array<typename values_type::non_const_type>("Lamina::coo::values", exec, other.values());
    point_at_arrays(other.rows(), other.cols());
    own_.layout.has_negative = other.impl_stored().layout.has_negative;
    Impl::fence(exec);
    remember_pattern(Impl::instance_for<Space>(exec));
  }

  /// The row of each triplet, from 0.
  const indices_type& row_indices() const { return own_.row_indices; }
  /// The column of each triplet, from 0.
  const indices_type& column_indices() const { return own_.column_indices; }
  /// The value of each triplet.
  const values_type& values() const { return own_.values; }

  /// The memory that the matrix keeps.
  std::size_t bytes() const { return own_.values.extent(0) * (2 * sizeof(Ordinal) + sizeof(Scalar)); }

  Impl::StoredArray<Impl::CooLayout, Scalar> impl_stored() const {
    return {own_.layout, Impl::value_array(Impl::kernel_pointer(own_.values.data())),
            Impl::ValueMap::identity(own_.layout.nnz)};
  }

  template <class Visit>
  auto impl_visit(const Visit& visit) const {
    return visit(impl_stored());
  }

  const Impl::Origin& impl_origin() const { return own_.origin; }
  const Impl::PatternKey& impl_key() const { return own_.origin.source; }

 private:
  template <class Exec>
  void remember_pattern(const Exec& exec) {
    const Impl::CooLayout& coo = own_.layout;
    own_.origin.source = Impl::key_of_indices(exec, 0, coo, {coo.row_indices, coo.nnz}, {coo.columns, coo.nnz});
  }

  void point_at_arrays(Impl::Index rows, Impl::Index cols) {
    own_.layout = {{rows, cols, static_cast<Impl::Index>(own_.values.extent(0))},
                   Impl::Indices::of(own_.row_indices.data()),
                   Impl::Indices::of(own_.column_indices.data())};
  }

  struct Members {
    std::vector<std::shared_ptr<void>> owners;
    indices_type row_indices;
    indices_type column_indices;
    values_type values;
    Impl::CooLayout layout;
    Impl::Origin origin;
  };

  Impl::EmptiedByMove<Members> own_;
};

}  // namespace Lamina
