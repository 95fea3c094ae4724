#pragma once

#include "Lamina_BtaSteps.hpp"
#include "Lamina_VectorArguments.hpp"

namespace Lamina {
namespace Impl {
namespace Bases {

// What BtaMatrix and BtaFactor share.
template <class Scalar, class Device, class Ordinal>
class BtaHandle {
  static_assert(std::is_floating_point_v<Real<Plain<Scalar>>> && !std::is_const_v<Scalar>,
                "Lamina: a block matrix holds real or complex floating-point numbers, not const.");
  using Storage = BtaStorage<Plain<Scalar>>;

 public:
  using value_type = Scalar;                                          ///< of the entries
  using non_const_value_type = Scalar;                                ///< the same
  using ordinal_type = Ordinal;                                       ///< of rows and columns
  using execution_space = typename Device::execution_space;           ///< that of the Device
  using memory_space = typename Device::memory_space;                 ///< where the values lie
  using device_type = Kokkos::Device<execution_space, memory_space>;  ///< both spaces

  /// The block structure.
  BtaShape shape() const { return own_.storage->shape; }
  /// The number of rows.
  Ordinal rows() const { return static_cast<Ordinal>(own_.storage->blocks.rows()); }
  /// The number of columns.
  Ordinal cols() const { return rows(); }
  /// The memory of its dense blocks.
  std::size_t bytes() const { return own_.storage->arena.bytes(); }

  const std::shared_ptr<Storage>& impl_storage() const { return own_.storage; }
  auto impl_same_blocks() const { return std::make_shared<Storage>(*own_.storage); }

 protected:
  BtaHandle() = default;
  explicit BtaHandle(std::shared_ptr<Storage> storage) : own_(Members{std::move(storage)}) {}

  template <class Exec>
  static auto allocate(const char* operation, const Exec& exec, const BtaShape& shape) {
    return std::make_shared<Storage>(operation, arena_in<memory_space>(exec), shape);
  }

 private:
  struct Members {
    std::shared_ptr<Storage> storage = std::make_shared<Storage>();
  };

  EmptiedByMove<Members> own_;
};

}  // namespace Bases

// The real and the imaginary parts; real numbers have none of the second.
template <class T>
auto parts_of(const Strided<T>& A) {
  using Value = std::remove_const_t<T>;
  using R = std::conditional_t<std::is_const_v<T>, const Real<Value>, Real<Value>>;
  constexpr int step = is_complex<Value> ? 2 : 1;
  const Strided<R> real{reinterpret_cast<R*>(A.data), A.rows, A.cols, step * A.row_stride, step * A.col_stride};
  Strided<R> imaginary = real.columns(0, is_complex<Value> ? A.cols : 0);
  if (imaginary.size() > 0) ++imaginary.data;
  return std::pair(real, imaginary);
}

template <class Exec, class Handle>
auto& storage_of(const Handle& handle) {
  require_reach<Exec, typename Handle::memory_space>();
  return *handle.impl_storage();
}

}  // namespace Impl

/// A Hermitian block tridiagonal matrix with an arrowhead, in dense blocks. It is a handle: copies share the blocks.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class BtaMatrix : public Impl::Bases::BtaHandle<Scalar, Device, Ordinal> {
  using Base = Impl::Bases::BtaHandle<Scalar, Device, Ordinal>;
  using T = Impl::Plain<Scalar>;

 public:
  /// A 0 x 0 matrix.
  BtaMatrix() = default;

  /// Zeros, as room for a selected inverse.
  template <class Exec>
  BtaMatrix(const Exec& exec, const BtaShape& shape) : Base(Base::allocate("BtaMatrix", exec, shape)) {
    zero_values(exec);
    Impl::fence(exec);
  }

  /// From a CsrMatrix or a KokkosSparse::CrsMatrix that holds either triangle, or both. Throws for an entry outside
  /// the shape, and for triangles that differ by more than rounding errors.
  template <class Exec, class Csr>
  BtaMatrix(const Exec& exec, const Csr& csr, const BtaShape& shape)
      : BtaMatrix(exec, shape, Impl::source_of<BtaMatrix>("BtaMatrix", exec, csr)) {}

  /// The memory of its dense blocks, and of the pattern that update_values needs.
  std::size_t bytes() const {
    return Base::bytes() + (pattern_ == nullptr ? 0 : pattern_->arrays.bytes() + pattern_->map_arrays.bytes());
  }

  /// Replaces all values by those of the matrix that this one was made from, or by a View of values in its order. They
  /// may lie in another memory space. Their symmetry is not checked: where both triangles are given, it takes their
  /// mean.
  template <class Exec, class Source>
  void update_values(const Exec& exec, const Source& csr) const {
    using namespace Impl;
    if (pattern_ == nullptr) fail("update_values", "this BtaMatrix was not made from a sparse matrix");
    const auto values = new_values(exec, source_, csr);
    Scratch scratch = scratch_of(exec);
    const auto source =
        stage_values<typename decltype(values)::memory_space>(exec, scratch, checked_values<T>(pattern_->map, values));
    BtaSteps<Exec, T>::scatter(exec, {pattern_->csr, pattern_->map, source}, storage_of<Exec>(*this));
  }

  /// Sets all values to zero.
  template <class Exec>
  void zero_values(const Exec& exec) const {
    Impl::BtaSteps<Exec, T>::zero(exec, Impl::storage_of<Exec>(*this));
  }

  /// Internal: a handle on these blocks.
  explicit BtaMatrix(std::shared_ptr<Impl::BtaStorage<T>> storage) : Base(std::move(storage)) {}

 private:
  template <class Exec>
  BtaMatrix(const Exec& exec, const BtaShape& shape, const Impl::Source<T>& source)
      : Base((Impl::BtaSteps<Exec, T>::check_source("BtaMatrix", exec, source, shape),
              Base::allocate("BtaMatrix", exec, shape))) {
    // The source's arrays may be the caller's.
    const auto [csr, arrays] = Impl::build_csr(exec, source.pattern);
    source_ = source.origin.source;
    pattern_ = std::make_shared<Impl::Pattern>(
        Impl::Pattern{csr, source.pattern.longest_row, source.pattern.map, arrays, source.pattern.map_arrays});
    Impl::BtaSteps<Exec, T>::scatter(exec, {pattern_->csr, pattern_->map, source.values}, *this->impl_storage());
    Impl::fence(exec);
  }

  std::shared_ptr<const Impl::Pattern> pattern_;
  Impl::PatternKey source_;
};

/// d(i) = S(i, i), in a rank-1 View of S's scalar type or its real type.
template <class Exec, class Scalar, class Device, class Ordinal, class View>
void diagonal(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& S, const View& d) {
  using namespace Impl;
  using T = Plain<Scalar>;
  static_assert(rank_of<View> == 1, "Lamina: diagonal writes to a rank-1 View.");
  constexpr bool is_real = std::is_same_v<PlainValue<View>, Real<T>>;
  const auto parts = parts_of(tall_output<Exec, std::conditional_t<is_real, Real<T>, T>>(d));
  BtaSteps<Exec, T>::diagonal(exec, storage_of<Exec>(S), parts.first, parts.second);
}

/// values(e) = S(i, j) for each entry e = (i, j) of a CsrMatrix or a KokkosSparse::CrsMatrix, whose own values do not
/// count and may be the output. It waits for a check that all entries lie within the shape.
template <class Exec, class Scalar, class Device, class Ordinal, class Csr, class View>
void gather_values(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& S, const Csr& pattern,
                   const View& values) {
  using namespace Impl;
  static_assert(rank_of<View> == 1, "Lamina: gather_values writes to a rank-1 View.");
  require_reach<Exec, MemoryOf<Csr>>();
  BtaSteps<Exec, Plain<Scalar>>::gather(exec, storage_of<Exec>(S), stored_csr(pattern).layout,
                                        tall_output<Exec, Plain<Scalar>>(values));
}

}  // namespace Lamina
