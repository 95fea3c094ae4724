// What all layouts share. A layout says where the entries of a pattern lie in an array of values ("slots"). It holds
// plain pointers and includes no Kokkos header, so that portable and tuned kernels read it alike. It offers:
//
//   slots()                      the number of values, padding included
//   pieces(), for_each_entry()   every stored entry once, in pieces of even size: conversions, transposed products
//   lanes(), lane()              products: a lane sums all or a share of one row, through a cursor
//   for_each_pointer()           copies between memory spaces
//
// A cursor has `steps`, index<Loads>(k) and value<Loads>(k), which only load and so can be issued ahead, and
// column(index), called once for each step in order. Padding has the value zero and a valid column.
#pragma once

#include "core/impl/Lamina_Scalar.hpp"
#include "core/impl/Lamina_Strided.hpp"
#include "formats/Lamina_Symmetry.hpp"

namespace Lamina::Impl {

// As in a Matrix Market banner; null for a value that is no Symmetry.
inline const char* name_of(Symmetry symmetry) {
  switch (symmetry) {
    case Symmetry::general: return "general";
    case Symmetry::symmetric: return "symmetric";
    case Symmetry::skew_symmetric: return "skew-symmetric";
    case Symmetry::hermitian: return "hermitian";
  }
  return nullptr;
}

template <class Scalar>
LAMINA_INLINE Scalar mirror_of(const Scalar& value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew_symmetric) return from_parts<Scalar>(-real_part(value), -imag_part(value));
  return conjugate_if(symmetry == Symmetry::hermitian, value);
}

// The lanes that can share a row. It is a property of the layouts, not of the hardware.
inline constexpr int lanes_per_slice = 32;

struct Shape {
  Index rows = 0;
  Index cols = 0;
  Index nnz = 0;
  bool coalesce = false;  // set at each launch: see gpu_schedule

  LAMINA_INLINE bool fits_int32() const { return rows <= max_int32 && cols <= max_int32; }
};

struct Entry {
  Index row;
  Index column;
  Index number;  // its place in compressed-row order
  Index slot;
  bool mirrored = false;  // the slot belongs to the entry across the diagonal
  bool conjugated = false;

  template <class Value>
  LAMINA_INLINE Value value(const Value* values) const {
    return conjugate_if(conjugated, values[slot]);
  }
};

struct LanePlace {
  Index row = -1;     // none if negative
  int sharers = 1;    // lanes of the same group that sum this row ...
  int spacing = 1;    // ... this far apart ...
  bool leads = true;  // ... of which the first adds them up
  Index part = -1;    // where that sum goes, if it is only a part of the row
};

// A row whose parts a second kernel adds up, in order.
struct SplitRow {
  Index row;  // none if negative
  Index first_part;
  Index parts;
};

struct Splits {
  SplitRow* rows = nullptr;
  Index count = 0;
  Index parts = 0;
};

struct PlainLoads {
  template <class T>
  static LAMINA_INLINE T matrix(const T* data) {
    return *data;
  }
  template <class T>
  static LAMINA_INLINE T vector(const T* data) {
    return *data;
  }
};

// Walks parallel arrays of columns and values.
template <class Value>
struct ArrayCursor {
  Indices columns;
  const Value* values;
  Index first;
  Index stride;
  Index steps;

  template <class Loads>
  LAMINA_INLINE Index index(Index k) const {
    return columns[first + k * stride];
  }
  template <class Loads>
  LAMINA_INLINE Value value(Index k) const {
    return Loads::matrix(values + first + k * stride);
  }
  LAMINA_INLINE static Index column(Index index) { return index; }
};

// A lane over every 2^shift-th slot of [first, end).
struct ArrayLane : LanePlace {
  Indices columns;
  Index first = 0;
  Index end = 0;
  int shift = 0;

  template <class Value, class Use>
  LAMINA_INLINE void with_cursor(const Value* values, const Use& use) const {
    const Index stride = Index{1} << shift;
    use(ArrayCursor<Value>{columns, values, first, stride, (end - first + stride - 1) >> shift});
  }
};

// From values in the order of the source of a conversion to entries in compressed-row order.
struct ValueMap {
  Index sources = 0;
  Indices order;                   // the sources, entry by entry ...
  std::int16_t* shifts = nullptr;  // ... or how far each is from its place in that list; neither if all are in place
  Indices starts;                  // each entry's first place in the list; none if no entry has two sources
  bool conjugate = false;

  static ValueMap identity(Index count) {
    ValueMap map;
    map.sources = count;
    return map;
  }

  LAMINA_INLINE bool moves_values() const { return order || shifts != nullptr || starts; }
  LAMINA_INLINE Index start(Index entry) const { return starts ? starts[entry] : entry; }

  LAMINA_INLINE Index source(Index place) const {
    if (order) return order[place];
    return shifts != nullptr ? place + shifts[place] : place;
  }

  template <class Scalar>
  LAMINA_INLINE Scalar gather(const Strided<const Scalar>& values, Index entry) const {
    if (!moves_values()) return conjugate_if(conjugate, values(entry));
    const Index first = start(entry);
    const Index last = start(entry + 1);
    Scalar sum = values(source(first));
    for (Index place = first + 1; place < last; ++place) sum += values(source(place));
    return conjugate_if(conjugate, sum);
  }

  template <class Visit>
  void for_each_pointer(const Visit& visit) {
    visit(order.data);
    visit(shifts);
    visit(starts.data);
  }
};

// A matrix as kernels see it.
template <class LayoutType, class ValueType>
struct StoredMatrix {
  using Layout = LayoutType;
  using Value = std::remove_const_t<ValueType>;

  Layout layout;
  ValueType* values = nullptr;
  ValueMap map;
  bool portable = false;  // never take a tuned kernel

  StoredMatrix<Layout, const Value> as_const() const { return {layout, values, map, portable}; }
  Strided<const Value> all_values() const { return Strided<const Value>::contiguous(values, layout.slots()); }
};

}  // namespace Lamina::Impl
