// Tests whether operands share elements. Comparing address ranges would wrongly reject interleaved parts of one array.
#pragma once

#include "core/impl/Lamina_Messages.hpp"
#include "core/impl/Lamina_Strided.hpp"

namespace Lamina::Impl {

// The memory of an operand: `lines` columns or rows of `length` elements each. The other members count bytes.
struct Footprint {
  Index start = 0;
  Index element = 0;
  Index length = 0;
  Index step = 0;
  Index lines = 0;
  Index line_step = 0;
};

template <class T>
Footprint footprint(const Strided<T>& a) {
  constexpr auto size = static_cast<Index>(sizeof(T));
  const auto start = static_cast<Index>(reinterpret_cast<std::intptr_t>(a.data));
  if (a.cols <= 1 || (a.rows > 1 && a.row_stride <= a.col_stride)) {
    return {start, size, a.rows, a.row_stride * size, a.cols, a.col_stride * size};
  }
  return {start, size, a.cols, a.col_stride * size, a.rows, a.row_stride * size};
}

bool overlap(const Footprint& a, const Footprint& b);
bool overlaps_itself(const Footprint& a);

struct NamedOperand {
  const char* name;
  Footprint footprint;
  Index rows;
  Index cols;
};

template <class T>
NamedOperand named_operand(const char* name, const Strided<T>& a) {
  return {name, footprint(a), a.rows, a.cols};
}

void check_disjoint(const char* operation, const NamedOperand& output, const NamedOperand& other);

template <class T, class U>
void check_disjoint(const char* operation, const char* output_name, const Strided<T>& output, const char* input_name,
                    const Strided<U>& input) {
  check_disjoint(operation, named_operand(output_name, output), named_operand(input_name, input));
}

template <class T>
void check_distinct_elements(const char* operation, const char* name, const Strided<T>& output) {
  if (overlaps_itself(footprint(output))) {
    fail(operation, "the output ", name, " (", output.rows, " x ", output.cols, ", strides ", output.row_stride,
         " and ", output.col_stride, ") holds an element more than once");
  }
}

}  // namespace Lamina::Impl
