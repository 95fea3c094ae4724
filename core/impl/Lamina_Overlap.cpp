// Decides whether two strided operands share an element, by arithmetic on their strides.
#include "core/impl/Lamina_Overlap.hpp"

namespace Lamina::Impl {
namespace {

// `count` items of `size` bytes, `step` bytes apart. It describes the elements of a line, or the lines of an operand.
struct Run {
  Index start;
  Index size;
  Index count;
  Index step;

  Index span() const { return (count - 1) * step + size; }
};

Index divide_down(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }

// Whether test(start of an item of a, start of an item of b) holds for any two items whose bytes intersect.
template <class Test>
bool any_pair(Run a, const Run& b, const Test& test) {
  if (a.start >= b.start + b.span() || b.start >= a.start + a.span()) return false;
  const auto against_b = [&](Index start, Index first, Index last) {
    if (b.step == 0) return start < b.start + b.size && b.start < start + a.size && test(start, b.start);
    first = larger(first, divide_down(start - b.start - b.size, b.step) + 1);
    last = smaller(last, divide_down(start + a.size - 1 - b.start, b.step));
    for (Index j = first; j <= last; ++j) {
      if (test(start, b.start + j * b.step)) return true;
    }
    return false;
  };
  // With equal steps only the difference of two item numbers matters.
  if (a.step == b.step) return against_b(a.start, 1 - a.count, b.count - 1);
  if (a.step == 0) a.count = 1;
  for (Index i = 0; i < a.count; ++i) {
    if (against_b(a.start + i * a.step, 0, b.count - 1)) return true;
  }
  return false;
}

Run elements(const Footprint& a, Index start) {
  if (a.step == a.element) return {start, a.length * a.element, 1, 0};
  return {start, a.element, a.length, a.step};
}

Run lines(const Footprint& a) { return {a.start, elements(a, 0).span(), a.lines, a.line_step}; }

// any_pair loops over the items of its first run, so the shorter run is passed first.
template <class Test>
bool any_pair_from_shorter(const Run& a, const Run& b, const Test& test) {
  if (a.count <= b.count) return any_pair(a, b, test);
  return any_pair(b, a, [&](Index in_b, Index in_a) { return test(in_a, in_b); });
}

}  // namespace

bool overlap(const Footprint& a, const Footprint& b) {
  if (a.length == 0 || a.lines == 0 || b.length == 0 || b.lines == 0) return false;
  return any_pair_from_shorter(lines(a), lines(b), [&](Index line_a, Index line_b) {
    return any_pair_from_shorter(elements(a, line_a), elements(b, line_b), [](Index, Index) { return true; });
  });
}

bool overlaps_itself(const Footprint& a) {
  if (a.length == 0 || a.lines == 0) return false;
  if (a.length > 1 && a.step == 0) return true;
  Footprint first = a;
  first.lines = 1;
  Footprint rest = a;
  rest.start += a.line_step;
  rest.lines -= 1;
  return overlap(first, rest);
}

void check_disjoint(const char* operation, const NamedOperand& output, const NamedOperand& other) {
  if (overlap(output.footprint, other.footprint)) {
    fail(operation, "the output ", output.name, " (", output.rows, " x ", output.cols, ") shares elements with ",
         other.name, " (", other.rows, " x ", other.cols, ")");
  }
}

}  // namespace Lamina::Impl
