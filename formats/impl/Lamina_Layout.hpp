// What all layouts share. A layout gives each entry of a pattern a place, its slot, in the storage of values
// (Lamina_Values.hpp). Slots that no entry has are padding. A layout holds plain pointers and includes no Kokkos
// header, so that portable and tuned kernels read it alike. It derives from Shape, and has these members:
//
//   slots()                        the number of slots
//   pieces()                       the number of pieces, of about equal size, into which the entries are divided
//   for_each_entry(piece, visit)   calls visit(Entry) for each entry of a piece; for updates and transposes
//   lanes()                        the number of lanes; a lane is one thread's work in a product: a row, or a share
//   lane(number)                   that lane; kernels also ask for numbers past the last, whose row must be negative
//   shares_rows()                  whether several lanes may share a row
//   lane_splits()                  the rows that are so long that several teams of threads take parts of them, or {}
//   row_map                        Indices: where each row begins in compressed-row order; see keep_row_map
//   index_bytes_read()             the bytes that a product reads besides the values
//   with_pointers(use)             calls use with all its pointers, which a copy to another memory space replaces
//
// Kernels call those above lane_splits, so they need LAMINA_INLINE. Any extent may be zero.
//
// A lane derives from LanePlace, and its with_cursor(values, use) calls use with a cursor over its slots. ArrayLane and
// ArrayCursor below serve a layout that has a column for each slot. A cursor has `steps`, index<Loads>(k),
// value<Loads>(k) and column(index). The first two functions only load, so a kernel can issue them ahead; column is
// called once for each step, in order. Padding has the value zero, and the layout must give it a valid column.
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

// The most lanes that can share a row. It equals CUDA's warp size, but belongs to the layouts on any hardware.
inline constexpr int lanes_per_slice = 32;

struct Shape {
  Index rows = 0;
  Index cols = 0;
  Index nnz = 0;
  bool coalesce = false;  // neighbouring threads should read neighbouring slots, as on a GPU; set at each launch

  LAMINA_INLINE bool fits_int32() const { return rows <= max_int32 && cols <= max_int32; }
};

struct Entry {
  Index row;
  Index column;
  Index number;  // its place in compressed-row order
  Index slot;
  Index mirror_slot = -1;  // that of the entry across the diagonal, in layouts that can have HalfValues
};

// Where the sum of a lane goes.
struct LanePlace {
  Index row = -1;     // none if negative
  int sharers = 1;    // how many lanes share the row
  int spacing = 1;    // how far apart they are
  bool leads = true;  // whether this is the first of them, which adds up their sums
  Index part = -1;    // if they have only a part of the row, its number
};

// A long row whose parts are summed apart, and then added in order.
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

// For a matrix that is read once. Where a GPU's compiler can say so, x then stays in the caches for longer. A step
// of short indices fills only a part of a cache line, so those are loaded as usual.
struct ReadOnceLoads : PlainLoads {
  template <class T>
  static LAMINA_INLINE T matrix(const T* data) {
    if constexpr (is_compiled_scalar<T> && is_complex<T>) {
      return {matrix(&data->re), matrix(&data->im)};
    } else if constexpr (is_compiled_scalar<T> || std::is_same_v<T, std::uint32_t>) {
      return LAMINA_LOAD_ONCE(data);
    } else {
      return *data;
    }
  }
};

// Walks parallel arrays of columns and values.
template <class Values>
struct ArrayCursor {
  Indices columns;
  Values values;
  Index first;
  Index stride;
  Index steps;

  template <class Loads>
  LAMINA_INLINE Index index(Index k) const {
    return columns[first + k * stride];
  }
  template <class Loads>
  LAMINA_INLINE auto value(Index k) const {
    return values.template load<Loads>(first + k * stride);
  }
  LAMINA_INLINE static Index column(Index index) { return index; }
};

// A lane over every 2^shift-th slot of [first, end).
struct ArrayLane : LanePlace {
  Indices columns;
  Index first = 0;
  Index end = 0;
  int shift = 0;

  template <class Values, class Use>
  LAMINA_INLINE void with_cursor(const Values& values, const Use& use) const {
    const Index stride = Index{1} << shift;
    use(ArrayCursor<Values>{columns, values, first, stride, (end - first + stride - 1) >> shift});
  }
};

// Says which values of a conversion's source (the sources) add up to each entry, in compressed-row order. It lists
// the sources entry by entry, in one of two encodings, or in neither if they are all in place.
struct ValueMap {
  Index sources = 0;
  Indices order;                   // the list itself
  std::int16_t* shifts = nullptr;  // for each place in the list, how far its source is from it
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

  template <class Use>
  void with_pointers(const Use& use) {
    use(order.data, shifts, starts.data);
  }
};

}  // namespace Lamina::Impl
