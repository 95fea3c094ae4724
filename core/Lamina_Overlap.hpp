// Exact tests for shared elements: interleaved windows of one array are valid operands.
#pragma once

#include "Lamina_Error.hpp"
#include "Lamina_Strided.hpp"

namespace Lamina::Impl {

// The bytes of an operand: `lines` lines of `length` elements.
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

template <class T, class U>
void check_disjoint(const char* operation, const char* output_name, const Strided<T>& output, const char* input_name,
                    const Strided<U>& input) {
  if (overlap(footprint(output), footprint(input))) {
    fail(operation, "the output ", output_name, " (", output.rows, " x ", output.cols, ") shares elements with ",
         input_name, " (", input.rows, " x ", input.cols, ")");
  }
}

template <class T>
void check_distinct_elements(const char* operation, const char* name, const Strided<T>& output) {
  if (overlaps_itself(footprint(output))) {
    fail(operation, "the output ", name, " (", output.rows, " x ", output.cols, ", strides ", output.row_stride,
         " and ", output.col_stride, ") holds an element more than once");
  }
}

}  // namespace Lamina::Impl
