// BiCGStab, after van der Vorst. A step takes two products, and two sums over the ranks.
#pragma once

#include "solvers/krylov/impl/Lamina_Krylov.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
class Bicgstab : public ShortRecurrence {
 public:
  using State = BicgstabState<T>;

  static Index vector_count(bool has_diagonal_preconditioner) { return has_diagonal_preconditioner ? 7 : 8; }

  explicit Bicgstab(const Krylov<Exec, T>& krylov) : k(krylov) {}

  void start() {
    k.space.zero(x);
    k.space.copy(r, shadow);
    k.scale_by_diagonal(r, p);
  }

  void step() {
    k.precondition(p, Mp);
    k.template multiply_and_dot<State>(Mp, v, shadow);         // v = A M p, and shadow^H v
    k.pass(BicgstabHalfStep<T>{{}, r.data, Ms.data, v.data});  // s = r - alpha v
    k.precondition(r, Ms);
    k.multiply(Ms, t);  // t = A M s
    k.pass(BicgstabSums<T>{{}, r.data, t.data, shadow.data});
    if (k.M == nullptr) {
      k.pass(BicgstabAdvance<T, true>{{}, x.data, r.data, p.data, Mp.data, Ms.data, t.data, v.data});
    } else {
      k.pass(BicgstabAdvance<T, false>{{}, x.data, r.data, p.data, Mp.data, Ms.data, t.data, v.data});
    }
  }

 private:
  const Krylov<Exec, T>& k;
  Strided<T> x = k.vector(0), r = k.vector(1), shadow = k.vector(2), v = k.vector(3), t = k.vector(4);
  Strided<T> Ms = k.vector(5), Mp = k.vector(6), p = k.M == nullptr ? Mp : k.vector(7);
};

}  // namespace Lamina::Impl
