#include "core/impl/Lamina_Checks.hpp"

namespace Lamina::Impl {

Checks& Checks::shape(Index rows, Index cols, const char* why) {
  const Operand& last = operands_[count_ - 1];
  if (last.rows != rows || last.cols != cols) {
    fail(operation_, last.name, " is ", last.rows, " x ", last.cols, ", but must be ", rows, " x ", cols, " (", why,
         ")");
  }
  return *this;
}

Checks& Checks::add(const Operand& operand) {
  for (int i = 0; i < count_; ++i) {
    const Operand& output = operand.is_output ? operand : operands_[i];
    const Operand& other = operand.is_output ? operands_[i] : operand;
    if (output.is_output) check_disjoint(operation_, output, other);
  }
  operands_.at(count_++) = operand;
  return *this;
}

}  // namespace Lamina::Impl
