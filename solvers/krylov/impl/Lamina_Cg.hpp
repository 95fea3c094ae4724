// Preconditioned conjugate gradients. A step takes one product, and two sums over the ranks.
#pragma once

#include "solvers/krylov/impl/Lamina_Krylov.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
class Cg : public ShortRecurrence {
 public:
  using State = CgState<T>;

  static Index vector_count(bool has_diagonal_preconditioner) { return has_diagonal_preconditioner ? 4 : 5; }

  explicit Cg(const Krylov<Exec, T>& krylov) : k(krylov) {}

  void start() {
    k.space.zero(x);
    k.space.zero(p);
    k.precondition(r, z);
    k.pass(CgMeasure<T>{{}, r.data, z.data});
    k.pass(CgAdvance<T>{{}, x.data, p.data, z.data});
  }

  void step() {
    k.template multiply_and_dot<State>(p, q, p);  // q = A p, and p^H q
    if (k.M == nullptr) {
      k.pass(CgResidual<T, true>{{}, r.data, q.data});  // r -= alpha q, with |r| and r^H M r
    } else {
      k.pass(CgResidual<T, false>{{}, r.data, q.data});
      k.precondition(r, z);
      k.pass(CgMeasure<T>{{}, r.data, z.data});
    }
    k.pass(CgAdvance<T>{{}, x.data, p.data, z.data});  // x += alpha p;  p = M r + beta p
  }

 private:
  const Krylov<Exec, T>& k;
  Strided<T> x = k.vector(0), r = k.vector(1), p = k.vector(2), q = k.vector(3);
  Strided<T> z = k.M == nullptr ? r : k.vector(4);  // M r is the diagonal times this
};

}  // namespace Lamina::Impl
