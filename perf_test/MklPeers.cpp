// MKL's inspector-executor product on Kokkos' own threads, both with its defaults and optimised for many products.
#include <memory>

#include "MklCalls.hpp"

namespace Bench {
namespace {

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
  const auto op = p.transposed ? SPARSE_OPERATION_TRANSPOSE : mkl_plain;
  if (optimised) {
    check_mkl(p.vectors == 1
                  ? mkl_sparse_set_mv_hint(created, op, mkl_general, expected_calls)
                  : mkl_sparse_set_mm_hint(created, mkl_plain, mkl_general, layout, p.vectors, expected_calls),
              "mkl_sparse_set_hint");
    check_mkl(mkl_sparse_set_memory_hint(created, SPARSE_MEMORY_AGGRESSIVE), "mkl_sparse_set_memory_hint");
    check_mkl(mkl_sparse_optimize(created), "mkl_sparse_optimize");
  }
  if (p.vectors == 1) return [=] { Calls::one_vector(op, Calls::one, A.get(), mkl_general, data(p.x), {}, data(p.y)); };
  return [=] {
    Calls::vectors(mkl_plain, Calls::one, A.get(), mkl_general, layout, data(p.x), p.vectors,
                   p.row_major ? p.vectors : p.cols, {}, data(p.y), p.row_major ? p.vectors : p.rows);
  };
}

}  // namespace

template <class Scalar>
std::vector<Peer> mkl_peers(const Problem<Scalar>& problem) {
  share_threads_with_mkl();
  return {{"mkl", mkl_product(problem, false)}, {"mkl_optimised", mkl_product(problem, true)}};
}

template std::vector<Peer> mkl_peers(const Problem<float>&);
template std::vector<Peer> mkl_peers(const Problem<double>&);
template std::vector<Peer> mkl_peers(const Problem<Complex>&);

}  // namespace Bench
