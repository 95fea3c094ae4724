// The incomplete factorisation ILU(k) of a rank's own block. Kokkos Kernels has one, but its work array has an element
// for each column and each row of the widest level, which for a mesh of a million unknowns is hundreds of gigabytes.
#pragma once

#include "solvers/preconditioners/impl/Lamina_Inverse.hpp"
#include "solvers/preconditioners/impl/Lamina_TriangleSweep.hpp"

namespace Lamina::Impl {

// L has ones on its diagonal, so the diagonal entries are free for the reciprocals of those of U.
template <class T>
struct IluFactors {
  CsrLayout csr;
  Indices diagonal;
  T* values;
};

template <class T>
struct FactorRow {
  using R = Real<T>;

  Sparse<const T> A;
  IluFactors<T> F;
  R typical_row_norm;
  unsigned* replaced_pivots;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index begin = F.csr.row_map[row], end = F.csr.row_map[row + 1], middle = F.diagonal[row];
    R largest = 0;
    for (Index entry = begin, given = A.csr.row_map[row]; entry < end; ++entry) {
      const bool is_given = given < A.csr.row_map[row + 1] && A.csr.columns[given] == F.csr.columns[entry];
      F.values[entry] = is_given ? A.values[given++] : T{};
      largest = larger(largest, magnitude(F.values[entry]));
    }
    const R given_pivot = magnitude(F.values[middle]);
    for (Index entry = begin; entry < middle; ++entry) {
      const Index above = F.csr.columns[entry];
      F.values[entry] = F.values[entry] * F.values[F.diagonal[above]];
      subtract(F.values[entry], F.diagonal[above] + 1, F.csr.row_map[above + 1], entry + 1, end);
    }
    // A pivot that has cancelled, as the last of a singular matrix may, would swamp all else.
    T pivot = F.values[middle];
    if (is_missing(pivot) || magnitude(pivot) <= 64 * machine_epsilon<R> * given_pivot) {
      pivot = convert<T>(is_missing(largest) ? typical_row_norm : largest);
      Kokkos::atomic_add(replaced_pivots, 1U);
    }
    F.values[middle] = quotient(convert<T>(1), pivot);
  }

  // Subtracts `factor` times a range of entries from those of another range that have their columns. It walks along the
  // shorter range and searches the longer, so that one long row does not slow all the others.
  KOKKOS_FUNCTION void subtract(T factor, Index from, Index from_end, Index to, Index to_end) const {
    const bool walks_from = from_end - from <= to_end - to;
    Index searched = walks_from ? to : from;
    const Index searched_end = walks_from ? to_end : from_end;
    for (Index walked = walks_from ? from : to; walked < (walks_from ? from_end : to_end); ++walked) {
      const Index column = F.csr.columns[walked];
      searched = first_where(searched, searched_end, [&](Index entry) { return F.csr.columns[entry] >= column; });
      if (searched == searched_end) return;
      if (F.csr.columns[searched] != column) continue;
      T& target = F.values[walks_from ? searched : walked];
      target = target - factor * F.values[walks_from ? walked : searched];
    }
  }
};

// A row of y = L^-1 x, or of y = U^-1 y.
template <class T, bool IsUpper>
struct SubstituteRow {
  IluFactors<T> F;
  Strided<const T> x;
  Strided<T> y;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index row) const {
    const Index middle = F.diagonal[row],
                count = IsUpper ? F.csr.row_map[row + 1] - middle - 1 : middle - F.csr.row_map[row];
    for (Index j = 0; j < y.cols; ++j) {
      T sum = x(row, j);
      // The nearest column comes last, since its element of y has only just been computed.
      for (Index distance = count; distance > 0; --distance) {
        const Index entry = IsUpper ? middle + distance : middle - distance;
        sum = sum - F.values[entry] * y(F.csr.columns[entry], j);
      }
      y(row, j) = IsUpper ? F.values[middle] * sum : sum;
    }
  }
};

template <class Exec, class T>
class Ilu final : public Inverse<Exec, T> {
  using Memory = typename Exec::memory_space;

 public:
  explicit Ilu(int fill_level) : fill_level_(fill_level) {}

  void set_up(const Exec& exec, const InverseSource<Exec, T>& source) override {
    source.given.ranks().all_or_none(source.operation, [&] {
      const OwnBlock<T> own = source.own_block(exec, "ilu");
      const std::uint64_t fingerprint = key_of_rows(exec, own.matrix.csr).fingerprint;
      if (fingerprint != fingerprint_) find_pattern(source.operation, exec, own.matrix.csr);
      fingerprint_ = fingerprint;
      Scratch scratch = scratch_of(exec);
      auto* const replaced = scratch.get<unsigned>(1);
      fill_zero(exec, replaced, 1);
      lower_.run("Lamina::ilu::factor", exec,
                 FactorRow<T>{own.matrix, factors_, static_cast<Real<T>>(source.facts.row_norm), replaced});
      replaced_pivots_ = read_back(exec, replaced);
    });
  }

  void apply(const Exec& exec, const Scratch& /*scratch*/, const Strided<const T>& x,
             const Strided<T>& y) const override {
    lower_.run("Lamina::ilu::lower", exec, SubstituteRow<T, false>{factors_, x, y});
    upper_.run("Lamina::ilu::upper", exec, SubstituteRow<T, true>{factors_, y.as_const(), y});
  }

  std::string describe() const override {
    return text("ILU(", fill_level_, ") with ", factors_.csr.nnz, " entries",
                replaced_pivots_ > 0 ? text(", and ", replaced_pivots_, " zero pivots replaced") : "");
  }

 private:
  void find_pattern(const char* operation, const Exec& exec, CsrLayout A) try {
    Arena on_the_host = arena_in<Kokkos::HostSpace>(exec);
    for (const auto& [indices, count] : {std::pair(&A.row_map, A.rows + 1), std::pair(&A.columns, A.nnz)}) {
      if (on_host<Exec> || !*indices) continue;
      void* const copy = on_the_host.allocate<char>("Lamina::ilu::pattern", count * indices->width());
      copy_bytes<Kokkos::HostSpace, Memory>(exec, copy, indices->data, count * indices->width());
      indices->data = copy;
    }
    fence(exec);
    const IluPattern pattern = ilu_pattern(A, fill_level_);
    const Index nnz = pattern.row_map.back();
    Arena arrays = arena_in<Memory>(exec);
    const auto upload = [&](const std::vector<Index>& list, Index largest) {
      return upload_indices("Lamina::ilu::pattern", exec, arrays, list, largest);
    };
    const IluFactors<T> factors{
        CsrLayout::of(A.rows, A.rows, nnz, upload(pattern.row_map, nnz), upload(pattern.columns, A.rows)),
        upload(pattern.diagonal, nnz), arrays.allocate<T>("Lamina::ilu::values", nnz)};
    TriangleSweep lower(exec, arrays, pattern, false), upper(exec, arrays, pattern, true);
    factors_ = factors;
    lower_ = std::move(lower);
    upper_ = std::move(upper);
    this->arrays_ = arrays;
  } catch (const std::bad_alloc&) {
    fail(operation, "the pattern of ILU(", fill_level_, ") does not fit in the host's memory");
  }

  int fill_level_;
  std::optional<std::uint64_t> fingerprint_;
  IluFactors<T> factors_{};
  TriangleSweep lower_;
  TriangleSweep upper_;
  unsigned replaced_pivots_ = 0;
};

}  // namespace Lamina::Impl
