// Preconditioned MINRES, after Paige and Saunders. A step takes one product, and two sums over the ranks.
#pragma once

#include "solvers/krylov/impl/Lamina_Krylov.hpp"

namespace Lamina::Impl {

template <class Exec, class T>
class Minres : public ShortRecurrence {
 public:
  using State = MinresState<T>;

  static Index vector_count() { return 8; }

  explicit Minres(const Krylov<Exec, T>& krylov) : k(krylov) {}

  void start() {
    for (const Strided<T>& vector : {x, z, old_v, w, old_w}) k.space.zero(vector);
    k.space.copy(r, v);
    measure();
    advance();
  }

  void step() {
    k.template multiply_and_dot<State>(z, q, z);  // q = A z, and z^H q
    std::swap(v, old_v);
    if (k.M == nullptr) {
      k.pass(MinresLanczos<T, true>{{}, v.data, old_v.data, q.data, r.data});
    } else {
      k.pass(MinresLanczos<T, false>{{}, v.data, old_v.data, q.data, r.data});
      measure();
    }
    advance();
  }

 private:
  // M v is the diagonal times this.
  const Strided<T>& applied() const { return k.M == nullptr ? v : q; }

  void measure() const {
    k.precondition(v, applied());
    k.pass(MinresMeasure<T>{{}, v.data, applied().data, r.data});
  }

  void advance() {
    std::swap(w, old_w);
    k.pass(MinresAdvance<T>{{}, x.data, r.data, z.data, w.data, old_w.data, v.data, applied().data});
  }

  const Krylov<Exec, T>& k;
  Strided<T> x = k.vector(0), r = k.vector(1), z = k.vector(2), q = k.vector(3);
  Strided<T> v = k.vector(4), old_v = k.vector(5), w = k.vector(6), old_w = k.vector(7);
};

}  // namespace Lamina::Impl
