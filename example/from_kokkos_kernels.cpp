// A program that multiplies with Kokkos Kernels, and the three lines that move it to Lamina.
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <Lamina.hpp>  // 1. the header
#include <iostream>

using Exec = Kokkos::DefaultExecutionSpace;
using Crs = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Exec::memory_space>, void, int>;

// 2 on the diagonal and -1 above it, periodically.
Crs upwind_matrix(int n) {
  const Kokkos::View<int*> row_map("row_map", n + 1);
  const Kokkos::View<int*> entries("entries", 2UL * n);
  const Kokkos::View<double*> values("values", 2UL * n);
  Kokkos::parallel_for(
      "upwind", 2UL * n, KOKKOS_LAMBDA(int e) {
        if (e % 2 == 1) row_map(e / 2 + 1) = e + 1;
        entries(e) = (e + 1) / 2 % n;
        values(e) = e % 2 == 0 ? 2 : -1;
      });
  return {"upwind", n, n, 2 * n, values, row_map, entries};
}

int compare() {
  const int n = 100000;
  const Exec exec;
  const Crs crs = upwind_matrix(n);
  const Kokkos::View<double*> x("x", n), before("before", n), after("after", n);
  Kokkos::parallel_for(
      "x", n, KOKKOS_LAMBDA(int i) { x(i) = i % 7; });

  KokkosSparse::spmv("N", 1.0, crs, x, 0.0, before);

  const auto A = Lamina::optimize(exec, crs);  // 2. once for each pattern
  Lamina::spmv(exec, 1.0, A, x, 0.0, after);   // 3. in place of KokkosSparse::spmv

  int differences = 0;
  Kokkos::parallel_reduce(
      "compare", n, KOKKOS_LAMBDA(int i, int& count) { count += before(i) == after(i) ? 0 : 1; }, differences);
  std::cout << A.describe() << differences << " elements differ from Kokkos Kernels' product\n";
  return differences == 0 ? 0 : 1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return compare();
}
