// The peers of the sparse algebra without CUDA.
#include <utility>

#include "AlgebraPeers.hpp"

namespace Bench {
namespace {

Arrays transpose_by_counting(const Arrays& A) {
  Arrays T = Arrays::with_rows(A.cols, A.rows);
  T.allocate_entries(A.nnz());
  const int *const row_map = A.row_map.data(), *const columns = A.entries.data();
  const double* const values = A.values.data();
  int *const next = T.row_map.data() + 1, *const new_columns = T.entries.data();
  double* const new_values = T.values.data();
  std::fill_n(next - 1, T.rows + 1, 0);
  for (int entry = 0, count = A.nnz(); entry < count; ++entry) ++next[columns[entry]];
  for (int row = 0, start = 0, rows = T.rows; row < rows; ++row) start += std::exchange(next[row], start);
  for (int row = 0, rows = A.rows; row < rows; ++row) {
    for (int entry = row_map[row], end = row_map[row + 1]; entry < end; ++entry) {
      const int place = next[columns[entry]]++;
      new_columns[place] = row;
      new_values[place] = values[entry];
    }
  }
  return T;
}

}  // namespace

std::vector<NamedProductPeer> vendor_products() {
#ifdef LAMINA_HAS_MKL
  return mkl_products();
#else
  return {};
#endif
}

std::vector<AlgebraPeer> transpose_peers(const Arrays& A) {
  if (!std::is_same_v<Exec::memory_space, Kokkos::HostSpace>) return {};
  return {{"serial_counting_sort", [=] { return transpose_by_counting(A); }}};
}

std::vector<AlgebraPeer> sum_peers(const Arrays& /*A*/, const Arrays& /*B*/) { return {}; }
std::vector<AlgebraPeer> assembly_peers(const Arrays& /*triplets*/) { return {}; }

}  // namespace Bench
