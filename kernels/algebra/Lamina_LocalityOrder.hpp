#pragma once

#include "formats/impl/Lamina_Transposition.hpp"
#include "kernels/algebra/impl/Lamina_Clustering.hpp"

namespace Lamina {

/// Returns a numbering of the unknowns of the square matrix A that keeps neighbours close, so that a product finds x in
/// the caches. Element i of the View is the old number of the unknown that comes at place i, so `submatrix(exec, A,
/// order, order)` is the reordered matrix.
///
/// A is a CsrMatrix or a KokkosSparse::CrsMatrix, whose pattern may be unsymmetric or disconnected. Synchronises.
/// Throws Error if A is not square, or has 2^31 rows or more.
template <class Exec, class Csr>
auto locality_order(const Exec& exec, const Csr& A) {
  using namespace Impl;
  require_reach<Exec, MemoryOf<Csr>>();
  const CsrLayout graph = stored_csr(A).layout;
  if (graph.rows != graph.cols || graph.rows > max_int32) {
    fail("locality_order", "A is ", graph.rows, " x ", graph.cols, ", but must be square with at most ", max_int32,
         " rows");
  }
  if (is_crs<Csr>) check_csr("locality_order", exec, graph);
  using Order = std::conditional_t<std::is_same_v<DeviceOf<Csr>, DefaultExec>, Kokkos::View<OrdinalOf<Csr>*>,
                                   Kokkos::View<OrdinalOf<Csr>*, DeviceOf<Csr>>>;
  auto order = allocate_view<Order>("Lamina::locality_order", graph.rows, exec);
  order_by_clusters(exec, graph, Indices::of(order.data()));
  return order;
}

}  // namespace Lamina
