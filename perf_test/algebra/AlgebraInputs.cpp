#include "AlgebraInputs.hpp"

#include <numeric>

namespace Bench {

// Element i is (first + i) mod size.
Kokkos::View<int*> counting_from(int first, int count, std::int64_t size) {
  Kokkos::View<int*> numbers("numbers", count);
  Kokkos::parallel_for(
      "numbers", count, KOKKOS_LAMBDA(int i) { numbers(i) = static_cast<int>((first + i) % size); });
  return numbers;
}

Arrays arrays_of(const Csr& A) {
  const Problem<double> wrapped = problem_of<Csr, double>(A, {}, {});
  return {wrapped.rows, wrapped.cols, wrapped.row_map, wrapped.entries, wrapped.values};
}

// An unknown whose neighbours are all free starts an aggregate with them. Each other one joins that of a neighbour.
Csr greedy_aggregates(const Csr& A) {
  const auto row_map = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), A.row_map());
  const auto entries = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), A.entries());
  std::vector<int> founded(A.rows(), -1);
  const auto taken_neighbour = [&](int row) {
    const int *const first = entries.data() + row_map(row), *const last = entries.data() + row_map(row + 1);
    const int* const found = std::find_if(first, last, [&](int column) { return founded[column] >= 0; });
    return found == last ? -1 : *found;
  };
  int count = 0;
  for (int row = 0; row < A.rows(); ++row) {
    if (founded[row] >= 0 || taken_neighbour(row) >= 0) continue;
    for (int entry = row_map(row); entry < row_map(row + 1); ++entry) founded[entries(entry)] = count;
    founded[row] = count++;
  }
  const Kokkos::View<int*> aggregates("aggregates", A.rows());
  const auto on_host = Kokkos::create_mirror_view(aggregates);
  for (int row = 0; row < A.rows(); ++row) on_host(row) = founded[founded[row] >= 0 ? row : taken_neighbour(row)];
  Kokkos::deep_copy(aggregates, on_host);
  const Kokkos::View<double*> ones("ones", A.rows());
  Kokkos::deep_copy(ones, 1);
  return {A.rows(), count, counting_from(0, A.rows() + 1, INT64_MAX), aggregates, ones};
}

Csr smoothed_aggregates(const Csr& A) {
  const Csr tentative = greedy_aggregates(A), correction = Lamina::spgemm(Exec(), A, tentative);
  const Kokkos::View<double*> weights("weights", A.rows());
  Lamina::diagonal(Exec(), A, weights);
  Kokkos::parallel_for(
      "weights", A.rows(), KOKKOS_LAMBDA(int i) { weights(i) = weights(i) == 0 ? 0 : 2 / (3 * weights(i)); });
  Lamina::scale_rows(Exec(), weights, correction);
  return Lamina::spadd(Exec(), 1, tentative, -1, correction);
}

Csr with_columns_rotated(const Csr& A) {
  return Lamina::submatrix(Exec(), A, counting_from(0, A.rows(), A.rows()), counting_from(1, A.cols(), A.cols()));
}

Arrays triplets_of(const Csr& A, bool scattered) {
  const Csr transposed = Lamina::transpose(Exec(), A);
  const Arrays T = arrays_of(transposed);
  const std::int64_t nnz = T.nnz();
  // Steps of the golden ratio times their number visit all places, and neighbours land far apart.
  std::int64_t step = scattered ? static_cast<std::int64_t>(0.618 * static_cast<double>(nnz)) : 1;
  while (std::gcd(step, nnz) != 1) ++step;
  Arrays triplets{A.rows(), A.cols(), Arrays::uninitialised<int>(nnz)};
  triplets.allocate_entries(nnz);
  Kokkos::parallel_for(
      "triplets", T.rows, KOKKOS_LAMBDA(int column) {
        for (int entry = T.row_map(column); entry < T.row_map(column + 1); ++entry) {
          const std::int64_t place = entry * step % nnz;
          triplets.row_map(place) = T.entries(entry);
          triplets.entries(place) = column;
          triplets.values(place) = T.values(entry);
        }
      });
  Kokkos::fence();
  return triplets;
}

}  // namespace Bench
