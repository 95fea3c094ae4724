#pragma once

#include <array>

#include "core/Lamina_Op.hpp"
#include "core/impl/Lamina_Overlap.hpp"

namespace Lamina::Impl {

// The checks of one call on dense operands. No output may share an element with any other operand, so each is
// checked against those named before it.
class Checks {
 public:
  explicit Checks(const char* operation) : operation_(operation) {}

  template <class T>
  Checks& input(const char* name, const Strided<T>& operand) {
    return add({named_operand(name, operand), false});
  }

  template <class T>
  Checks& output(const char* name, const Strided<T>& operand) {
    check_distinct_elements(operation_, name, operand);
    return add({named_operand(name, operand), true});
  }

  // An input that is known only by its bytes.
  Checks& input(const char* name, const Footprint& bytes) {
    return add({{name, bytes, bytes.length, bytes.lines}, false});
  }

  // Checks the shape of the operand that was added last. `why` says where the numbers come from.
  Checks& shape(Index rows, Index cols, const char* why);

 private:
  struct Operand : NamedOperand {
    bool is_output;
  };

  Checks& add(const Operand& operand);

  const char* operation_;
  std::array<Operand, 8> operands_ = {};  // more than any operation has; `add` checks the bound
  int count_ = 0;
};

inline void check_op(const char* operation, Op op) {
  if (op != Op::none && op != Op::transpose && op != Op::adjoint) {
    fail(operation, "op is ", static_cast<int>(op), ", which is no Lamina::Op");
  }
}

}  // namespace Lamina::Impl
