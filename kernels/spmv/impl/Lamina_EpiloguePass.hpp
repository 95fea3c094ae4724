// The epilogue as a pass of its own over the sums, for the products whose kernels cannot take it.
#pragma once

#include "core/impl/Lamina_Teams.hpp"
#include "kernels/spmv/impl/Lamina_Product.hpp"

namespace Lamina::Impl {

template <class Total>
struct AddSubtotals {
  const Total* subtotals;
  Index count;
  Total* total;
  bool keeps_total = false;  // they are added to what it holds

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    auto sum = team_sum<Total>(team, count, [&](Index i) { return subtotals[i]; });
    if (team.team_rank() != 0) return;
    if (keeps_total) sum += *total;
    *total = sum;
  }
};

// A team takes a block of the sums of one vector.
template <class V, class Epilogue>
struct FinishRows {
  static constexpr Index block_rows = 1024;

  Strided<const V> sums;
  Indices rows;
  Product<V, Epilogue> product;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Index vector = team.league_rank() % sums.cols;
    const Index block = team.league_rank() / sums.cols;
    const Index end = smaller(sums.rows, (block + 1) * block_rows);
    const Product<V, Epilogue> own = product;  // no store can alias the members of a copy
    const bool has_sums = own.needs_sums();
    typename Epilogue::Total subtotal{};
    // A CPU's one thread adds up in two levels, because a long chain of additions would lose a float's digits.
    const Index step = team.team_size();
    for (Index start = block * block_rows + team.team_rank(); start < end; start += 32 * step) {
      typename Epilogue::Total recent{};
      for (Index i = start; i < smaller(end, start + 32 * step); i += step)
        own.finish_row(rows ? rows[i] : i, vector, has_sums ? sums(i, vector) : V{}, recent);
      subtotal += recent;
    }
    if (own.total == nullptr) return;
    subtotal = add_over_team(team, subtotal);
    if (team.team_rank() == 0) own.subtotals[block] = subtotal;
  }
};

// Given a list, the sums are those of the listed rows, which a product has held back; their share is then added to
// its total.
template <class Exec, class V, class Epilogue>
void finish_rows(const Exec& exec, const Scratch& scratch, const Strided<const V>& sums, Indices listed_rows,
                 Product<V, Epilogue> product) {
  using Body = FinishRows<V, Epilogue>;
  Scratch frame = scratch.nested();
  product.reserve(frame, divide_up(sums.rows, Body::block_rows), {});
  for_each_team("Lamina::spmv::epilogue", exec, product.blocks * sums.cols, 0, Body{sums, listed_rows, product});
  if (product.total == nullptr) return;
  for_each_team("Lamina::spmv::total", exec, 1, 0,
                AddSubtotals<typename Epilogue::Total>{product.subtotals, product.blocks, product.total,
                                                       static_cast<bool>(listed_rows)});
}

// Calls write_sums(sums), which must set them to op(A) x, and then runs the epilogue on them.
template <class Exec, class V, class Epilogue, class WriteSums>
void in_two_passes(const Exec& exec, const Scratch& scratch, const Product<V, Epilogue>& product,
                   const WriteSums& write_sums) {
  const Strided<V>& z = product.epilogue.z;
  if (product.only_stores()) return write_sums(z);
  Scratch frame = scratch.nested();
  const auto sums = Strided<V>::column_major(frame.get<V>(z.size()), z.rows, z.cols);
  write_sums(sums);
  finish_rows(exec, scratch, sums.as_const(), {}, product);
}

#define LAMINA_FINISH_ROWS(Epilogue, V)                                                           \
  template void finish_rows(const DefaultExec&, const Scratch&, const Strided<const V>&, Indices, \
                            Product<V, Epilogue<V>>);
#define LAMINA_DECLARE(V) LAMINA_FOR_EPILOGUES(extern LAMINA_FINISH_ROWS, V)
LAMINA_FOR_SCALAR_TYPES(LAMINA_DECLARE)
#undef LAMINA_DECLARE

}  // namespace Lamina::Impl
