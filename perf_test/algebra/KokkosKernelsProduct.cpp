// Kokkos Kernels' sparse product. Its numeric phase alone is its refill.
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>
#include <optional>

#include "AlgebraPeers.hpp"

namespace Bench {
namespace {

class KokkosKernelsProduct : public ProductPeer {
  using Memory = Exec::memory_space;
  using Crs = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Memory>, void, int>;

 public:
  Arrays multiply(const Arrays& A, const Arrays& B) override {
    handle_.emplace();
    handle_->create_spgemm_handle(KokkosSparse::SPGEMM_KK);
    left_ = wrapped(A), right_ = wrapped(B);
    KokkosSparse::spgemm_symbolic(*handle_, left_, false, right_, false, product_);
    refill();
    const Kokkos::View<int*> row_map(const_cast<int*>(product_.graph.row_map.data()), product_.graph.row_map.size());
    return {A.rows, B.cols, row_map, product_.graph.entries, product_.values};
  }

  void forget() override { handle_.reset(), left_ = right_ = product_ = Crs(); }

  bool refill() override {
#if KOKKOS_VERSION >= 40000
    KokkosSparse::spgemm_numeric(*handle_, left_, false, right_, false, product_);
#else
    // In these versions, the call on matrices destroys the handle.
    KokkosSparse::Experimental::spgemm_numeric(&*handle_, left_.numRows(), right_.numRows(), right_.numCols(),
                                               left_.graph.row_map, left_.graph.entries, left_.values, false,
                                               right_.graph.row_map, right_.graph.entries, right_.values, false,
                                               product_.graph.row_map, product_.graph.entries, product_.values);
#endif
    return true;
  }

 private:
  static Crs wrapped(const Arrays& A) { return Crs("peer", A.rows, A.cols, A.nnz(), A.values, A.row_map, A.entries); }

  std::optional<KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory>> handle_;
  Crs left_, right_, product_;
};

}  // namespace

NamedProductPeer kokkos_kernels_product() {
  return {"kokkos_kernels", [] { return std::make_unique<KokkosKernelsProduct>(); }};
}

}  // namespace Bench
