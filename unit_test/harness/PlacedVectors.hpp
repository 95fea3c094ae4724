#pragma once

#include "OnDevice.hpp"
#include "Subject.hpp"

namespace Testing {

// Vectors in a chosen placement, within a buffer whose other numbers must not change.
template <class Scalar, class Space = Exec>
class PlacedVectors {
  using Real = Lamina::Impl::Real<Lamina::Impl::KernelScalar<Scalar>>;
  static constexpr Index parts = sizeof(Scalar) == sizeof(Real) ? 1 : 2;
  static constexpr Real guard = 12345;

 public:
  PlacedVectors(const Dense& dense, Placement placement) : rows_(dense.rows), cols_(dense.cols), col_stride_(rows_) {
    switch (placement) {
      case Placement::left: break;
      case Placement::right: row_stride_ = cols_, col_stride_ = 1; break;
      case Placement::padded_left: col_stride_ += 3, first_ += parts; break;
      case Placement::padded_right: row_stride_ = cols_ + 4, col_stride_ = 1; break;
      case Placement::strided: row_stride_ = 3, col_stride_ = 3 * rows_ + 1; break;
      case Placement::misaligned: row_stride_ = cols_, col_stride_ = 1, first_ += 1; break;
    }
    std::vector<Real> host(place(std::max<Index>(rows_ - 1, 0), std::max<Index>(cols_ - 1, 0)) + 8, guard);
    for (Index j = 0; j < cols_; ++j) {
      for (Index i = 0; i < rows_; ++i) {
        host[place(i, j) + parts - 1] = static_cast<Real>(dense(i, j).imag());
        host[place(i, j)] = static_cast<Real>(dense(i, j).real());
      }
    }
    buffer_ = view_of<Real, Space>(host);
  }

  template <class T = Scalar>
  Kokkos::View<T*, Kokkos::LayoutStride, Space> rank_1() const {
    return decltype(rank_1<T>())(data(), Kokkos::LayoutStride(rows_, row_stride_));
  }

  template <class T = Scalar>
  Kokkos::View<T**, Kokkos::LayoutStride, Space> rank_2() const {
    return decltype(rank_2<T>())(data(), Kokkos::LayoutStride(rows_, row_stride_, cols_, col_stride_));
  }

  Dense read() const {
    std::vector<Real> host = vector_of<Real>(buffer_);
    Dense dense(rows_, cols_);
    for (Index j = 0; j < cols_; ++j) {
      for (Index i = 0; i < rows_; ++i) {
        Real* own = &host[place(i, j)];
        dense(i, j) = Number(own[0], parts == 2 ? own[parts - 1] : 0);
        own[0] = own[parts - 1] = guard;
      }
    }
    EXPECT_TRUE(host == std::vector<Real>(host.size(), guard)) << "a number outside the View was written";
    return dense;
  }

 private:
  Index place(Index i, Index j) const { return first_ + (i * row_stride_ + j * col_stride_) * parts; }
  Scalar* data() const { return reinterpret_cast<Scalar*>(buffer_.data() + first_); }

  Index rows_;
  Index cols_;
  Index row_stride_ = 1;
  Index col_stride_;
  Index first_ = 4;
  Kokkos::View<Real*, Space> buffer_;
};

}  // namespace Testing
