// Turns one rank's sums into those of all ranks, in a single reduction.
#pragma once

#include "core/impl/Lamina_Parallel.hpp"
#include "core/impl/Lamina_Ranks.hpp"
#include "core/impl/Lamina_Squares.hpp"
#include "core/impl/Lamina_Strided.hpp"

namespace Lamina::Impl {

template <class T>
struct LocalSums {
  Strided<T> first = {};
  Strided<T> second = {};
  Squares<Real<T>>* squares = nullptr;
  Index square_count = 0;
  bool in_host_memory = false;  // which the instance need not reach
};

// Between the sums and one list of numbers: the parts of the elements, and then the bins of the squares.
template <class T>
struct MoveSums {
  using Wide = typename Squares<Real<T>>::Wide;
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int bins = Squares<Real<T>>::bin_count;

  LocalSums<T> sums;
  Wide* list = nullptr;
  bool to_list = true;

  KOKKOS_FUNCTION Index elements() const { return sums.first.size() + sums.second.size(); }
  Index items() const { return elements() + sums.square_count; }
  Index numbers() const { return elements() * parts + sums.square_count * bins; }

  template <class Number>
  KOKKOS_FUNCTION void move(Number* own, Wide* listed, int count) const {
    for (int i = 0; i < count; ++i) {
      if (to_list) {
        listed[i] = own[i];
      } else {
        own[i] = static_cast<Number>(listed[i]);
      }
    }
  }

  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index square = item - elements();
    if (square >= 0) return move(sums.squares[square].bins, list + elements() * parts + square * bins, bins);
    const bool is_first = item < sums.first.size();
    const Strided<T>& block = is_first ? sums.first : sums.second;
    const Index place = is_first ? item : item - sums.first.size();
    move(reinterpret_cast<Real<T>*>(&block(place % block.rows, place / block.rows)), list + item * parts, parts);
  }
};

template <class Exec, class T>
struct RankSums {
  using Wide = typename MoveSums<T>::Wide;

  // With no `ranks` it does nothing. Otherwise it waits, and returns the list of the totals, which the host may read
  // until the next use of pinned scratch.
  static const Wide* add_up(const char* operation, const Exec& exec, const Scratch& scratch, const Ranks* ranks,
                            const LocalSums<T>& sums);
};

template <class Exec, class T>
auto RankSums<Exec, T>::add_up(const char* operation, const Exec& exec, const Scratch& scratch, const Ranks* ranks,
                               const LocalSums<T>& sums) -> const Wide* {
  MoveSums<T> body{sums};
  if (ranks == nullptr || body.items() == 0) return nullptr;
  Scratch frame = scratch.nested();
  body.list = frame.get<Wide>(body.numbers() + 1, Place::pinned);
  const bool by_kernel = gpu_schedule<Exec>() && !sums.in_host_memory;
  const auto move = [&] {
    if (by_kernel) return for_each_index("Lamina::all_reduce", exec, body.items(), body);
    for (Index item = 0; item < body.items(); ++item) body(item);
  };
  if (!by_kernel) fence(exec);
  move();
  if (by_kernel) fence(exec);
  ranks->add_up(operation, body.list, body.numbers());
  body.to_list = false;
  move();
  return body.list;
}

LAMINA_INSTANTIATE(extern template struct RankSums);

}  // namespace Lamina::Impl
