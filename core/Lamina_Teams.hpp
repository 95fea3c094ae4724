// Teams of one size on any GPU, and of one thread on the host.
#pragma once

#include "Lamina_Parallel.hpp"
#include "Lamina_Scalar.hpp"

namespace Lamina::Impl {

inline constexpr int lanes_per_team = 128;

template <class Exec, class Body>
void for_each_team(const char* label, const Exec& exec, Index teams, std::size_t shared_bytes, const Body& body) {
  if (teams == 0) return;
  Kokkos::TeamPolicy<Exec> policy(exec, static_cast<int>(teams), on_host<Exec> ? 1 : lanes_per_team);
  if (shared_bytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(shared_bytes));
  launch_as(label, [&] { Kokkos::parallel_for(label, light_weight(policy), body); });
}

// Part by part, so that Kokkos' built-in reductions serve.
template <class V, class Team, class Term>
KOKKOS_FUNCTION V team_sum(const Team& team, Index count, const Term& term) {
  Real<V> parts[2] = {};
  for (int part = 0; part < (is_complex<V> ? 2 : 1); ++part) {
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, count),
        [&](Index i, Real<V>& sum) { sum += part == 0 ? real_part(term(i)) : imag_part(term(i)); }, parts[part]);
  }
  return from_parts<V>(parts[0], parts[1]);
}

}  // namespace Lamina::Impl
