// All the headers at the root, so that a package that lacks a part of one fails.
#include <Lamina.hpp>
#include <Lamina_Dense.hpp>
#include <Lamina_Distributed.hpp>
#include <Lamina_Files.hpp>
#include <Lamina_Options.hpp>

double sum_of_entries(const char* file) {
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::DefaultExecutionSpace exec;
  const Lamina::Matrix<double> A = Lamina::optimize(exec, Lamina::read_matrix<double>(file));
  const Kokkos::View<double*> x("x", A.cols());
  const Kokkos::View<double*> y("y", A.rows());
  Kokkos::deep_copy(exec, x, 1.0);
  double sum = 0;
  Lamina::spmv_dot(exec, A, x, y, sum);
  return sum;
}
