// The plain reference for dense operands.
#pragma once

#include "Plain.hpp"

namespace Testing {

Dense identity(Index size);
Dense column_of(const Numbers& numbers);
Dense applied(Lamina::Op op, const Dense& A);
Dense adjoint(const Dense& A);
Dense block_of(const Dense& A, Index first_row, Index first_col, Index rows, Index cols);
Dense dense_of(const Sparse& A);
Dense columns_of(const Dense& A, Index first, Index last);
Dense side_by_side(Dense A, const Dense& B);

// Sums are kept in long double.
Dense operator*(const Dense& A, const Dense& B);
Dense operator*(Number factor, const Dense& A);
Dense operator+(const Dense& A, const Dense& B);
Dense operator-(const Dense& A, const Dense& B);

// V^H B W; B may be null.
Dense inner(const Dense& V, const Sparse* B, const Dense& W);

// Of a single column, in that inner product.
double length_of(const Dense& w, const Sparse* B);

// NaN if there is one.
double largest_entry(const Dense& A);

// With parts in [-1, 1) that a float holds exactly.
Dense random_fractions(Random& random, Index rows, Index cols, bool complex);
Dense random_orthonormal(Random& random, Index rows, Index cols, bool complex, const Sparse* B = nullptr);

// Hermitian and tridiagonal, of small integers, with a condition number under 7.
Sparse inner_product_matrix(Index size, bool complex);

testing::AssertionResult same(const Dense& got, const Dense& expected);

// Whether no entry differs by more than the tolerance.
testing::AssertionResult near(const Dense& got, const Dense& expected, double tolerance);

}  // namespace Testing
