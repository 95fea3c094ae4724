#pragma once

#include "OnDevice.hpp"
#include "PlainDense.hpp"

namespace Testing {

// Every multivector operation that promises not to wait, with all its operands on the device.
struct VectorCalls {
  static constexpr int rows = 5000;

  Exec exec;
  Lamina::MultiVector<double> all{exec, "all", rows, 80};
  Lamina::MultiVector<double> with_b =
      all.with_inner_product(Lamina::optimize(exec, csr_of(inner_product_matrix(rows, false))));
  Kokkos::View<double**, Kokkos::LayoutLeft> small{"small", 40, 40};
  Kokkos::View<double*> list{"list", 40};
  Kokkos::View<double> scalar{"scalar"};

  void queue_all() const {
    Lamina::set_random(exec, all, 3);
    for (const auto& vectors : {all, with_b}) {
      for (const int k : {5, 40}) {
        const auto V = vectors.columns(0, k), W = vectors.columns(k, 2 * k);
        const auto H = Kokkos::subview(small, std::pair(0, k), std::pair(0, k));
        const auto h = Kokkos::subview(list, std::pair(0, k));
        Lamina::normalize(exec, V);
        Lamina::dot(exec, V, W, H);
        Lamina::dot(exec, V, W.column(0), h);
        for (const auto kind : {Lamina::Norm::one, Lamina::Norm::infinity, Lamina::Norm::frobenius})
          Lamina::norm(exec, V, kind, scalar);
        Lamina::mult(exec, scalar, V, H, 1, W);
        Lamina::mult(exec, 1, V, h, scalar, W.column(1));
        Lamina::mult_in_place(exec, Lamina::Op::transpose, W, H);
        Lamina::column_dots(exec, V, W, h);
        Lamina::axpby(exec, h, V, scalar, W);
        Lamina::column_norms(exec, W, h);
        Lamina::scale(exec, h, W);
        Lamina::normalize(exec, W.columns(0, 4), Kokkos::subview(list, std::pair(0, 4)));
        Lamina::copy(exec, V.column(0), W.column(2));
        for (const auto method : {Lamina::GramSchmidt::classical, Lamina::GramSchmidt::modified}) {
          Lamina::orthogonalize_and_normalize(exec, V, W.column(1), h, scalar, {method});
        }
      }
    }
  }

  Numbers results() const { return vector_of(Kokkos::View<double*>(all.view().data(), all.view().size())); }
};

}  // namespace Testing
