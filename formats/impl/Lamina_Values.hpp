// The ways to store a matrix's values. A layout gives each entry a slot; a Values type keeps what is in the slots.
// Layouts and portable kernels reach values only through the members that both types here have. A third type is in
// Lamina_ValueTable.hpp.
#pragma once

#include "formats/impl/Lamina_Layout.hpp"

namespace Lamina::Impl {

// A value for every slot. Float storage is a ValueArray<float> in a matrix of doubles.
template <class T>
struct ValueArray {
  using Value = T;
  static constexpr bool is_half = false;
  static constexpr bool is_table = false;
  static constexpr Index first_kept = 0;

  T* data = nullptr;

  // Returns the values for this layout, before their array is allocated.
  static ValueArray for_layout(const Shape& /*layout*/, Symmetry /*symmetry*/) { return {}; }

  template <class Loads = PlainLoads>
  LAMINA_INLINE T load(Index slot) const {
    return Loads::matrix(data + slot);
  }
  // The same values, with slots counted from this one.
  LAMINA_INLINE ValueArray from(Index slot) const { return {data + slot}; }

  LAMINA_INLINE static bool keeps(const Entry& /*entry*/) { return true; }
  LAMINA_INLINE T of(const Entry& entry) const { return data[entry.slot]; }
  LAMINA_INLINE void store(const Entry& entry, const T& value) const { data[entry.slot] = value; }

  template <class Use>
  void with_pointers(const Use& use) {
    use(data);
  }
};

// The upper triangle of a symmetric or Hermitian matrix. It needs a layout whose slots begin with the lower triangle,
// and which knows the slot of each entry's mirror image.
template <class T>
struct HalfValues {
  using Value = T;
  static constexpr bool is_half = true;
  static constexpr bool is_table = false;

  T* data = nullptr;
  Index first_kept = 0;  // the slot of data[0]
  Symmetry symmetry = Symmetry::symmetric;

  template <class Layout>
  static HalfValues for_layout(const Layout& layout, Symmetry symmetry) {
    return {nullptr, layout.lower_triangle_slots(), symmetry};
  }

  template <class Loads = PlainLoads>
  LAMINA_INLINE T load(Index slot) const {
    return Loads::matrix(data + (slot - first_kept));
  }
  LAMINA_INLINE bool conjugates() const { return symmetry == Symmetry::hermitian; }
  // The value of the entry whose mirror image lies in this slot.
  LAMINA_INLINE T mirror_of(Index slot) const { return conjugate_if(conjugates(), load(slot)); }

  LAMINA_INLINE bool keeps(const Entry& entry) const { return entry.slot >= first_kept; }
  LAMINA_INLINE T of(const Entry& entry) const {
    return keeps(entry) ? load(entry.slot) : mirror_of(entry.mirror_slot);
  }
  LAMINA_INLINE void store(const Entry& entry, const T& value) const { data[entry.slot - first_kept] = value; }

  template <class Use>
  void with_pointers(const Use& use) {
    use(data);
  }
};

// A matrix as kernels see it.
template <class LayoutType, class ValuesType>
struct StoredMatrix {
  using Layout = LayoutType;
  using Values = ValuesType;
  using Value = typename Values::Value;

  Layout layout;
  Values values;
  ValueMap map;
  bool portable = false;        // never take a tuned kernel
  bool may_be_rebuilt = false;  // by update_values, with other arrays of values and without its symmetry

  Index value_count() const {
    if constexpr (Values::is_table) {
      return values.count;
    } else {
      return layout.slots() - values.first_kept;
    }
  }
  Strided<const Value> all_values() const { return Strided<const Value>::contiguous(values.data, value_count()); }
};

// The values that a user's View holds. If they are const, the public functions refuse to write them.
template <class T>
ValueArray<std::remove_const_t<T>> value_array(T* data) {
  return {const_cast<std::remove_const_t<T>*>(data)};
}

}  // namespace Lamina::Impl
