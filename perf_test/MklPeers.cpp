// MKL's inspector-executor product on Kokkos' own threads, both with its defaults and optimised for many products.
#include <mkl_service.h>
#include <mkl_spblas.h>

#include <memory>
#include <stdexcept>

#include "Peers.hpp"

namespace Bench {
namespace {

constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT};
constexpr auto plain = SPARSE_OPERATION_NON_TRANSPOSE;
constexpr int expected_calls = 1000000;

template <class Scalar>
struct Mkl;
template <>
struct Mkl<float> {
  static constexpr float one = 1;
  static constexpr auto create = mkl_sparse_s_create_csr;
  static constexpr auto one_vector = mkl_sparse_s_mv;
  static constexpr auto vectors = mkl_sparse_s_mm;
};
template <>
struct Mkl<double> {
  static constexpr double one = 1;
  static constexpr auto create = mkl_sparse_d_create_csr;
  static constexpr auto one_vector = mkl_sparse_d_mv;
  static constexpr auto vectors = mkl_sparse_d_mm;
};
template <>
struct Mkl<Complex> {
  static constexpr MKL_Complex16 one{1, 0};
  static constexpr auto create = mkl_sparse_z_create_csr;
  static constexpr auto one_vector = mkl_sparse_z_mv;
  static constexpr auto vectors = mkl_sparse_z_mm;
};

void check_mkl(sparse_status_t status, const char* call) {
  if (status != SPARSE_STATUS_SUCCESS)
    throw std::runtime_error(std::string(call) + " failed with status " + std::to_string(status));
}

// With a second OpenMP runtime, idle threads of one would spin while the other's work.
void share_threads() {
#ifdef __clang__
  mkl_set_threading_layer(MKL_THREADING_INTEL);
#else
  mkl_set_threading_layer(MKL_THREADING_GNU);
#endif
  mkl_set_interface_layer(MKL_INTERFACE_LP64);
  mkl_set_dynamic(0);
  mkl_set_num_threads(Exec().concurrency());
}

template <class Scalar>
std::function<void()> mkl_product(const Problem<Scalar>& p, bool optimised) {
  using Calls = Mkl<Scalar>;
  using Value = std::remove_const_t<decltype(Calls::one)>;
  const auto data = [](const auto& view) { return reinterpret_cast<Value*>(view.data()); };
  sparse_matrix_t created = nullptr;
  check_mkl(Calls::create(&created, SPARSE_INDEX_BASE_ZERO, p.rows, p.cols, p.row_map.data(), p.row_map.data() + 1,
                          p.entries.data(), data(p.values)),
            "mkl_sparse_create_csr");
  const std::shared_ptr<sparse_matrix> A(created, mkl_sparse_destroy);
  const auto layout = p.row_major ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
  const auto op = p.transposed ? SPARSE_OPERATION_TRANSPOSE : plain;
  if (optimised) {
    check_mkl(p.vectors == 1 ? mkl_sparse_set_mv_hint(created, op, general, expected_calls)
                             : mkl_sparse_set_mm_hint(created, plain, general, layout, p.vectors, expected_calls),
              "mkl_sparse_set_hint");
    check_mkl(mkl_sparse_set_memory_hint(created, SPARSE_MEMORY_AGGRESSIVE), "mkl_sparse_set_memory_hint");
    check_mkl(mkl_sparse_optimize(created), "mkl_sparse_optimize");
  }
  if (p.vectors == 1) return [=] { Calls::one_vector(op, Calls::one, A.get(), general, data(p.x), {}, data(p.y)); };
  return [=] {
    Calls::vectors(plain, Calls::one, A.get(), general, layout, data(p.x), p.vectors, p.row_major ? p.vectors : p.cols,
                   {}, data(p.y), p.row_major ? p.vectors : p.rows);
  };
}

}  // namespace

template <class Scalar>
std::vector<Peer> mkl_peers(const Problem<Scalar>& problem) {
  share_threads();
  return {{"mkl", mkl_product(problem, false)}, {"mkl_optimised", mkl_product(problem, true)}};
}

template std::vector<Peer> mkl_peers(const Problem<float>&);
template std::vector<Peer> mkl_peers(const Problem<double>&);
template std::vector<Peer> mkl_peers(const Problem<Complex>&);

}  // namespace Bench
