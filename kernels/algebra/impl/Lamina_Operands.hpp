// What every operation of the sparse algebra does with its operands: it sorts those that need it, and remembers their
// indices, so that a refill can refuse others.
#pragma once

#include <optional>

#include "formats/csr/impl/Lamina_NewCsr.hpp"
#include "formats/impl/Lamina_Source.hpp"
#include "kernels/algebra/impl/Lamina_Sparse.hpp"

namespace Lamina::Impl {

// The index arrays of an operand: a row map and columns, or one list.
struct OperandIndices {
  Shape shape;
  IndexList lists[2];
  std::optional<std::uint64_t> fingerprint;  // a CsrMatrix knows its own

  // Other operands' Views, if they are managed. While a plan holds them, no new array can get their address.
  std::shared_ptr<void> views;

  template <class Exec>
  std::uint64_t hash(const Exec& exec) const {
    return fingerprint ? *fingerprint : key_of_indices(exec, 1, shape, lists[0], lists[1]).fingerprint;
  }

  // What a plan keeps.
  template <class Exec>
  OperandIndices remembered(const Exec& exec) const {
    return {shape, {lists[0], lists[1]}, hash(exec), views};
  }

  bool lie_where(const OperandIndices& other) const {
    const auto same = [&](int i) {
      return lists[i].data.data == other.lists[i].data.data && lists[i].stride == other.lists[i].stride;
    };
    return views != nullptr && same_shape(shape, other.shape) && same(0) && same(1);
  }
};

// A hash would make the host wait for a GPU, so there the same arrays are taken to hold the same indices.
template <class Exec>
void require_same_indices(const char* operation, const char* name, const Exec& exec, const OperandIndices& before,
                          const OperandIndices& now) {
  if (gpu_schedule<Exec>() && !now.fingerprint && before.lie_where(now)) return;
  if (same_shape(before.shape, now.shape) && before.fingerprint == now.hash(exec)) return;
  fail(operation, name, " does not have the indices that the result was made from; for a new result, call ", operation,
       " without its last argument");
}

template <class T>
struct Operand {
  Sparse<const T> matrix;
  OperandIndices indices;
  bool is_known_sorted;
};

struct PlannedOperand {
  OperandIndices indices;

  // For an operand with unsorted rows or repeats: its sorted pattern, and room for the values in that order.
  std::optional<CsrLayout> sorted;
  ValueMap map;
  void* sorted_values = nullptr;

  const CsrLayout& pattern(const CsrLayout& given) const { return sorted ? *sorted : given; }
};

template <class Exec, class T>
PlannedOperand plan_operand(const char* operation, const Exec& exec, Arena& arrays, const Operand<T>& A) {
  PlannedOperand planned;
  if (!A.is_known_sorted) {
    const Pattern pattern = canonical_pattern(operation, exec, arrays, A.matrix.csr);
    if (pattern.csr.row_map.data != A.matrix.csr.row_map.data) {
      arrays.share(pattern.arrays);
      arrays.share(pattern.map_arrays);
      planned = {{}, pattern.csr, pattern.map, arrays.allocate<T>("Lamina::plan::sorted_values", pattern.csr.nnz)};
    }
  }
  planned.indices = A.indices.remembered(exec);
  // Its owner may yet sort it in place, which only a hash would notice.
  if (planned.sorted) planned.indices.views = nullptr;
  return planned;
}

// Sets the values of `to` through a map from those of its source.
template <class Exec, class T>
void gather_values_into(const Exec& exec, const Sparse<T>& to, const ValueMap& map, const Strided<const T>& from) {
  using Stored = StoredMatrix<CsrLayout, ValueArray<T>>;
  ValueKernels<Exec, Stored, T>::store(exec, Stored{to.csr, {to.values}, map}, from);
}

template <class Exec, class T>
Sparse<const T> in_sorted_rows(const Exec& exec, const PlannedOperand& planned, const Operand<T>& A) {
  if (!planned.sorted) return A.matrix;
  const Sparse<T> sorted{*planned.sorted, static_cast<T*>(planned.sorted_values)};
  gather_values_into(exec, sorted, planned.map, A.matrix.all_values());
  return sorted.as_const();
}

template <class Exec, class T>
void check_refill(const char* operation, const char* name, const Exec& exec, const PlannedOperand& planned,
                  const Operand<T>& A, const Sparse<T>& result) {
  require_same_indices(operation, name, exec, planned.indices, A.indices);
  if (overlap(footprint(result.all_values()), footprint(A.matrix.all_values())))
    fail(operation, "the result shares elements with ", name, ", but a refill cannot work in place");
}

// The base of an operation on two matrices. An operation adds `name`, a type Plan, and the members plan and fill.
// plan(plan, result) allocates the result and finds its row map; fill(plan, result, with_columns) sets its values, and
// on request its columns, unless `plan` has done that.
struct PlanOfTwo : RefillPlan {
  PlannedOperand operands[2];
};

template <class Exec, class T>
struct OperationOnTwo {
  using Scalar = T;

  const Exec& exec;
  Operand<T> operands[2];

  void plan_operands(PlanOfTwo& plan) const {
    for (const int i : {0, 1}) plan.operands[i] = plan_operand(plan.operation, exec, plan.arrays, operands[i]);
  }

  void check(const PlanOfTwo& plan, const Sparse<T>& result) const {
    const char* const names[] = {"the first matrix", "the second matrix"};
    for (const int i : {0, 1}) check_refill(plan.operation, names[i], exec, plan.operands[i], operands[i], result);
  }

  const Shape& shape(int i) const { return operands[i].matrix.csr; }
  CsrLayout pattern(const PlanOfTwo& plan, int i) const { return plan.operands[i].pattern(operands[i].matrix.csr); }
  Sparse<const T> sorted(const PlanOfTwo& plan, int i) const {
    return in_sorted_rows(exec, plan.operands[i], operands[i]);
  }
};

inline std::string size_text(const Shape& shape) { return text(shape.rows, " x ", shape.cols); }

// Throws unless all indices of the list lie in [0, end). Waits.
template <class Exec>
LAMINA_HOLDS_LAMBDAS void check_list(const char* operation, const char* name, const Exec& exec, const IndexList& list,
                                     Index end, const char* of_what) {
  const auto bad = min_over(
      "Lamina::check::list", exec, list.count,
      KOKKOS_LAMBDA(Index i) { return list[i] < 0 || list[i] >= end ? i : Index{nowhere}; });
  if (bad == nowhere) return;
  fail(operation, name, "(", bad, ") is ", read_index(exec, list.data, bad * list.stride), ", but A has ", end, " ",
       of_what);
}

}  // namespace Lamina::Impl
