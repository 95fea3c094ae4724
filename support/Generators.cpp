// Generates the benchmark matrices on the default device.
#include "Generators.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>

namespace Support {

using Exec = Kokkos::DefaultExecutionSpace;
using Index = std::int64_t;
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;

// SplitMix64's mixer.
KOKKOS_INLINE_FUNCTION std::uint64_t mix(std::uint64_t z) {
  z += 0x9e3779b97f4a7c15ULL;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
  return z ^ (z >> 31);
}

// Returns a random number in [0, 1), which is the same on every back end.
KOKKOS_INLINE_FUNCTION double uniform(Index a, Index b, int stream) {
  return static_cast<double>(mix(mix(mix(stream) ^ a) ^ b) >> 11) * 0x1p-53;
}

KOKKOS_INLINE_FUNCTION Index between(Index lowest, Index highest, double u) {
  return lowest + static_cast<Index>(u * static_cast<double>(highest - lowest + 1));
}

// Each generator gives a row's number of candidate entries (`draws`) and their columns. Those out of range are dropped.
struct Stencil {
  Index edge;
  int points;
  int unknowns;

  KOKKOS_FUNCTION Index draws(Index /*row*/) const { return Index{points} * unknowns; }

  KOKKOS_FUNCTION Index column(Index row, Index k) const {
    const Index point = k / unknowns;
    Index node = row / unknowns;
    Index neighbour = 0;
    Index digit = 1;
    for (Index axis = 0, stride = 1; axis < 3; ++axis, stride *= edge, node /= edge, digit *= 3) {
      Index step = point / digit % 3 - 1;
      if (points == 7) step = (point == 4 + axis ? 1 : 0) - (point == 2 - axis ? 1 : 0);
      const Index place = node % edge + step;
      if (place < 0 || place >= edge) return -1;
      neighbour += place * stride;
    }
    return neighbour * unknowns + k % unknowns;
  }
};

struct Mesh {
  KOKKOS_FUNCTION static Index draws(Index row) { return between(10, 20, uniform(row, 0, 1)); }
  KOKKOS_FUNCTION static Index column(Index row, Index k) {
    return row + 20000 * between(-1, 1, uniform(row, k, 2)) + between(-200, 200, uniform(row, k, 3));
  }
};

struct Circuit {
  Index cols;

  KOKKOS_FUNCTION static bool is_rail(Index row) { return row % 100000 == 0; }
  KOKKOS_FUNCTION Index draws(Index row) const { return is_rail(row) ? cols / 10 : between(3, 8, uniform(row, 0, 1)); }
  KOKKOS_FUNCTION Index column(Index row, Index k) const {
    const bool near = !is_rail(row) && uniform(row, k, 2) < 0.9;
    return near ? row + between(-100, 100, uniform(row, k, 3)) : between(0, cols - 1, uniform(row, k, 3));
  }
};

struct PowerLaw {
  Index cols;

  KOKKOS_FUNCTION static Index draws(Index row) {
    const double root = sqrt(1 - uniform(row, 0, 1));
    const double length = 5 / (root * sqrt(root));
    return static_cast<Index>(length < 200000 ? length : 200000);
  }
  KOKKOS_FUNCTION Index column(Index row, Index k) const {
    const double v = uniform(row, k, 2);
    return between(0, cols - 1, v * v * v);
  }
};

struct Wide {
  Index cols;

  KOKKOS_FUNCTION static Index draws(Index row) { return between(6000, 10000, uniform(row, 0, 1)); }
  KOKKOS_FUNCTION Index column(Index row, Index k) const {
    return between(0, cols - 16, uniform(row, k / 16, 2)) + k % 16;
  }
};

// A positive `diagonal` is the least value of a diagonal entry; otherwise they are drawn like the rest.
template <class Rule>
Lamina::CsrMatrix<double> build(const Share& share, Index all_rows, Index cols, const Rule& rule,
                                double diagonal = -1) {
  const Exec exec;
  const Index first = all_rows * share.number / share.count;
  const Index rows = all_rows * (share.number + 1) / share.count - first;
  const Kokkos::View<Index*> starts("starts", rows + 1);
  Index count = 0;
  Kokkos::parallel_scan(
      "generate::starts", Range(exec, 0, rows + 1),
      KOKKOS_LAMBDA(Index row, Index & offset, bool is_final) {
        if (is_final) starts(row) = offset;
        if (row < rows) offset += rule.draws(first + row);
      },
      count);
  const Kokkos::View<int*> i("i", count);
  const Kokkos::View<int*> j("j", count);
  const Kokkos::View<double*> v("v", count);
  Kokkos::parallel_for(
      "generate::triplets", Range(exec, 0, rows), KOKKOS_LAMBDA(Index own) {
        const Index row = first + own;
        for (Index t = starts(own); t < starts(own + 1); ++t) {
          const Index column = rule.column(row, t - starts(own));
          const double u = column < row ? uniform(column, row, 4) : uniform(row, column, 4);
          i(t) = static_cast<int>(own);
          j(t) = column < cols ? static_cast<int>(column) : -1;
          v(t) = column == row && diagonal > 0 ? diagonal + u : -0.5 - 0.5 * u;
        }
      });
  const Lamina::CsrMatrix<double> A(exec, Lamina::CooMatrix<double>(rows, cols, i, j, v), {/*skip_negative=*/true});
  // A new matrix on the same arrays drops the map from the triplets, which only update_values needs.
  return {rows, cols, A.row_map(), A.entries(), A.values()};
}

const std::vector<std::string>& suite_names() {
  static const std::vector<std::string> names{"stencil7", "stencil27", "elasticity", "small",
                                              "mesh",     "circuit",   "powerlaw",   "wide"};
  return names;
}

const std::vector<std::string>& stencil_names() {
  static const std::vector<std::string> names{"stencil7", "stencil27", "elasticity", "small"};
  return names;
}

Lamina::CsrMatrix<double> generate(const std::string& name, int shrink, const Share& share) {
  const auto stencil = [&](int full_edge, int points, int unknowns) {
    const Index edge = std::max(1L, std::lround(full_edge / std::cbrt(shrink)));
    const Index rows = edge * edge * edge * unknowns;
    return build(share, rows, rows, Stencil{edge, points, unknowns}, points * unknowns - 1);
  };
  const Index three_million = std::max(1, 3000000 / shrink);
  const Index two_to_21 = std::max(16, (1 << 21) / shrink);
  if (name == "stencil7") return stencil(180, 7, 1);
  if (name == "stencil27") return stencil(128, 27, 1);
  if (name == "elasticity") return stencil(64, 27, 3);
  if (name == "small") return stencil(40, 7, 1);
  if (name == "mesh") return build(share, three_million, three_million, Mesh{});
  if (name == "circuit") return build(share, three_million, three_million, Circuit{three_million});
  if (name == "powerlaw") return build(share, two_to_21, two_to_21, PowerLaw{two_to_21});
  if (name == "wide") return build(share, std::max(1, 4096 / shrink), 1 << 21, Wide{1 << 21});
  throw std::invalid_argument("there is no generated matrix named " + name);
}

template <class Scalar>
Lamina::CsrMatrix<Scalar> tile(const Lamina::CsrMatrix<Scalar>& A, Index nnz) {
  const Index own = A.nnz();
  if (own == 0 || own >= nnz) return A;
  const Index copies = (nnz - 1) / own + 1;
  const Index rows = A.rows();
  const Index cols = A.cols();
  if (copies > std::numeric_limits<int>::max() / std::max(rows, cols)) {
    throw std::invalid_argument(std::to_string(copies) + " copies of the matrix are too large for 32-bit indices");
  }
  const Kokkos::View<Index*> row_map("row_map", copies * rows + 1);
  const Kokkos::View<int*> entries("entries", copies * own);
  const Kokkos::View<Scalar*> values("values", copies * own);
  const auto& own_row_map = A.row_map();
  const auto& own_entries = A.entries();
  const auto& own_values = A.values();
  Kokkos::parallel_for(
      "tile::row_map", Range(0, copies * rows + 1),
      KOKKOS_LAMBDA(Index row) { row_map(row) = row / rows * own + own_row_map(row % rows); });
  Kokkos::parallel_for(
      "tile::entries", Range(0, copies * own), KOKKOS_LAMBDA(Index e) {
        entries(e) = static_cast<int>(e / own * cols + own_entries(e % own));
        values(e) = own_values(e % own);
      });
  return {copies * rows, copies * cols, row_map, entries, values};
}

KOKKOS_INLINE_FUNCTION void assign(double& to, double from) { to = from; }
KOKKOS_INLINE_FUNCTION void assign(float& to, double from) { to = static_cast<float>(from); }
KOKKOS_INLINE_FUNCTION void assign(Kokkos::complex<double>& to, double from) {
  to = Kokkos::complex<double>(from, 1 / (1 + from * from));
}

template <class Scalar>
Lamina::CsrMatrix<Scalar> with_scalar(const Lamina::CsrMatrix<double>& A) {
  const Kokkos::View<Scalar*> values("values", A.nnz());
  const auto& own = A.values();
  Kokkos::parallel_for(
      "with_scalar", Range(0, A.nnz()), KOKKOS_LAMBDA(Index e) { assign(values(e), own(e)); });
  return {A.rows(), A.cols(), A.row_map(), A.entries(), values};
}

template Lamina::CsrMatrix<float> tile(const Lamina::CsrMatrix<float>&, Index);
template Lamina::CsrMatrix<double> tile(const Lamina::CsrMatrix<double>&, Index);
template Lamina::CsrMatrix<Kokkos::complex<double>> tile(const Lamina::CsrMatrix<Kokkos::complex<double>>&, Index);
template Lamina::CsrMatrix<float> with_scalar(const Lamina::CsrMatrix<double>&);
template Lamina::CsrMatrix<double> with_scalar(const Lamina::CsrMatrix<double>&);
template Lamina::CsrMatrix<Kokkos::complex<double>> with_scalar(const Lamina::CsrMatrix<double>&);

}  // namespace Support
