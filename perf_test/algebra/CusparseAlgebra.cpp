// cuSPARSE's products, sum, transposition and sort of triplets.
#include <array>

#include "AlgebraPeers.hpp"
#include "CusparseCalls.hpp"

namespace Bench {

constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr cusparseIndexBase_t from_zero = CUSPARSE_INDEX_BASE_ZERO;
constexpr double one = 1, zero = 0;

// A handle, and buffers that only grow.
struct Cusparse {
  cusparseHandle_t handle = nullptr;
  std::array<Kokkos::View<char*>, 5> buffers;

  Cusparse() {
    check(cusparseCreate(&handle));
    check(cusparseSetStream(handle, Exec().cuda_stream()));
  }
  Cusparse(const Cusparse&) = delete;
  Cusparse& operator=(const Cusparse&) = delete;
  ~Cusparse() { cusparseDestroy(handle); }

  void* buffer(int number, std::size_t bytes) {
    if (buffers[number].size() <= bytes) {
      buffers[number] = {};
      buffers[number] = Arrays::uninitialised<char>(static_cast<std::int64_t>(bytes) + 1);
    }
    return buffers[number].data();
  }
};

class CusparseSpgemm : public ProductPeer {
 public:
  CusparseSpgemm(cusparseSpGEMMAlg_t algorithm, bool reuses) : algorithm_(algorithm), reuses_(reuses) {}

  Arrays multiply(const Arrays& A, const Arrays& B) override {
    product_ = Arrays::with_rows(A.rows, B.cols);
    A_ = described(A), B_ = described(B), C_ = described(product_);
    cusparseSpGEMMDescr_t plan = nullptr;
    check(cusparseSpGEMM_createDescr(&plan));
    plan_.reset(plan, cusparseSpGEMM_destroyDescr);
    reuses_ ? multiply_for_reuse() : multiply_once();
    return product_;
  }

  void forget() override { product_ = {}, plan_ = nullptr; }

  bool refill() override {
    if (reuses_) check(with_values(cusparseSpGEMMreuse_compute));
    return reuses_;
  }

 private:
  using Described = std::shared_ptr<cusparseSpMatDescr>;

  static Described described(const Arrays& A) {
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, A.rows, A.cols, A.nnz(), A.row_map.data(), A.entries.data(), A.values.data(),
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, from_zero, CUDA_R_64F));
    return {matrix, cusparseDestroySpMat};
  }

  template <class Call, class... Rest>
  cusparseStatus_t with_values(Call call, Rest... rest) {
    return call(library_.handle, plain, plain, &one, A_.get(), B_.get(), &zero, C_.get(), CUDA_R_64F, algorithm_,
                plan_.get(), rest...);
  }

  template <class Call, class... Rest>
  cusparseStatus_t with_patterns(Call call, Rest... rest) {
    return call(library_.handle, plain, plain, A_.get(), B_.get(), C_.get(), algorithm_, plan_.get(), rest...);
  }

  void allocate_product() {
    std::int64_t rows = 0, cols = 0, nnz = 0;
    check(cusparseSpMatGetSize(C_.get(), &rows, &cols, &nnz));
    product_.allocate_entries(nnz);
    check(cusparseCsrSetPointers(C_.get(), product_.row_map.data(), product_.entries.data(), product_.values.data()));
  }

  // Each step is called first for the size of its buffer, and then with the buffer.
  void multiply_once() {
    std::array<std::size_t, 3> bytes{};
    check(with_values(cusparseSpGEMM_workEstimation, &bytes[0], nullptr));
    check(with_values(cusparseSpGEMM_workEstimation, &bytes[0], library_.buffer(0, bytes[0])));
    if (algorithm_ == CUSPARSE_SPGEMM_ALG1) {
      check(with_values(cusparseSpGEMM_compute, &bytes[1], nullptr));
    } else {
      constexpr float chunk_fraction = 0.2F;
      check(with_values(cusparseSpGEMM_estimateMemory, chunk_fraction, &bytes[2], nullptr, nullptr));
      check(with_values(cusparseSpGEMM_estimateMemory, chunk_fraction, &bytes[2], library_.buffer(2, bytes[2]),
                        &bytes[1]));
    }
    check(with_values(cusparseSpGEMM_compute, &bytes[1], library_.buffer(1, bytes[1])));
    allocate_product();
    check(with_values(cusparseSpGEMM_copy));
  }

  void multiply_for_reuse() {
    std::array<std::size_t, 5> bytes{};
    const auto buffer = [&](int number) { return library_.buffer(number, bytes[number]); };
    check(with_patterns(cusparseSpGEMMreuse_workEstimation, &bytes[0], nullptr));
    check(with_patterns(cusparseSpGEMMreuse_workEstimation, &bytes[0], buffer(0)));
    check(with_patterns(cusparseSpGEMMreuse_nnz, &bytes[1], nullptr, &bytes[2], nullptr, &bytes[3], nullptr));
    check(with_patterns(cusparseSpGEMMreuse_nnz, &bytes[1], buffer(1), &bytes[2], buffer(2), &bytes[3], buffer(3)));
    allocate_product();
    check(with_patterns(cusparseSpGEMMreuse_copy, &bytes[4], nullptr));
    check(with_patterns(cusparseSpGEMMreuse_copy, &bytes[4], buffer(4)));
    refill();
  }

  cusparseSpGEMMAlg_t algorithm_;
  bool reuses_;
  Cusparse library_;
  Described A_, B_, C_;
  std::shared_ptr<cusparseSpGEMMDescr> plan_;
  Arrays product_;
};

std::vector<NamedProductPeer> vendor_products() {
  const auto peer = [](const char* name, cusparseSpGEMMAlg_t algorithm, bool reuses) {
    return NamedProductPeer{name, [=] { return std::make_unique<CusparseSpgemm>(algorithm, reuses); }};
  };
  return {peer("cusparse_alg1", CUSPARSE_SPGEMM_ALG1, false), peer("cusparse_alg2", CUSPARSE_SPGEMM_ALG2, false),
          peer("cusparse_alg3", CUSPARSE_SPGEMM_ALG3, false),
          peer("cusparse_reuse", CUSPARSE_SPGEMM_CSR_ALG_NONDETERMINITIC, true),
          peer("cusparse_reuse_deterministic", CUSPARSE_SPGEMM_CSR_ALG_DETERMINITIC, true)};
}

std::vector<AlgebraPeer> sum_peers(const Arrays& A, const Arrays& B) {
  cusparseMatDescr_t created = nullptr;
  check(cusparseCreateMatDescr(&created));
  const std::shared_ptr<cusparseMatDescr> general(created, cusparseDestroyMatDescr);
  const auto run = [=, library = std::make_shared<Cusparse>()] {
    Arrays S = Arrays::with_rows(A.rows, A.cols);
    const auto with_all = [&](auto call, auto last) {
      check(call(library->handle, A.rows, A.cols, &one, general.get(), A.nnz(), A.values.data(), A.row_map.data(),
                 A.entries.data(), &one, general.get(), B.nnz(), B.values.data(), B.row_map.data(), B.entries.data(),
                 general.get(), S.values.data(), S.row_map.data(), S.entries.data(), last));
    };
    std::size_t bytes = 0;
    with_all(cusparseDcsrgeam2_bufferSizeExt, &bytes);
    int nnz = 0;
    check(cusparseXcsrgeam2Nnz(library->handle, A.rows, A.cols, general.get(), A.nnz(), A.row_map.data(),
                               A.entries.data(), general.get(), B.nnz(), B.row_map.data(), B.entries.data(),
                               general.get(), S.row_map.data(), &nnz, library->buffer(0, bytes)));
    S.allocate_entries(nnz);
    with_all(cusparseDcsrgeam2, library->buffer(0, bytes));
    return S;
  };
  return {{"cusparse", run}};
}

std::vector<AlgebraPeer> transpose_peers(const Arrays& A) {
  const auto run = [=, library = std::make_shared<Cusparse>()] {
    Arrays T = Arrays::with_rows(A.cols, A.rows);
    T.allocate_entries(A.nnz());
    const auto with_all = [&](auto call, auto last) {
      check(call(library->handle, A.rows, A.cols, A.nnz(), A.values.data(), A.row_map.data(), A.entries.data(),
                 T.values.data(), T.row_map.data(), T.entries.data(), CUDA_R_64F, CUSPARSE_ACTION_NUMERIC, from_zero,
                 CUSPARSE_CSR2CSC_ALG1, last));
    };
    std::size_t bytes = 0;
    with_all(cusparseCsr2cscEx2_bufferSize, &bytes);
    with_all(cusparseCsr2cscEx2, library->buffer(0, bytes));
    return T;
  };
  return {{"cusparse", run}};
}

// cuSPARSE sorts the indices in place, so the sorted columns are the result's. It would not add up repeats.
Arrays sort_triplets(Cusparse& library, const Arrays& triplets, const Kokkos::View<int*>& order) {
  const int nnz = triplets.nnz();
  Arrays A = Arrays::with_rows(triplets.rows, triplets.cols);
  A.entries = triplets.entries;
  A.values = Arrays::uninitialised<double>(nnz);
  std::size_t bytes = 0;
  check(cusparseXcoosort_bufferSizeExt(library.handle, A.rows, A.cols, nnz, triplets.row_map.data(), A.entries.data(),
                                       &bytes));
  Kokkos::parallel_for(
      "peer::number", nnz, KOKKOS_LAMBDA(int i) { order(i) = i; });
  check(cusparseXcoosortByRow(library.handle, A.rows, A.cols, nnz, triplets.row_map.data(), A.entries.data(),
                              order.data(), library.buffer(0, bytes)));
  Kokkos::parallel_for(
      "peer::gather", nnz, KOKKOS_LAMBDA(int i) { A.values(i) = triplets.values(order(i)); });
  check(cusparseXcoo2csr(library.handle, triplets.row_map.data(), nnz, A.rows, A.row_map.data(), from_zero));
  return A;
}

std::vector<AlgebraPeer> assembly_peers(const Arrays& triplets) {
  Arrays own = triplets;
  own.row_map = Arrays::uninitialised<int>(own.nnz());
  own.entries = Arrays::uninitialised<int>(own.nnz());
  const auto order = Arrays::uninitialised<int>(own.nnz());
  return {
      {"cusparse", [=, library = std::make_shared<Cusparse>()] { return sort_triplets(*library, own, order); },
       [=] { Kokkos::deep_copy(own.row_map, triplets.row_map), Kokkos::deep_copy(own.entries, triplets.entries); }}};
}

}  // namespace Bench
