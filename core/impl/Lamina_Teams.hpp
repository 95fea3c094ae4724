// Teams of one size on any GPU, and of one thread on the host.
#pragma once

#include "core/impl/Lamina_Parallel.hpp"
#include "core/impl/Lamina_Scalar.hpp"

namespace Lamina::Impl {

inline constexpr int lanes_per_team = 128;

template <class Exec, class Body>
void for_each_team(const char* label, const Exec& exec, Index teams, std::size_t shared_bytes, const Body& body) {
  if (teams == 0) return;
  Kokkos::TeamPolicy<Exec> policy(exec, static_cast<int>(teams), on_host<Exec> ? 1 : lanes_per_team);
  if (shared_bytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(shared_bytes));
  const auto lock = lock_team_memory(on_host<Exec>);
  launch_as(label, [&] { Kokkos::parallel_for(label, light_weight(policy), body); });
}

// The terms first, first + step, ... below last, added in a tree with 16 branches at each of its lower levels. The
// rounding errors of one long chain would add up.
template <class V, int Levels = 4, class Term>
KOKKOS_FORCEINLINE_FUNCTION V tree_sum(Index first, Index last, Index step, const Term& term) {
  const Index branch = step << (4 * Levels);
  V sum{};
  for (Index i = first; i < last; i += branch) {
    if constexpr (Levels == 0) {
      sum += term(i);
    } else {
      sum += tree_sum<V, Levels - 1>(i, smaller(last, i + branch), step, term);
    }
  }
  return sum;
}

// term(0) + ... + term(count - 1), for every thread of the team.
template <class V, class Team, class Term>
KOKKOS_FUNCTION V team_sum(const Team& team, Index count, const Term& term) {
  const V own = tree_sum<V>(team.team_rank(), count, team.team_size(), term);
  // The parts are added one by one, so that Kokkos' built-in reductions serve.
  Real<V> parts[2] = {real_part(own), imag_part(own)};
  for (int part = 0; part < (is_complex<V> ? 2 : 1); ++part) team.team_reduce(Kokkos::Sum<Real<V>>(parts[part]));
  return from_parts<V>(parts[0], parts[1]);
}

}  // namespace Lamina::Impl
