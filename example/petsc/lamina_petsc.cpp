// PETSc's and SLEPc's solvers on a matrix that Lamina reads and multiplies.
#include <slepceps.h>

#include <iostream>

#include "ShellMatrix.hpp"

const char* const usage =
    "Usage: lamina_petsc FILE [-copy NAME] [-amg] [options of PETSc and SLEPc, "
    "such as -ksp_type cg -eps_hermitian -eps_nev 5]\n"
    "Solves A x = A (1, ..., 1) and finds the eigenvalues of the largest magnitude, with Lamina's product.\n"
    "  -copy NAME  also write A in PETSc's format, have PETSc load it, and compare the two products\n"
    "  -amg        precondition the solve with Lamina's multigrid, as a PCSHELL\n";

// |y - A x| / |y|
PetscErrorCode relative_residual(Mat A, Vec x, Vec y, PetscReal* residual) {
  Vec difference = nullptr;
  PetscReal length = 0;
  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(y, &difference));
  PetscCall(MatMult(A, x, difference));
  PetscCall(VecAXPY(difference, -1, y));
  PetscCall(VecNorm(difference, NORM_2, residual));
  PetscCall(VecNorm(y, NORM_2, &length));
  if (length > 0) *residual /= length;
  PetscCall(VecDestroy(&difference));
  PetscFunctionReturn(0);
}

PetscErrorCode compare_with_file(Mat A, const char* file) {
  PetscViewer viewer = nullptr;
  Mat loaded = nullptr;
  Vec x = nullptr, y = nullptr;
  PetscReal difference = 0;
  PetscFunctionBeginUser;
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_SELF, file, FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(PETSC_COMM_SELF, &loaded));
  PetscCall(MatLoad(loaded, viewer));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecSetRandom(x, nullptr));
  PetscCall(MatMult(A, x, y));
  PetscCall(relative_residual(loaded, x, y, &difference));
  std::cout << "product with the copy that PETSc loaded: relative difference " << difference << '\n';
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&loaded));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscFunctionReturn(0);
}

PetscErrorCode solve_system(Mat A, ShellMatrix& wrapper, const Lamina::CsrMatrix<ShellMatrix::Scalar>& csr,
                            bool* converged) {
  KSP ksp = nullptr;
  PC preconditioner = nullptr;
  Vec x = nullptr, b = nullptr;
  PetscBool wants_amg = PETSC_FALSE;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(A, x, b));

  PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPGetPC(ksp, &preconditioner));
  PetscCall(PCSetType(preconditioner, PCJACOBI));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-amg", &wants_amg, nullptr));
  if (wants_amg == PETSC_TRUE) {
    const auto M = Lamina::amg(Kokkos::DefaultExecutionSpace(), csr);
    std::cout << M.describe();
    PetscCall(wrapper.precondition_with(M, preconditioner));
  }
  PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));

  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  PetscReal residual = 0, error = 0;
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(relative_residual(A, x, b, &residual));
  PetscCall(VecShift(x, -1));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  *converged = reason > 0;
  std::cout << "KSP " << (*converged ? "converged" : "NOT converged") << " after " << iterations
            << " iterations: relative residual " << residual << ", largest error " << error << '\n';
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscFunctionReturn(0);
}

PetscErrorCode find_eigenvalues(Mat A, bool* converged) {
  EPS eps = nullptr;
  PetscInt wanted = 0, found = 0;
  PetscFunctionBeginUser;
  PetscCall(EPSCreate(PETSC_COMM_SELF, &eps));
  PetscCall(EPSSetOperators(eps, A, nullptr));
  PetscCall(EPSSetFromOptions(eps));
  PetscCall(EPSSolve(eps));

  PetscCall(EPSGetDimensions(eps, &wanted, nullptr, nullptr));
  PetscCall(EPSGetConverged(eps, &found));
  *converged = found >= wanted;
  std::cout << "EPS " << (*converged ? "converged" : "NOT converged") << '\n';
  for (PetscInt i = 0; i < std::min(wanted, found); ++i) {
    PetscScalar value = 0, imaginary = 0;  // a real PETSc returns the imaginary part separately
    PetscReal residual = 0;
    PetscCall(EPSGetEigenvalue(eps, i, &value, &imaginary));
    PetscCall(EPSComputeError(eps, i, EPS_ERROR_RELATIVE, &residual));
    PetscCall(PetscPrintf(PETSC_COMM_SELF, "eigenvalue %.15g%+.15gj: relative residual %g\n", PetscRealPart(value),
                          PetscImaginaryPart(value) + PetscRealPart(imaginary), residual));
  }
  PetscCall(EPSDestroy(&eps));
  PetscFunctionReturn(0);
}

PetscErrorCode run(const char* file, bool* converged) {
  using Scalar = ShellMatrix::Scalar;
  PetscFunctionBeginUser;
  const Lamina::CsrMatrix<Scalar> csr = Lamina::read_matrix<Scalar>(file);
  if (csr.rows() != csr.cols() || csr.rows() == 0) throw std::runtime_error("the matrix must be square, and not empty");
  const Lamina::Matrix<Scalar> A = Lamina::optimize(Kokkos::DefaultExecutionSpace(), csr);
  std::cout << A.describe();
  ShellMatrix wrapper(A);
  Mat shell = nullptr;
  PetscCall(wrapper.create(&shell));

  char copy[PETSC_MAX_PATH_LEN] = "";
  PetscCall(PetscOptionsGetString(nullptr, nullptr, "-copy", copy, sizeof(copy), nullptr));
  if (copy[0] != '\0') {
    Lamina::WriteOptions options;
    options.format = Lamina::FileFormat::petsc;
    options.petsc_64_bit_indices = sizeof(PetscInt) == 8;
    options.petsc_single_precision = sizeof(PetscReal) == 4;
    Lamina::write_matrix(copy, csr, options);
    PetscCall(compare_with_file(shell, copy));
  }

  bool solved = false, found = false;
  PetscCall(solve_system(shell, wrapper, csr, &solved));
  PetscCall(find_eigenvalues(shell, &found));
  *converged = solved && found;
  PetscCall(MatDestroy(&shell));
  PetscFunctionReturn(0);
}

int main(int argc, char** argv) {
  if (argc == 2 && std::string(argv[1]) == "--help") return (std::cout << usage) ? 0 : 1;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc < 2 || argv[1][0] == '-') {
    std::cerr << usage;
    return 2;
  }
  const char* file = argv[1];
  bool converged = false;
  PetscCall(SlepcInitialize(&argc, &argv, nullptr, usage));
  try {
    PetscCall(run(file, &converged));
  } catch (const std::exception& error) {
    std::cerr << "lamina_petsc: " << error.what() << '\n';
  }
  PetscCall(SlepcFinalize());
  return converged ? 0 : 1;
}
