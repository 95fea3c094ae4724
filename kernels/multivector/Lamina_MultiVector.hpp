#pragma once

#include "core/Lamina_Communicator.hpp"
#include "kernels/multivector/impl/Lamina_Basis.hpp"
#include "kernels/spmv/Lamina_Operator.hpp"

namespace Lamina {

/// A tall and skinny block of column vectors, with an optional inner product and communicator. It is a handle, like
/// a View: copies and windows share its elements.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class MultiVector : public Impl::Bases::MemberTypes<Scalar, Device, Ordinal> {
  using T = Impl::KernelScalar<std::remove_const_t<Scalar>>;
  static_assert(std::is_floating_point_v<Impl::Real<T>>,
                "Lamina: a MultiVector holds real or complex floating-point numbers.");

 public:
  using view_type = Kokkos::View<Scalar**, Kokkos::LayoutLeft, Device>;  ///< what view() returns
  static constexpr int rank = 2;                                         ///< as of a View

  /// A 0 x 0 MultiVector.
  MultiVector() = default;

  /// Allocates rows x cols zeros, with no gap between the columns.
  template <class Exec>
  MultiVector(const Exec& exec, const std::string& label, std::int64_t rows, std::int64_t cols) {
    Impl::require_reach<Exec, typename Device::memory_space>();
    Impl::check_extents<Ordinal>("MultiVector", rows, cols);
    if (cols > 0 && rows > INT64_MAX / 32 / cols)
      Impl::fail("MultiVector", "cannot allocate ", rows, " x ", cols, " numbers");
    using Owned = Kokkos::View<std::remove_const_t<Scalar>**, Kokkos::LayoutLeft, Device>;
    Owned owned;
    try {
      owned = Impl::uninitialized_view<Owned>(exec, label, rows, cols);
    } catch (const std::exception& error) {
      Impl::fail("MultiVector", "cannot allocate ", rows, " x ", cols, " numbers for ", label, ": ", error.what());
    }
    Impl::fill_zero(exec, Impl::kernel_pointer(owned.data()), rows * cols);
    Impl::fence(exec);  // as with a View, any instance may use it next
    own_.elements = own_.view = owned;
  }

  /// Wraps a rank-2 View of any layout. Column-major is fastest; the columns may have gaps between them. A rank-1
  /// View becomes one column; the results of view() and column() then do not keep its memory alive.
  template <class View, std::enable_if_t<Impl::is_view<View>, int> = 0>
  explicit MultiVector(const View& view) {
    static_assert(Impl::rank_of<View> == 1 || Impl::rank_of<View> == 2,
                  "Lamina: a MultiVector wraps a View of rank 1 or 2.");
    static_assert(std::is_same_v<typename View::non_const_value_type, std::remove_const_t<Scalar>> &&
                      (std::is_const_v<Scalar> || !std::is_const_v<typename View::value_type>),
                  "Lamina: a MultiVector wraps a View of its Scalar type, which must be const for a const View.");
    Impl::check_extents<Ordinal>("MultiVector", static_cast<Impl::Index>(view.extent(0)),
                                 static_cast<Impl::Index>(view.extent(1)));
    if constexpr (Impl::rank_of<View> == 1) {
      const Kokkos::View<Scalar*, Kokkos::LayoutStride, Device> column = view;
      const std::size_t length = column.extent(0), stride = length > 1 ? column.stride(0) : 1;
      own_.owner = std::make_shared<View>(view);
      own_.elements = decltype(own_.elements)(column.data(), Kokkos::LayoutStride(length, stride, 1, length * stride));
      own_.is_left = stride == 1;
      if (own_.is_left) own_.view = view_type(column.data(), length, 1);
    } else {
      own_.elements = view;
      own_.is_left = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>;
      if constexpr (std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>) own_.view = view;
    }
  }

  /// Shares a MultiVector as a const one, or under another name for its Device.
  template <
      class OtherScalar, class OtherDevice,
      std::enable_if_t<std::is_convertible_v<OtherScalar*, Scalar*> && Impl::same_memory<OtherDevice, Device>, int> = 0>
  MultiVector(const MultiVector<OtherScalar, OtherDevice, Ordinal>& other)
      : own_(Members{other.own_.elements, other.own_.view, other.own_.is_left, other.own_.owner,
                     other.own_.inner_product, other.own_.communicator}) {}

  /// The length of the vectors on this rank.
  Ordinal rows() const { return static_cast<Ordinal>(own_.elements.extent(0)); }
  /// The number of vectors.
  Ordinal cols() const { return static_cast<Ordinal>(own_.elements.extent(1)); }

  /// All elements, as a LayoutLeft View. Throws if it wraps a View of another layout.
  view_type view() const {
    if (!own_.is_left)
      Impl::fail("MultiVector::view", "this MultiVector wraps a View that is not LayoutLeft; use that View");
    return own_.view;
  }

  /// One column, as a rank-1 View.
  Kokkos::View<Scalar*, Kokkos::LayoutStride, Device> column(std::int64_t j) const {
    if (j < 0 || j >= cols()) Impl::fail("MultiVector::column", "there is no column ", j, " among ", cols());
    return Kokkos::subview(own_.elements, Kokkos::ALL, static_cast<std::size_t>(j));
  }

  /// The columns from `first` up to but not including `last`, with the same inner product and communicator.
  MultiVector columns(std::int64_t first, std::int64_t last) const {
    return window(range("", 0, rows(), rows()), range("MultiVector::columns", first, last, cols()));
  }

  /// This rank's rows from `first` up to but not including `last`. Throws if there is an inner product.
  MultiVector row_range(std::int64_t first, std::int64_t last) const {
    if (own_.inner_product != nullptr) {
      Impl::fail("MultiVector::row_range", "an inner product needs all ", rows(),
                 " rows; use without_inner_product() first");
    }
    return window(range("MultiVector::row_range", first, last, rows()), range("", 0, cols(), cols()));
  }

  /// The same elements, with the inner product v^H B w. B is an Operator or anything that converts to one, such as a
  /// sparse matrix, and must be Hermitian and positive definite. The result shares B, and sees updates of its values.
  /// A B that spans several ranks brings its communicator; any other acts on this rank's rows.
  template <class Linear>
  MultiVector with_inner_product(const Linear& B) const {
    using namespace Impl;
    const char* const operation = "MultiVector::with_inner_product";
    const AnyOperator<T> any = operator_of<typename Device::execution_space, T>(operation, B);
    if (const Shape& shape = any.info.shape; shape.rows != rows() || shape.cols != rows())
      fail(operation, "the matrix is ", shape.rows, " x ", shape.cols, ", but the vectors have ", rows(), " rows");
    MultiVector result = *this;
    result.own_.inner_product = any.products == nullptr ? nullptr : std::make_shared<AnyOperator<T>>(any);
    if (any.info.ranks() != nullptr) result.own_.communicator = any.info.communicator;
    return result;
  }

  /// The same elements, with the inner product v^H w.
  MultiVector without_inner_product() const {
    MultiVector result = *this;
    result.own_.inner_product = nullptr;
    return result;
  }

  /// The same elements, as this rank's rows of longer vectors, in the order of the ranks. Reductions,
  /// orthogonalisation and set_random then span all ranks, and are collective.
  MultiVector with_communicator(const Communicator& ranks) const {
    MultiVector result = *this;
    result.own_.communicator = ranks;
    return result;
  }

  /// The ranks that share the vectors; by default, this process alone.
  const Communicator& communicator() const { return own_.communicator; }

  const auto& impl_elements() const { return own_.elements; }
  Impl::Basis<T> impl_basis() const {
    return {Impl::strided(own_.elements).as_const(), own_.inner_product.get(), own_.communicator.impl_others()};
  }

 private:
  template <class, class, class>
  friend class MultiVector;

  using Range = Kokkos::pair<std::size_t, std::size_t>;

  MultiVector window(const Range& own_rows, const Range& own_cols) const {
    MultiVector result = *this;
    result.own_.elements = Kokkos::subview(own_.elements, own_rows, own_cols);
    if (own_.is_left) result.own_.view = Kokkos::subview(own_.view, own_rows, own_cols);
    return result;
  }

  static Range range(const char* operation, std::int64_t first, std::int64_t last, std::int64_t extent) {
    if (first < 0 || first > last || last > extent) {
      Impl::fail(operation, "the range [", first, ", ", last, ") does not lie within [0, ", extent, ")");
    }
    return {static_cast<std::size_t>(first), static_cast<std::size_t>(last)};
  }

  struct Members {
    Kokkos::View<Scalar**, Kokkos::LayoutStride, Device> elements;
    view_type view;  // the same, if is_left
    bool is_left = true;
    std::shared_ptr<const void> owner;  // a wrapped View of rank 1, whose reference count no View of rank 2 can share
    std::shared_ptr<const Impl::AnyOperator<T>> inner_product;
    Communicator communicator;
  };

  Impl::EmptiedByMove<Members> own_;
};

/// A wrapped View gives the Scalar type and the Device.
template <class View, std::enable_if_t<Impl::is_view<View>, int> = 0>
MultiVector(const View&) -> MultiVector<typename View::value_type, Impl::DeviceOf<View>>;

}  // namespace Lamina
