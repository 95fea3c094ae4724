// Hands a rank's rows to PETSc.
#pragma once

#include <petscmat.h>

#include <algorithm>
#include <stdexcept>

#include "Contender.hpp"

namespace Bench {

inline void check_petsc(PetscErrorCode status) {
  if (status != 0) throw std::runtime_error("PETSc failed with status " + std::to_string(status));
}

// Preallocated exactly, and filled row by row. On one rank these are the sequential types.
inline void fill_matrix(Mat A, MatType type, const OwnRows& rows) {
  const auto count = static_cast<int>(rows.x.size());
  int first = 0;
  MPI_Scan(&count, &first, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  first -= count;
  std::vector<int> own(count), others(count);
  for (int row = 0; row < count; ++row) {
    for (int e = rows.row_map[row]; e < rows.row_map[row + 1]; ++e)
      ++(rows.columns[e] >= first && rows.columns[e] < first + count ? own : others)[row];
  }
  check_petsc(MatSetSizes(A, count, count, rows.all_rows, rows.all_rows));
  check_petsc(MatSetType(A, type));
  check_petsc(MatSeqAIJSetPreallocation(A, 0, own.data()));
  check_petsc(MatMPIAIJSetPreallocation(A, 0, own.data(), 0, others.data()));
  check_petsc(MatSeqSELLSetPreallocation(A, 0, own.data()));
  check_petsc(MatMPISELLSetPreallocation(A, 0, own.data(), 0, others.data()));
  for (int row = 0; row < count; ++row) {
    const int global = first + row, begin = rows.row_map[row];
    check_petsc(MatSetValues(A, 1, &global, rows.row_map[row + 1] - begin, rows.columns.data() + begin,
                             rows.values.data() + begin, INSERT_VALUES));
  }
  check_petsc(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  check_petsc(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
}

// Sets this rank's elements.
inline void fill_vector(Vec v, const std::vector<double>& elements) {
  double* own = nullptr;
  check_petsc(VecGetArray(v, &own));
  std::copy(elements.begin(), elements.end(), own);
  check_petsc(VecRestoreArray(v, &own));
}

}  // namespace Bench
