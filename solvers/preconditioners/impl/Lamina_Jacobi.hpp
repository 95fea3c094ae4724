// The inverse of the diagonal.
#pragma once

#include "solvers/preconditioners/impl/Lamina_Inverse.hpp"

namespace Lamina::Impl {

struct JacobiVariant {
  bool ignores_diagonal = false;  // this is no preconditioner, but brings the matrix to a size that cannot overflow
  bool takes_magnitudes = false;  // and so is positive definite, as MINRES needs
  bool replaces_zeros = false;    // by the size of a typical row; otherwise they are an error
};

template <class T>
struct InvertedDiagonal {
  const T* diagonal;
  Indices old_of_new;
  bool takes_magnitudes;
  T in_place_of_zero;

  KOKKOS_FUNCTION T operator()(Index i, Index /*only_column*/) const {
    if (diagonal == nullptr) return in_place_of_zero;
    const T element = diagonal[old_of_new ? old_of_new[i] : i];
    if (is_missing(element)) return in_place_of_zero;
    return quotient(convert<T>(1), takes_magnitudes ? convert<T>(magnitude(element)) : element);
  }
};

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS void require_full_diagonal(const char* operation, const Exec& exec, const T* diagonal,
                                                Index first_row, Index rows) {
  const auto row = min_over(
      "Lamina::jacobi::zeros", exec, rows,
      KOKKOS_LAMBDA(Index i) { return is_missing(diagonal[i]) ? i : Index{nowhere}; });
  if (row == nowhere) return;
  fail(operation, "this preconditioner divides by the diagonal, but row ", first_row + row,
       " (counting from 0) has a zero there, or no entry; take ilu, or let the Solver choose");
}

template <class Exec, class T>
LAMINA_HOLDS_LAMBDAS bool is_constant(const Exec& exec, const T* elements, Index count) {
  const auto others = sum_over(
      "Lamina::jacobi::constant", exec, count,
      KOKKOS_LAMBDA(Index i) { return !same_value(elements[i], elements[0]); });
  return others == 0;
}

template <class Exec, class T>
class Jacobi final : public Inverse<Exec, T> {
 public:
  explicit Jacobi(const JacobiVariant& variant) : variant_(variant) {}

  void set_up(const Exec& exec, const InverseSource<Exec, T>& source) override {
    source.given.ranks().all_or_none(source.operation, [&] { invert(exec, source); });
  }

  void apply(const Exec& exec, const Scratch& /*scratch*/, const Strided<const T>& x,
             const Strided<T>& y) const override {
    assign("Lamina::jacobi", exec, y, ScaledByDiagonal<T>{factors_, x});
  }

  DiagonalFactors<T> diagonal() const override { return factors_; }

  std::string describe() const override {
    if (variant_.ignores_diagonal) return "none";
    return text("the inverse of the diagonal", variant_.takes_magnitudes ? "'s magnitudes" : "",
                replaced_ > 0 ? text(", with ", replaced_, " zeros replaced") : "");
  }

 private:
  void invert(const Exec& exec, const InverseSource<Exec, T>& source) {
    const Index rows = source.given.rows();
    Arena temporary = arena_in<typename Exec::memory_space>(exec);
    T* given = nullptr;
    if (!variant_.ignores_diagonal) {
      if (!source.facts.knows_diagonal)
        fail(source.operation, "this preconditioner needs the diagonal, which only a sparse matrix of its type gives");
      given = temporary.allocate<T>("Lamina::jacobi::diagonal", rows);
      source.given.op.write_diagonal(&exec, Strided<T>::contiguous(given, rows));
      if (!variant_.replaces_zeros) require_full_diagonal(source.operation, exec, given, source.facts.first_row, rows);
      replaced_ = source.facts.zero_diagonals;
    }
    constexpr Index period = DiagonalFactors<T>::period;
    const bool is_one_number = given == nullptr || is_constant(exec, given, rows);
    const Index count = given == nullptr ? period : is_one_number ? smaller(rows, period) : rows;
    if (count != count_) {
      Arena own = temporary.sibling();
      elements_ = own.allocate<T>("Lamina::jacobi::factors", count);
      this->arrays_ = own;
      count_ = count;
    }
    // A power of two changes no digit.
    const auto typical = convert<T>(static_cast<Real<T>>(std::ldexp(1.0, -std::ilogb(source.facts.row_norm))));
    assign("Lamina::jacobi::invert", exec, Strided<T>::contiguous(elements_, count),
           InvertedDiagonal<T>{given, source.numbering().old_of_new, variant_.takes_magnitudes, typical});
    factors_ = {elements_, is_one_number ? period - 1 : -1};
    fence(exec);
  }

  JacobiVariant variant_;
  T* elements_ = nullptr;
  Index count_ = 0;
  DiagonalFactors<T> factors_;
  Index replaced_ = 0;
};

}  // namespace Lamina::Impl
