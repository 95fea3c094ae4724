// The matrices that own their arrays: SellMatrix, DiaMatrix and Matrix.
#pragma once

#include "formats/impl/Lamina_Source.hpp"

namespace Lamina::Impl {

// A StoredMatrix or an AnyFormat, with the arrays that it points into.
template <class Stored>
struct OwnedMatrix {
  Stored stored;
  Arena arrays;
  Origin origin = {};
};

// The last step of a conversion.
template <class Values, class Exec, class Layout, class Scalar>
OwnedMatrix<StoredMatrix<Layout, Values>> add_values(const Exec& exec, BuiltLayout<Layout> built,
                                                     const Source<Scalar>& source, bool portable,
                                                     Symmetry symmetry = Symmetry::general) {
  using Stored = StoredMatrix<Layout, Values>;
  Stored A{built.layout, Values::for_layout(built.layout, symmetry), source.pattern.map, portable};
  A.values.data = built.arrays.template allocate<typename Values::Value>("Lamina::values", A.value_count());
  built.arrays.share(source.pattern.map_arrays);
  if constexpr (has_host_threads<Exec> && FormatTraits<Layout, Values>::has_simd) {
    touch_slots(threads_of(exec), A.layout, A.values.data, sizeof(*A.values.data), A.values.first_kept);
  } else if constexpr (std::is_same_v<Layout, PackedLayout>) {
    fill_zero(exec, A.values.data, A.layout.lane_slots());  // a sorted copy has no padding
  } else if constexpr (!slots_are_entries<Layout>) {
    ValueKernels<Exec, Stored, Scalar>::zero(exec, A);
  }
  ValueKernels<Exec, Stored, Scalar>::store(exec, A, source.values);
  fence(exec);
  Origin origin = source.origin;
  origin.identity = new_identity();
  return {A, built.arrays, origin};
}

template <class Layout, class Values>
void translate_stored(StoredMatrix<Layout, Values>& A, const Arena& original, const Arena& copy) {
  translate_pointers(A.layout, original, copy);
  translate_pointers(A.map, original, copy);
  translate_pointers(A.values, original, copy);
}

template <class Layout, class Values, class Visit>
auto visit_stored(const StoredMatrix<Layout, Values>& A, const Visit& visit) {
  return visit(A);
}

// What all copies of a handle share. An update under Options::compress_values may replace it.
template <class Stored, class OptionsType>
struct SharedMatrix {
  OwnedMatrix<Stored> owned;
  OptionsType options;
};

namespace Bases {

template <class Stored, class OptionsType, class Scalar, class Device, class Ordinal>
class Converted : public MatrixBase<Converted<Stored, OptionsType, Scalar, Device, Ordinal>, Scalar, Device, Ordinal> {
  static_assert(!std::is_const_v<Scalar>, "Lamina: only a CsrMatrix or a CooMatrix can have a const Scalar type.");
  using Shared = SharedMatrix<Stored, OptionsType>;

 public:
  /// The memory that the matrix keeps, with the maps that update_values needs.
  std::size_t bytes() const { return impl_owned().arrays.bytes(); }

  template <class Visit>
  auto impl_visit(const Visit& visit) const {
    return visit_stored(impl_owned().stored, visit);
  }

  const OptionsType& impl_options() const { return shared_or_empty().options; }
  const OwnedMatrix<Stored>& impl_owned() const { return shared_or_empty().owned; }
  const Origin& impl_origin() const { return impl_owned().origin; }
  const std::shared_ptr<Shared>& impl_shared() const { return shared_; }

  // Becomes a copy of `other`, and stays what it was to the matrices that come from it.
  template <class Exec, class Other>
  void impl_copy_again(const Exec& exec, const Other& other) const {
    const OwnedMatrix<Stored>& original = other.impl_owned();
    OwnedMatrix<Stored> copy{original.stored,
                             copy_arena<typename Device::memory_space, MemoryOf<Other>>(exec, original.arrays),
                             impl_origin()};
    translate_stored(copy.stored, original.arrays, copy.arrays);
    *shared_ = {copy, other.impl_options()};
  }

 protected:
  Converted() = default;
  explicit Converted(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}
  Converted(OwnedMatrix<Stored> owned, const OptionsType& options)
      : shared_(std::make_shared<Shared>(Shared{std::move(owned), options})) {}

  template <class Exec, class OtherDevice>
  Converted(const Exec& exec, const Converted<Stored, OptionsType, Scalar, OtherDevice, Ordinal>& other)
      : shared_(std::make_shared<Shared>()) {
    shared_->owned.origin = other.impl_origin().after(Origin::Step::copy);
    shared_->owned.origin.identity = new_identity();
    impl_copy_again(exec, other);
  }

 private:
  const Shared& shared_or_empty() const {
    static const auto& empty = *new Shared();  // never destroyed: static objects may use it
    return shared_ != nullptr ? *shared_ : empty;
  }

  std::shared_ptr<Shared> shared_;  // null in a default-made or moved-from handle
};

}  // namespace Bases
}  // namespace Lamina::Impl
