// A DistributedMatrix as the operations on matrices see it. They visit it like a Stored form, and so reach what is
// here wherever they were declared.
#pragma once

#include "kernels/distributed/impl/Lamina_HaloProduct.hpp"
#include "kernels/optimize/impl/Lamina_AnyFormat.hpp"

namespace Lamina::Impl {

// This rank's rows, by the columns whose elements of x it has.
struct DistributedLayout : Shape {};

template <class Scalar>
struct DistributedForm {
  using Layout = DistributedLayout;
  using Value = Scalar;

  Layout layout;
  const AnyForm<Scalar>& own;
  const AnyForm<Scalar>& off_rank;
  const Halo& halo;

  DistributedForm as_const() const { return *this; }
  // No View can share elements with them.
  Strided<const Scalar> all_values() const { return {}; }
};

template <class Exec, class Scalar, class V>
void multiply(const Exec& exec, Op op, const DistributedForm<Scalar>& A, const Product<V>& product,
              const Scratch& scratch) {
  if (product.dot != nullptr) require_columns_like_rows("spmv_dot", A.halo.own, "x^H A x");
  const auto multiply_part = [&](Part part, const Product<V>& operands) {
    visit_form(part == Part::own ? A.own : A.off_rank,
               [&](const auto& stored) { multiply(exec, op, stored.as_const(), operands, scratch); });
  };
  if (A.halo.has_neighbours() && product.vectors() > 0) {
    HaloProduct<Exec, V>::run(exec, scratch, A.halo, op, product, std::cref(multiply_part));
  } else {
    multiply_part(Part::own, product);
  }
  if (product.dot == nullptr) return;
  RankSums<Exec, V>::add_up("spmv_dot", exec, scratch, A.halo.communicator.impl_others(),
                            OwnSums<V>{Strided<V>::contiguous(product.dot, 1)});
}

template <class Exec, class Scalar>
struct ValueKernels<Exec, DistributedLayout, Scalar, Scalar> {
  template <class Form>
  using Of = ValueKernels<Exec, typename Form::Layout, typename Form::Value, Scalar>;

  static void zero(const Exec& exec, const DistributedForm<Scalar>& A) {
    for (const AnyForm<Scalar>* part : {&A.own, &A.off_rank})
      visit_form(*part, [&](const auto& stored) { Of<std::decay_t<decltype(stored)>>::zero(exec, stored); });
  }

  static void diagonal(const Exec& exec, const DistributedForm<Scalar>& A, const Strided<Scalar>& d) {
    require_columns_like_rows("diagonal", A.halo.own, "the diagonal of a DistributedMatrix");
    visit_form(A.own,
               [&](const auto& stored) { Of<std::decay_t<decltype(stored)>>::diagonal(exec, stored.as_const(), d); });
  }

  static void write_out(const Exec&, const DistributedForm<Scalar>&, const Export<Scalar>&) {
    static_assert(sizeof(Exec) == 0,
                  "Lamina: a DistributedMatrix cannot be converted, transposed or written; use the rows that it was "
                  "made from.");
  }
};

}  // namespace Lamina::Impl
