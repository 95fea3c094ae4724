#include "PlainDense.hpp"

#include "Patterns.hpp"

namespace Testing {

Dense identity(Index size) {
  Dense I(size, size);
  for (Index i = 0; i < size; ++i) I(i, i) = 1;
  return I;
}

Dense dense_of(const Sparse& A) {
  Dense dense(A.rows, A.cols);
  const std::vector<Index> rows = A.row_indices();
  for (Index e = 0; e < A.nnz(); ++e) dense(rows[e], A.columns[e]) += A.values[e];
  return dense;
}

Dense column_of(const Numbers& numbers) {
  Dense column(static_cast<Index>(numbers.size()), 1);
  column.values = numbers;
  return column;
}

Dense applied(Lamina::Op op, const Dense& A) {
  if (op == Lamina::Op::none) return A;
  Dense result(A.cols, A.rows);
  for (Index j = 0; j < A.cols; ++j) {
    for (Index i = 0; i < A.rows; ++i) result(j, i) = op == Lamina::Op::adjoint ? std::conj(A(i, j)) : A(i, j);
  }
  return result;
}

Dense adjoint(const Dense& A) { return applied(Lamina::Op::adjoint, A); }

Dense block_of(const Dense& A, Index first_row, Index first_col, Index rows, Index cols) {
  Dense block(rows, cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) block(i, j) = A(first_row + i, first_col + j);
  }
  return block;
}

Dense columns_of(const Dense& A, Index first, Index last) { return block_of(A, 0, first, A.rows, last - first); }

Dense side_by_side(Dense A, const Dense& B) {
  Dense both = std::move(A);
  both.cols += B.cols;
  both.values.insert(both.values.end(), B.values.begin(), B.values.end());
  return both;
}

Dense operator*(const Dense& A, const Dense& B) {
  const Dense rows = applied(Lamina::Op::transpose, A);
  Dense C(A.rows, B.cols);
  for (Index j = 0; j < B.cols; ++j) {
    for (Index i = 0; i < A.rows; ++i) {
      long double re = 0, im = 0;
      for (Index l = 0; l < A.cols; ++l) {
        const Number a = rows(l, i), b = B(l, j);
        re += a.real() * b.real() - a.imag() * b.imag();
        im += a.real() * b.imag() + a.imag() * b.real();
      }
      C(i, j) = {static_cast<double>(re), static_cast<double>(im)};
    }
  }
  return C;
}

Dense operator*(Number factor, const Dense& A) {
  Dense result = A;
  for (Number& value : result.values) value *= factor;
  return result;
}

Dense operator+(const Dense& A, const Dense& B) {
  Dense sum = A;
  for (std::size_t i = 0; i < sum.values.size(); ++i) sum.values[i] += B.values.at(i);
  return sum;
}

Dense operator-(const Dense& A, const Dense& B) { return A + -1 * B; }

Dense inner(const Dense& V, const Sparse* B, const Dense& W) {
  return adjoint(V) * (B == nullptr ? W : product(Lamina::Op::none, 1, *B, W, 0, W));
}

double length_of(const Dense& w, const Sparse* B) { return std::sqrt(inner(w, B, w)(0).real()); }

double largest_entry(const Dense& A) {
  double largest = 0;
  for (const Number& value : A.values) {
    if (std::isnan(value.real()) || std::isnan(value.imag())) return NAN;
    largest = std::max(largest, std::abs(value));
  }
  return largest;
}

Dense random_fractions(Random& random, Index rows, Index cols, bool complex) {
  const auto part = [&] { return static_cast<double>(uniform(random, -(1 << 23), (1 << 23) - 1)) / (1 << 23); };
  Dense A(rows, cols);
  for (Number& value : A.values) value = {part(), complex ? part() : 0};
  return A;
}

Dense random_orthonormal(Random& random, Index rows, Index cols, bool complex, const Sparse* B) {
  Dense Q(rows, 0), images(rows, 0);
  for (Index j = 0; j < cols; ++j) {
    Dense w = random_fractions(random, rows, 1, complex);
    for (Index step = 0; step < 2 * j; ++step) {
      Number projection = 0;
      for (Index i = 0; i < rows; ++i) projection += std::conj(images(i, step % j)) * w(i);
      for (Index i = 0; i < rows; ++i) w(i) -= projection * Q(i, step % j);
    }
    w = 1 / length_of(w, B) * w;
    Q = side_by_side(std::move(Q), w);
    images = side_by_side(std::move(images), B == nullptr ? w : product(Lamina::Op::none, 1, *B, w, 0, w));
  }
  return Q;
}

Sparse inner_product_matrix(Index size, bool complex) {
  Sparse B = banded(size, size, {-1, 0, 1});
  const std::vector<Index> rows = B.row_indices();
  for (Index e = 0; e < B.nnz(); ++e) {
    const Index offset = B.columns[e] - rows[e];
    B.values[e] = offset == 0 ? Number(4.0 + rows[e] % 2) : Number(-1, complex ? static_cast<double>(offset) : 0);
  }
  return B;
}

testing::AssertionResult same(const Dense& got, const Dense& expected) { return near(got, expected, 0); }

testing::AssertionResult near(const Dense& got, const Dense& expected, double tolerance) {
  if (got.rows != expected.rows || got.cols != expected.cols) return testing::AssertionFailure() << "the sizes differ";
  if (!std::isfinite(tolerance)) return testing::AssertionFailure() << "the tolerance is " << tolerance;
  for (Index j = 0; j < got.cols; ++j) {
    for (Index i = 0; i < got.rows; ++i) {
      if (got(i, j) != expected(i, j) && !(std::abs(got(i, j) - expected(i, j)) <= tolerance)) {
        return testing::AssertionFailure()
               << "element (" << i << ", " << j << ") of " << got.rows << " x " << got.cols << " is " << got(i, j)
               << ", not " << expected(i, j) << " within " << tolerance;
      }
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace Testing
