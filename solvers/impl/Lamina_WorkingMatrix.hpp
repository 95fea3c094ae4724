// The matrix that a solver iterates with. Of a matrix in CSR, it is a copy in whatever lossless way is fastest, and
// perhaps in another numbering. Any other matrix or operator is used as it is.
#pragma once

#include "solvers/impl/Lamina_GivenMatrix.hpp"
#include "solvers/impl/Lamina_OptimizedCopy.hpp"
#include "solvers/impl/Lamina_OrderedPattern.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
class WorkingMatrix {
 public:
  // Only a matrix in CSR has a pattern. Synchronises.
  WorkingMatrix(const Exec& exec, const GivenMatrix<Exec, T>& given, const std::optional<OrderedPattern>& ordered,
                bool is_hermitian)
      : op_(given.op) {
    if (!ordered) return;
    numbering_ = ordered->numbering;
    arrays_ = ordered->numbering_arrays;
    // Only a stencil gains from half storage.
    copy_ = {exec, ordered->source(*given.csr), {true, is_hermitian && ordered->is_stencil}};
    op_ = copy_.op();
  }

  // For a matrix with the same pattern. Synchronises.
  void update_values(const Exec& exec, const GivenMatrix<Exec, T>& given) {
    if (copy_) return copy_.update_values(exec, given.csr->all_values());
    op_ = given.op;
  }

  const AnyOperator<T>& op() const { return op_; }
  const OptimizedCopy<Exec, T>& copy() const { return copy_; }
  const Numbering& numbering() const { return numbering_; }
  std::size_t bytes() const { return arrays_.bytes() + copy_.bytes(); }

  std::string describe() const {
    if (!copy_) return "as it was given";
    return text("a copy in the format ", copy_.describe(), numbering_.old_of_new ? ", renumbered" : "");
  }

 private:
  AnyOperator<T> op_;
  Arena arrays_;
  Numbering numbering_;
  OptimizedCopy<Exec, T> copy_;
};

template <class Exec, class T>
std::optional<OrderedPattern> pattern_of(const Exec& exec, const GivenMatrix<Exec, T>& given) {
  return given.csr ? std::optional(OrderedPattern::of(exec, given.csr->csr)) : std::nullopt;
}

}  // namespace Lamina::Impl
