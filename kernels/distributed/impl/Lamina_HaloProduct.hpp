// A product across ranks: the rank's own columns are multiplied while the elements for the others are under way.
#pragma once

#include "core/impl/Lamina_RowSums.hpp"
#include "kernels/distributed/impl/Lamina_Halo.hpp"
#include "kernels/spmv/impl/Lamina_Multiply.hpp"

namespace Lamina::Impl {

enum class Part { own, off_rank };

// Between listed rows of the vectors and a buffer, which is row-major so that a neighbour's share is one message.
template <class V>
struct MoveListedRows {
  enum Kind { gather, add, add_with_repeats };

  Kind kind;
  Indices rows;
  V* buffer;
  Product<V> product;

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index place = product.vectors() == 1 ? item : item / product.vectors();
    const Index vector = item - place * product.vectors();
    if (kind == gather) {
      buffer[item] = product.x(rows[place], vector);
    } else if (kind == add) {
      product.z(rows[place], vector) += buffer[item];
    } else {
      add_atomically(product.z(rows[place], vector), buffer[item]);
    }
  }
};

// Adds to x^H z what the off-rank part has added to z.
template <class V>
struct BoundaryDotTerms : TermsOf<Real<V>, 2> {
  Indices rows;
  const V* added;
  Strided<const V> x;
  V* dot;

  KOKKOS_FUNCTION V load(Index /*group*/, Index place) const { return conjugate(x(rows[place])) * added[place]; }

  KOKKOS_FUNCTION void add(const V& term, Real<V>* sums) const {
    sums[0] += real_part(term);
    sums[1] += imag_part(term);
  }

  KOKKOS_FUNCTION void store(Index /*group*/, const Real<V>* sums) const { *dot += from_parts<V>(sums[0], sums[1]); }
};

template <class Exec, class V>
class HaloProduct {
 public:
  using MultiplyPart = std::function<void(Part, const Product<V>&)>;

  static void run(const Exec& exec, const Scratch& scratch, const Halo& halo, Op op, const Product<V>& product,
                  const MultiplyPart& multiply_part);

 private:
  // What goes to, or comes from, some neighbours.
  struct Parcel {
    const std::vector<Neighbour>& neighbours;
    Strided<V> rows;
  };

  static void exchange(const Exec& exec, Scratch& frame, const Halo& halo, const Parcel& out, const Parcel& in,
                       const std::function<void()>& meanwhile);
};

template <class Exec, class V>
void HaloProduct<Exec, V>::exchange(const Exec& exec, Scratch& frame, const Halo& halo, const Parcel& out,
                                    const Parcel& in, const std::function<void()>& meanwhile) {
  using Memory = typename Exec::memory_space;
  const bool stages = halo.stages<Exec>();
  V* const leaving = stages ? frame.get<V>(out.rows.size(), Place::pinned) : out.rows.data;
  V* const arriving = stages ? frame.get<V>(in.rows.size(), Place::pinned) : in.rows.data;
  if (stages) copy_bytes<PinnedFor<Exec>, Memory>(exec, leaving, out.rows.data, out.rows.size() * sizeof(V));
  fence(exec);  // also for earlier kernels, which may still be using the memory where messages will arrive
  const Index row_bytes = out.rows.cols * static_cast<Index>(sizeof(V));
  halo.communicator.impl_ranks().exchange("spmv", messages_of(in.neighbours, arriving, row_bytes),
                                          messages_of(out.neighbours, leaving, row_bytes), meanwhile);
  if (stages) copy_bytes<Memory, PinnedFor<Exec>>(exec, in.rows.data, arriving, in.rows.size() * sizeof(V));
}

template <class Exec, class V>
void HaloProduct<Exec, V>::run(const Exec& exec, const Scratch& scratch, const Halo& halo, Op op,
                               const Product<V>& product, const MultiplyPart& multiply_part) {
  using Move = MoveListedRows<V>;
  const Index k = product.vectors();
  Scratch frame = scratch.nested();
  const auto rows_in = [&](Index rows) { return Strided<V>{frame.get<V>(rows * k), rows, k, k, 1}; };
  const Parcel ghosts{halo.owners, rows_in(halo.ghosts)};
  const Parcel demanded{halo.users, rows_in(halo.demanded.count)};
  const Strided<V> boundary = rows_in(halo.boundary.count);
  const auto move = [&](typename Move::Kind kind, const RowList& list, const Strided<V>& buffer) {
    for_each_index("Lamina::spmv::halo", exec, buffer.size(), Move{kind, list.rows, buffer.data, product});
  };
  const auto multiply_off_rank = [&](const Strided<V>& from, const Strided<V>& to) {
    if (to.rows > 0) multiply_part(Part::off_rank, {product.alpha, {}, from.as_const(), to.as_const(), to});
  };
  const auto multiply_own = [&] { multiply_part(Part::own, product); };

  if (op == Op::none) {
    move(Move::gather, halo.demanded, demanded.rows);
    exchange(exec, frame, halo, demanded, ghosts, multiply_own);
    multiply_off_rank(ghosts.rows, boundary);
    move(Move::add, halo.boundary, boundary);
  } else {
    move(Move::gather, halo.boundary, boundary);
    multiply_off_rank(boundary, ghosts.rows);
    exchange(exec, frame, halo, ghosts, demanded, multiply_own);
    move(Move::add_with_repeats, halo.demanded, demanded.rows);
  }
  if (product.dot != nullptr && boundary.rows > 0) {
    sum_rows("Lamina::spmv::halo_dot", exec, scratch, boundary.rows, 1,
             BoundaryDotTerms<V>{{}, halo.boundary.rows, boundary.data, product.x, product.dot});
  }
}

#define LAMINA_DECLARE(V) extern template class HaloProduct<DefaultExec, V>;
LAMINA_FOR_SCALAR_TYPES(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
