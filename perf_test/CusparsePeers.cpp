// The cuSPARSE products that Lamina's sparse product is timed against.
#include <memory>

#include "CusparseCalls.hpp"
#include "Peers.hpp"

namespace Bench {

constexpr int slice_height = 32;

template <class Scalar>
constexpr cudaDataType data_type = std::is_same_v<Scalar, float>    ? CUDA_R_32F
                                   : std::is_same_v<Scalar, double> ? CUDA_R_64F
                                                                    : CUDA_C_64F;

// One prepared cuSPARSE product, once `matrix` is set.
template <class Scalar>
struct CusparseProduct {
  static constexpr cudaDataType type = data_type<Scalar>;
  static constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

  Problem<Scalar> p;
  Scalar one = 1;
  Scalar zero = 0;
  cusparseHandle_t handle = nullptr;
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  cusparseDnMatDescr_t xs = nullptr;
  cusparseDnMatDescr_t ys = nullptr;
  Kokkos::View<char*> buffer;

  explicit CusparseProduct(const Problem<Scalar>& problem) : p(problem) {
    check(cusparseCreate(&handle));
    check(cusparseSetStream(handle, Exec().cuda_stream()));
    check(cusparseCreateDnVec(&x, p.transposed ? p.rows : p.cols, p.x.data(), type));
    check(cusparseCreateDnVec(&y, p.transposed ? p.cols : p.rows, p.y.data(), type));
    const cusparseOrder_t order = p.row_major ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
    check(cusparseCreateDnMat(&xs, p.cols, p.vectors, p.row_major ? p.vectors : p.cols, p.x.data(), type, order));
    check(cusparseCreateDnMat(&ys, p.rows, p.vectors, p.row_major ? p.vectors : p.rows, p.y.data(), type, order));
  }

  CusparseProduct(const CusparseProduct&) = delete;
  CusparseProduct& operator=(const CusparseProduct&) = delete;

  ~CusparseProduct() {
    cusparseDestroyDnMat(ys);
    cusparseDestroyDnMat(xs);
    cusparseDestroyDnVec(y);
    cusparseDestroyDnVec(x);
    cusparseDestroySpMat(matrix);
    cusparseDestroy(handle);
  }

  void reserve(std::size_t bytes) { buffer = Kokkos::View<char*>("cusparse buffer", bytes + 1); }
};

template <class Scalar>
using Shared = std::shared_ptr<CusparseProduct<Scalar>>;

template <class Scalar>
Shared<Scalar> in_csr(const Problem<Scalar>& p) {
  auto s = std::make_shared<CusparseProduct<Scalar>>(p);
  check(cusparseCreateCsr(&s->matrix, p.rows, p.cols, p.values.extent(0), p.row_map.data(), p.entries.data(),
                          p.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, s->type));
  return s;
}

template <class Scalar>
Peer vector_peer(const char* name, const Shared<Scalar>& s, cusparseSpMVAlg_t algorithm) {
  const auto call = [s, algorithm](auto function, auto last) {
    const cusparseOperation_t op = s->p.transposed ? CUSPARSE_OPERATION_TRANSPOSE : s->plain;
    check(function(s->handle, op, &s->one, s->matrix, s->x, &s->zero, s->y, s->type, algorithm, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  s->reserve(bytes);
#if CUDART_VERSION >= 12040
  if (algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2)
    call(cusparseSpMV_preprocess, s->buffer.data());
#endif
  const auto redirect = [s](void* x, void* y) {
    check(cusparseDnVecSetValues(s->x, x));
    check(cusparseDnVecSetValues(s->y, y));
  };
  return {name, [s, call] { call(cusparseSpMV, s->buffer.data()); }, redirect};
}

template <class Scalar>
Peer vectors_peer(const char* name, const Shared<Scalar>& s, cusparseSpMMAlg_t algorithm) {
  const auto call = [s, algorithm](auto function, auto last) {
    check(
        function(s->handle, s->plain, s->plain, &s->one, s->matrix, s->xs, &s->zero, s->ys, s->type, algorithm, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMM_bufferSize, &bytes);
  s->reserve(bytes);
  call(cusparseSpMM_preprocess, s->buffer.data());
  return {name, [s, call] { call(cusparseSpMM, s->buffer.data()); }};
}

#if CUDART_VERSION >= 12010
// Returns null for a large matrix whose padding alone, at 4 bytes a slot, would take more memory than its CSR form.
template <class Scalar>
Shared<Scalar> in_sliced_ell(const Problem<Scalar>& csr) {
  const auto row_map = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), csr.row_map);
  const int slices = (csr.rows - 1) / slice_height + 1;
  const Kokkos::View<int*> starts("starts", slices + 1);
  const auto host_starts = Kokkos::create_mirror_view(starts);
  const auto nnz = static_cast<std::int64_t>(csr.values.extent(0));
  std::int64_t slots = 0;
  for (int slice = 0; slice < slices; ++slice) {
    int width = 0;
    for (int row = slice * slice_height; row < csr.rows && row / slice_height == slice; ++row) {
      width = std::max(width, row_map(row + 1) - row_map(row));
    }
    slots += std::int64_t{width} * slice_height;
    host_starts(slice + 1) = static_cast<int>(slots);
  }
  if (slots > INT32_MAX || (slots > 6 * nnz && slots > 1 << 24)) return nullptr;
  Kokkos::deep_copy(starts, host_starts);
  const Kokkos::View<int*> columns("columns", slots);
  const Kokkos::View<Scalar*> values("values", slots);
  Kokkos::deep_copy(columns, -1);
  Kokkos::parallel_for(
      "sliced ell", csr.rows, KOKKOS_LAMBDA(int row) {
        std::int64_t slot = starts(row / slice_height) + row % slice_height;
        for (int entry = csr.row_map(row); entry < csr.row_map(row + 1); ++entry, slot += slice_height) {
          columns(slot) = csr.entries(entry);
          values(slot) = csr.values(entry);
        }
      });
  auto s = std::make_shared<CusparseProduct<Scalar>>(
      Problem<Scalar>{csr.rows, csr.cols, starts, columns, values, csr.x, csr.y, 1, false, csr.transposed});
  check(cusparseCreateSlicedEll(&s->matrix, csr.rows, csr.cols, nnz, slots, slice_height, starts.data(), columns.data(),
                                values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                s->type));
  return s;
}
#endif

template <class Scalar>
std::vector<Peer> cusparse_peers(const Problem<Scalar>& p) {
  if (p.vectors > 1) {
    return {vectors_peer("cusparse_spmm_alg1", in_csr(p), CUSPARSE_SPMM_CSR_ALG1),
            vectors_peer("cusparse_spmm_alg2", in_csr(p), CUSPARSE_SPMM_CSR_ALG2),
            vectors_peer("cusparse_spmm_alg3", in_csr(p), CUSPARSE_SPMM_CSR_ALG3)};
  }
  std::vector<Peer> peers{vector_peer("cusparse_csr_alg1", in_csr(p), CUSPARSE_SPMV_CSR_ALG1),
                          vector_peer("cusparse_csr_alg2", in_csr(p), CUSPARSE_SPMV_CSR_ALG2)};
#if CUDART_VERSION >= 12010
  if (const auto sell = in_sliced_ell(p))
    peers.push_back(vector_peer("cusparse_sliced_ell", sell, CUSPARSE_SPMV_SELL_ALG1));
#endif
  return peers;
}

template std::vector<Peer> cusparse_peers(const Problem<float>&);
template std::vector<Peer> cusparse_peers(const Problem<double>&);
template std::vector<Peer> cusparse_peers(const Problem<Complex>&);

}  // namespace Bench
