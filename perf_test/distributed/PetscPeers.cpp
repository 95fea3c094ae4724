// PETSc's MatMult, which the distributed product is timed against.
#include <memory>

#include "PetscMatrix.hpp"

namespace Bench {
namespace {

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
    fill_vector(p->x, rows.x);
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
