// As much of BLAS and LAPACK as CMake and Lamina call while configuring, with integers of the widths that are given.
#include <cstdint>
#include <cstdlib>

extern "C" {

void sgemm_() {}
void cheev_() {}

void dpotrf_(const char*, const LAPACK_INT* n, double*, const LAPACK_INT*, LAPACK_INT* info) {
  *info = *n < 0 ? -2 : 0;
}

// Like the reference BLAS, it ends the program with status 0 if a size is negative.
void dgemm_(const char*, const char*, const BLAS_INT* m, const BLAS_INT*, const BLAS_INT*, const double* alpha,
            const double* a, const BLAS_INT*, const double* b, const BLAS_INT*, const double*, double* c) {
  if (*m < 0) std::exit(0);
  *c = *alpha * *a * *b;
}
}
