// PETSc's MatMult, which the distributed product is timed against.
#include <petscmat.h>

#include <memory>
#include <stdexcept>

#include "Contender.hpp"

namespace Bench {
namespace {

void check_petsc(PetscErrorCode status) {
  if (status != 0) throw std::runtime_error("PETSc failed with status " + std::to_string(status));
}

// MPI is already initialised, so PETSc will not finalise it.
struct PetscSession {
  PetscSession() { check_petsc(PetscInitializeNoArguments()); }
  PetscSession(const PetscSession&) = delete;
  ~PetscSession() { PetscFinalize(); }
};

struct PetscProduct {
  std::shared_ptr<PetscSession> session;
  Mat A = nullptr;
  Vec x = nullptr;
  Vec y = nullptr;

  ~PetscProduct() {
    MatDestroy(&A);
    VecDestroy(&x);
    VecDestroy(&y);
  }
};

// Preallocated exactly, and filled row by row. On one rank these are the sequential types.
void fill_matrix(Mat A, MatType type, const OwnRows& rows) {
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

}  // namespace

std::vector<Contender> petsc_peers(const OwnRows& rows) {
  const auto session = std::make_shared<PetscSession>();
  std::vector<Contender> peers;
  for (const MatType type : {MATAIJ, MATSELL}) {
    const auto p = std::make_shared<PetscProduct>();
    p->session = session;
    check_petsc(MatCreate(PETSC_COMM_WORLD, &p->A));
    fill_matrix(p->A, type, rows);
    check_petsc(MatCreateVecs(p->A, &p->x, &p->y));
    double* x = nullptr;
    check_petsc(VecGetArray(p->x, &x));
    std::copy(rows.x.begin(), rows.x.end(), x);
    check_petsc(VecRestoreArray(p->x, &x));
    const auto result = [p, count = rows.x.size()] {
      const double* y = nullptr;
      check_petsc(VecGetArrayRead(p->y, &y));
      std::vector<double> copy(y, y + count);
      check_petsc(VecRestoreArrayRead(p->y, &y));
      return copy;
    };
    peers.push_back({std::string("petsc_") + type, [p] { check_petsc(MatMult(p->A, p->x, p->y)); }, result});
  }
  return peers;
}

}  // namespace Bench
