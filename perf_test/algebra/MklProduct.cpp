// MKL's sparse products, in one call and in stages. The last stage alone is its refill. Neither sorts its rows.
#include "AlgebraPeers.hpp"
#include "MklCalls.hpp"

namespace Bench {
namespace {

class MklProduct : public ProductPeer {
  using Handle = std::unique_ptr<sparse_matrix, decltype(&mkl_sparse_destroy)>;

 public:
  explicit MklProduct(bool in_stages) : in_stages_(in_stages) {}

  Arrays multiply(const Arrays& A, const Arrays& B) override {
    left_.reset(wrapped(A)), right_.reset(wrapped(B));
    sparse_matrix_t product = nullptr;
    if (in_stages_) {
      stage(SPARSE_STAGE_NNZ_COUNT, product);
      stage(SPARSE_STAGE_FINALIZE_MULT, product);
    } else {
      check_mkl(mkl_sparse_spmm(mkl_plain, left_.get(), right_.get(), &product), "mkl_sparse_spmm");
    }
    product_.reset(product);
    sparse_index_base_t base{};
    int rows = 0, cols = 0, *starts = nullptr, *ends = nullptr, *columns = nullptr;
    double* values = nullptr;
    check_mkl(mkl_sparse_d_export_csr(product, &base, &rows, &cols, &starts, &ends, &columns, &values),
              "mkl_sparse_export_csr");
    if (ends != starts + 1) throw std::runtime_error("MKL's product has no row map");
    return {rows, cols, Kokkos::View<int*>(starts, rows + 1), Kokkos::View<int*>(columns, starts[rows]),
            Kokkos::View<double*>(values, starts[rows])};
  }

  void forget() override { product_.reset(); }

  bool refill() override {
    sparse_matrix_t product = product_.get();
    if (in_stages_) stage(SPARSE_STAGE_FINALIZE_MULT, product);
    return in_stages_;
  }

 private:
  static sparse_matrix_t wrapped(const Arrays& A) {
    sparse_matrix_t matrix = nullptr;
    check_mkl(mkl_sparse_d_create_csr(&matrix, SPARSE_INDEX_BASE_ZERO, A.rows, A.cols, A.row_map.data(),
                                      A.row_map.data() + 1, A.entries.data(), A.values.data()),
              "mkl_sparse_create_csr");
    return matrix;
  }

  void stage(sparse_request_t request, sparse_matrix_t& product) const {
    check_mkl(
        mkl_sparse_sp2m(mkl_plain, mkl_general, left_.get(), mkl_plain, mkl_general, right_.get(), request, &product),
        "mkl_sparse_sp2m");
  }

  bool in_stages_;
  Handle left_{nullptr, mkl_sparse_destroy}, right_{nullptr, mkl_sparse_destroy}, product_{nullptr, mkl_sparse_destroy};
};

}  // namespace

std::vector<NamedProductPeer> mkl_products() {
  share_threads_with_mkl();
  return {{"mkl_spmm", [] { return std::make_unique<MklProduct>(false); }},
          {"mkl_sp2m", [] { return std::make_unique<MklProduct>(true); }}};
}

}  // namespace Bench
