// The matrices that own their arrays: SellMatrix, DiaMatrix and Matrix.
#pragma once

#include "formats/impl/Lamina_Source.hpp"

namespace Lamina::Impl {

// A Stored form, or a variant of them, with the arrays that it points into.
template <class Form>
struct OwnedMatrix {
  Form form;
  Arena arrays;
  Origin origin = {};
};

template <class Value, class Exec, class Layout, class Scalar>
OwnedMatrix<StoredMatrix<Layout, Value>> add_values(const Exec& exec, BuiltLayout<Layout> built,
                                                    const Source<Scalar>& source, bool portable) {
  const StoredMatrix<Layout, Value> A{built.layout,
                                      built.arrays.template allocate<Value>("Lamina::values", built.layout.slots()),
                                      source.pattern.map, portable};
  built.arrays.share(source.pattern.map_arrays);
  if constexpr (has_host_threads<Exec>) {
    touch_slots(threads_of(exec), A.layout, A.values, sizeof(Value));
  } else {
    ValueKernels<Exec, Layout, Value, Scalar>::zero(exec, A);
  }
  ValueKernels<Exec, Layout, Value, Scalar>::store(exec, A, source.values);
  fence(exec);
  Origin origin = source.origin;
  origin.identity = new_identity();
  return {A, built.arrays, origin};
}

template <class Layout, class Value>
void translate_form(StoredMatrix<Layout, Value>& A, const Arena& original, const Arena& copy) {
  translate_pointers(A.layout, original, copy);
  translate_pointers(A.map, original, copy);
  A.values = static_cast<Value*>(copy.translate(original, A.values));
}

template <class Layout, class Value, class Visit>
void visit_form(const StoredMatrix<Layout, Value>& A, const Visit& visit) {
  visit(A);
}

namespace Bases {

template <class Form, class OptionsType, class Scalar, class Device, class Ordinal>
class Converted : public MatrixBase<Converted<Form, OptionsType, Scalar, Device, Ordinal>, Scalar, Device, Ordinal> {
  static_assert(!std::is_const_v<Scalar>, "Lamina: only a CsrMatrix or a CooMatrix can have a const Scalar type.");

 public:
  /// The memory that the matrix keeps, with the maps that update_values needs.
  std::size_t bytes() const { return owned_.arrays.bytes(); }

  const OptionsType& impl_options() const { return options_; }

  template <class Visit>
  void impl_visit(const Visit& visit) const {
    visit_form(owned_.form, visit);
  }

  const OwnedMatrix<Form>& impl_owned() const { return owned_; }
  const Origin& impl_origin() const { return owned_.origin; }

 protected:
  Converted() = default;
  Converted(OwnedMatrix<Form> owned, const OptionsType& options) : owned_(std::move(owned)), options_(options) {}

  template <class Exec, class OtherDevice>
  Converted(const Exec& exec, const Converted<Form, OptionsType, Scalar, OtherDevice, Ordinal>& other)
      : owned_(other.impl_owned()), options_(other.impl_options()) {
    const Arena& original = other.impl_owned().arrays;
    owned_.arrays = copy_arena<typename Device::memory_space, typename OtherDevice::memory_space>(exec, original);
    translate_form(owned_.form, original, owned_.arrays);
    owned_.origin = owned_.origin.after(Origin::Step::copy);
    owned_.origin.identity = new_identity();
  }

 private:
  EmptiedByMove<OwnedMatrix<Form>> owned_;
  OptionsType options_;
};

}  // namespace Bases
}  // namespace Lamina::Impl
