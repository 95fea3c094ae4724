// The matrices of the benchmark suite, built on the default device. docs/performance.md defines them.
#pragma once

#include <Lamina.hpp>
#include <string>
#include <vector>

namespace Support {

const std::vector<std::string>& suite_names();

// The names of the matrices that are symmetric and positive definite.
const std::vector<std::string>& stencil_names();

// One of `count` equal ranges of rows.
struct Share {
  int number = 0;
  int count = 1;
};

// Values differ from entry to entry. `shrink` divides the rows. Only those of `share` are built, with all the columns.
Lamina::CsrMatrix<double> generate(const std::string& name, int shrink = 1, const Share& share = {});

// Copies of A along the diagonal, with at least `nnz` entries in all.
template <class Scalar>
Lamina::CsrMatrix<Scalar> tile(const Lamina::CsrMatrix<Scalar>& A, std::int64_t nnz);

// A in another scalar type, on the same pattern. Complex values get an imaginary part that keeps them symmetric.
template <class Scalar>
Lamina::CsrMatrix<Scalar> with_scalar(const Lamina::CsrMatrix<double>& A);

}  // namespace Support
