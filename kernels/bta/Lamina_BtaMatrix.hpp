#pragma once

#include "kernels/bta/impl/Lamina_BtaHandle.hpp"

namespace Lamina {

/// A Hermitian block tridiagonal matrix with an arrowhead (BTA), stored in dense blocks. BtaShape describes the
/// structure. It is a handle: copies share the blocks.
template <class Scalar, class Device = Kokkos::DefaultExecutionSpace, class Ordinal = int>
class BtaMatrix : public Impl::Bases::BtaHandle<Scalar, Device, Ordinal> {
  using Base = Impl::Bases::BtaHandle<Scalar, Device, Ordinal>;
  using T = Impl::KernelScalar<Scalar>;

 public:
  /// A 0 x 0 matrix.
  BtaMatrix() = default;

  /// Allocates a matrix of zeros, for example to receive a selected_inverse(). Synchronises. Throws Error for an
  /// invalid `shape`.
  template <class Exec>
  BtaMatrix(const Exec& exec, const BtaShape& shape) : Base(Base::allocate("BtaMatrix", exec, shape)) {
    zero_values(exec);
    Impl::fence(exec);
  }

  /// Converts a CsrMatrix, a KokkosSparse::CrsMatrix or a KokkosSparse::BsrMatrix. `csr` holds both triangles, or each
  /// off-diagonal entry once, on either side.
  ///
  /// Synchronises. Throws Error for an entry outside the blocks of `shape`, a diagonal that is not real, or triangles
  /// that differ by more than rounding errors.
  template <class Exec, class Csr>
  BtaMatrix(const Exec& exec, const Csr& csr, const BtaShape& shape)
      : BtaMatrix(exec, shape, Impl::source_of<BtaMatrix>("BtaMatrix", exec, csr)) {}

  /// The bytes of its dense blocks, and of the sparse pattern that update_values() needs.
  std::size_t bytes() const {
    return Base::bytes() + (pattern_ == nullptr ? 0 : pattern_->arrays.bytes() + pattern_->map_arrays.bytes());
  }

  /// Replaces all values by those of `csr`: the sparse matrix that this one was made from, or a rank-1 View of values
  /// in that matrix's order. They may lie in another memory space. Symmetry is not checked; where both triangles are
  /// given, their mean is stored.
  ///
  /// Throws Error for a matrix with other indices or a View of the wrong length, or if this matrix was not made from a
  /// sparse one. It synchronises to compare the indices of a Kokkos Kernels matrix.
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

/// Sets d(i) = S(i, i); for a selected inverse, these are the marginal variances. `d` is a rank-1 View of the scalar
/// type of `S`, or of its real type.
template <class Exec, class Scalar, class Device, class Ordinal, class View>
void diagonal(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& S, const View& d) {
  using namespace Impl;
  using T = KernelScalar<Scalar>;
  static_assert(rank_of<View> == 1, "Lamina: diagonal writes to a rank-1 View.");
  constexpr bool is_real = std::is_same_v<KernelValue<View>, Real<T>>;
  const auto parts = parts_of(vectors_output<Exec, std::conditional_t<is_real, Real<T>, T>>(d));
  BtaSteps<Exec, T>::diagonal(exec, storage_of<Exec>(S), parts.first, parts.second);
}

/// Sets values(e) = S(i, j) for each entry e = (i, j) of `pattern`, a CsrMatrix or a KokkosSparse::CrsMatrix. The
/// values of `pattern` are not read, and may be the output.
///
/// Synchronises to check the entries, and throws Error if one lies outside the blocks of `S`.
template <class Exec, class Scalar, class Device, class Ordinal, class Csr, class View>
void gather_values(const Exec& exec, const BtaMatrix<Scalar, Device, Ordinal>& S, const Csr& pattern,
                   const View& values) {
  using namespace Impl;
  static_assert(rank_of<View> == 1, "Lamina: gather_values writes to a rank-1 View.");
  require_reach<Exec, MemoryOf<Csr>>();
  BtaSteps<Exec, KernelScalar<Scalar>>::gather(exec, storage_of<Exec>(S), stored_csr(pattern).layout,
                                               vectors_output<Exec, KernelScalar<Scalar>>(values));
}

}  // namespace Lamina
