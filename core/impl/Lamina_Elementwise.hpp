// Sets every element of a dense operand, walking along its shorter stride.
#pragma once

#include "core/impl/Lamina_Parallel.hpp"
#include "core/impl/Lamina_Scalar.hpp"
#include "core/impl/Lamina_Strided.hpp"

namespace Lamina::Impl {

// Treats the output as lines along its shorter stride, which are either its columns or its rows.
template <class T, class Value>
struct AssignLines {
  static constexpr int group = 128;                    // GPU threads that take neighbouring elements
  static constexpr int batch = sizeof(T) > 4 ? 4 : 8;  // all read before any is written, so that the loads overlap
  static constexpr Index host_chunk = 8192;

  Strided<T> lines;
  bool lines_are_rows;
  bool coalesce;
  Value value;

  Index items() const {
    return coalesce ? divide_up(lines.size(), group * batch) * group : divide_up(lines.size(), host_chunk);
  }

  KOKKOS_FORCEINLINE_FUNCTION T value_at(Index place, Index line) const {
    return value(lines_are_rows ? line : place, lines_are_rows ? place : line);
  }

  KOKKOS_FUNCTION void operator()(Index item) const {
#ifndef LAMINA_COMPILING_FOR_DEVICE
    if (!coalesce) return AssignLines(*this).assign_chunk(item);  // no store can alias the members of a copy
#endif
    const Index first = item / group * (group * batch) + item % group;
    Index line = first / lines.rows;
    Index place = first - line * lines.rows;
    T values[batch] = {};
    T* targets[batch] = {};
    LAMINA_UNROLL
    for (int b = 0; b < batch; ++b) {
      if (line < lines.cols) {
        values[b] = value_at(place, line);
        targets[b] = &lines(place, line);
      }
      place += group;
      if (place >= lines.rows) {
        const Index passed = place / lines.rows;
        line += passed;
        place -= passed * lines.rows;
      }
    }
    LAMINA_UNROLL
    for (int b = 0; b < batch; ++b) {
      if (targets[b] != nullptr) *targets[b] = values[b];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void assign_chunk(Index item) const {
    Index left = smaller(host_chunk, lines.size() - item * host_chunk);
    Index place = item * host_chunk % lines.rows;
    for (Index line = item * host_chunk / lines.rows; left > 0; ++line, place = 0) {
      const Index end = smaller(lines.rows, place + left);
      left -= end - place;
      for (; place < end; ++place) lines(place, line) = value_at(place, line);
    }
  }
};

// Sets out(i, j) = value(i, j). `value` may read out(i, j), but no other element of the output.
template <class Exec, class T, class Value>
void assign(const char* label, const Exec& exec, const Strided<T>& out, const Value& value) {
  const bool by_rows = out.cols > 1 && (out.rows == 1 || out.col_stride < out.row_stride);
  const AssignLines<T, Value> body{by_rows ? out.transposed() : out, by_rows, gpu_schedule<Exec>(), value};
  for_each_index(label, exec, body.items(), body);
}

// Reads an element of a matrix, conjugated on request. A matrix with a null pointer reads as zeros.
template <class T>
struct ElementOf {
  Strided<const T> from;
  bool conjugates = false;

  KOKKOS_FUNCTION T operator()(Index i, Index j) const {
    return from.data == nullptr ? T{} : conjugate_if(conjugates, from(i, j));
  }
};

template <class Exec, class T>
void copy_elements(const Exec& exec, const Strided<const T>& from, const Strided<T>& to, bool conjugates = false) {
  assign("Lamina::copy", exec, to, ElementOf<T>{from, conjugates});
}

template <class Exec, class T>
void zero_elements(const Exec& exec, const Strided<T>& out) {
  assign("Lamina::fill_zero", exec, out, ElementOf<T>{});
}

}  // namespace Lamina::Impl
