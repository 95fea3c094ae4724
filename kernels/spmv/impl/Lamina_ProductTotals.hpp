// From the total of an epilogue on this rank to the number that the caller asked for.
#pragma once

#include "core/impl/Lamina_RankSums.hpp"
#include "core/impl/Lamina_Staging.hpp"

namespace Lamina::Impl {

// Any Total adds up number by number.
template <class Exec, class Total>
void add_total_over_ranks(const char* operation, const Exec& exec, const Scratch& scratch, const Ranks* ranks,
                          Total* total) {
  using Number = typename NumbersOf<Total>::Number;
  constexpr size_t total_bytes = sizeof(Total);
  const auto numbers = Strided<Number>::contiguous(reinterpret_cast<Number*>(total), total_bytes / sizeof(Number));
  RankSums<Exec, Number>::add_up(operation, exec, scratch, ranks, LocalSums<Number>{numbers});
}

template <class R>
struct StoreRoot {
  const Squares<R>* squares;
  R* root;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const { *root = squares->root(); }
};

template <class Exec, class R>
void store_norm(const Exec& exec, Scratch& scratch, const Squares<R>* squares, const StagedOperand<R>& norm) {
  const Strided<R> place = device_buffer_for(scratch, norm);
  for_each_index("Lamina::norm::root", exec, 1, StoreRoot<R>{squares, place.data});
  stage_out(exec, scratch, place, norm);
}

extern template void store_norm(const DefaultExec&, Scratch&, const Squares<float>*, const StagedOperand<float>&);
extern template void store_norm(const DefaultExec&, Scratch&, const Squares<double>*, const StagedOperand<double>&);

}  // namespace Lamina::Impl
