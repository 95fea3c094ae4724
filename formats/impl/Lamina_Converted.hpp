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
  } else {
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
  A.values.data = static_cast<typename Values::Value*>(copy.translate(original, A.values.data));
}

template <class Layout, class Values, class Visit>
auto visit_stored(const StoredMatrix<Layout, Values>& A, const Visit& visit) {
  return visit(A);
}

namespace Bases {

template <class Stored, class OptionsType, class Scalar, class Device, class Ordinal>
class Converted : public MatrixBase<Converted<Stored, OptionsType, Scalar, Device, Ordinal>, Scalar, Device, Ordinal> {
  static_assert(!std::is_const_v<Scalar>, "Lamina: only a CsrMatrix or a CooMatrix can have a const Scalar type.");

 public:
  /// The memory that the matrix keeps, with the maps that update_values needs.
  std::size_t bytes() const { return owned_.arrays.bytes(); }

  const OptionsType& impl_options() const { return options_; }

  template <class Visit>
  auto impl_visit(const Visit& visit) const {
    return visit_stored(owned_.stored, visit);
  }

  const OwnedMatrix<Stored>& impl_owned() const { return owned_; }
  const Origin& impl_origin() const { return owned_.origin; }

 protected:
  Converted() = default;
  Converted(OwnedMatrix<Stored> owned, const OptionsType& options) : owned_(std::move(owned)), options_(options) {}

  template <class Exec, class OtherDevice>
  Converted(const Exec& exec, const Converted<Stored, OptionsType, Scalar, OtherDevice, Ordinal>& other)
      : owned_(other.impl_owned()), options_(other.impl_options()) {
    const Arena& original = other.impl_owned().arrays;
    owned_.arrays = copy_arena<typename Device::memory_space, typename OtherDevice::memory_space>(exec, original);
    translate_stored(owned_.stored, original, owned_.arrays);
    owned_.origin = owned_.origin.after(Origin::Step::copy);
    owned_.origin.identity = new_identity();
  }

 private:
  EmptiedByMove<OwnedMatrix<Stored>> owned_;
  OptionsType options_;
};

}  // namespace Bases
}  // namespace Lamina::Impl
