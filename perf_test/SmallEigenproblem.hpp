// All eigenpairs of a small symmetric matrix, from LAPACK.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <vector>

// The last two arguments are the lengths of Fortran's strings.
extern "C" void dsyev_(const char* job, const char* triangle, const int* n, void* a, const int* stride, void* values,
                       void* work, const int* work_size, int* info, std::size_t, std::size_t);

struct SmallEigenproblem {
  std::vector<double> values;  // largest first
  Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> vectors;

  // Reads the upper triangle.
  template <class HostView>
  explicit SmallEigenproblem(const HostView& A)
      : values(A.extent(0)), vectors("Ritz vectors", A.extent(0), A.extent(0)) {
    const auto n = static_cast<int>(A.extent(0));
    // LAPACK sorts eigenvalues in ascending order, so it is given -A to put the largest first.
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i <= j; ++i) vectors(i, j) = -A(i, j);
    }
    const int work_size = 3 * n;
    std::vector<double> work(work_size);
    int info = 0;
    dsyev_("V", "U", &n, vectors.data(), &n, values.data(), work.data(), &work_size, &info, 1, 1);
    if (info != 0) throw std::runtime_error("LAPACK's eigensolver failed with status " + std::to_string(info));
    for (double& value : values) value = 0 - value;
  }
};
