// Linear systems with known properties, and plain references for solvers and preconditioners. A float holds all their
// values exactly.
#pragma once

#include "PlainDense.hpp"

namespace Testing {

// A 5-point stencil on a square grid, as a sum over its edges.
struct Grid {
  Index edge = 12;
  bool complex = false;   // the couplings along x turn by a quarter, so the matrix stays Hermitian
  bool has_walls = true;  // without them it is singular, with the constants as its null space
  double shift = 0;       // is added to the diagonal
  double wind = 0;        // upwind transport along x, which is not symmetric
  int contrast = 0;       // the edges' weights are random powers of two, up to this one
  double stretch = 1;     // multiplies the weights along x

  Sparse matrix() const;

  // For a grid with walls, no wind and no contrast; rising.
  std::vector<double> eigenvalues() const;
};

// A square or cube of nodes, with a spring from each to all that touch it. Its zeros are stored.
struct Truss {
  Index dimension;
  Index edge;
  bool has_wall = true;       // the first layer of nodes is tied to it
  bool is_scattered = false;  // neighbours then have distant numbers

  Sparse matrix() const;
  Dense points() const;
};

// Diffusion along x alone, but for a little. Half of the couplings along y are large, and have the wrong sign.
Sparse stretched_bilinear_elements(Index edge);

// The stored entries are those that are not zero.
Sparse sparse_from(const Dense& A);

// [A B^H; B 0], where each row of B constrains two unknowns.
Sparse saddle_point(const Sparse& A, Index constraints);

Sparse times(double factor, Sparse A);

// With its unknowns in a random order.
Sparse shuffled(Random& random, const Sparse& A);

// The largest |b - A x| / |b| of a column; a column of b that is zero counts |A x|.
double relative_residual(const Sparse& A, const Dense& x, const Dense& b);

// The product L U of the incomplete factorisation, by the definition of its levels of fill.
Dense incomplete_product(const Sparse& A, int fill_level);

}  // namespace Testing
