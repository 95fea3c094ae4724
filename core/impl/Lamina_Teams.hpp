// Teams of one size on any GPU, and of one thread on the host.
#pragma once

#include "core/impl/Lamina_Parallel.hpp"
#include "core/impl/Lamina_Scalar.hpp"

namespace Lamina::Impl {

inline constexpr int lanes_per_team = 128;

// The compiler keeps a thread's registers low enough for `Together` teams to run on one multiprocessor.
template <int Threads = lanes_per_team, int Together = 0, class Exec, class Body>
void for_each_team(const char* label, const Exec& exec, Index teams, std::size_t shared_bytes, const Body& body) {
  if (teams == 0) return;
  using Bounds = std::conditional_t<Together == 0, Kokkos::LaunchBounds<>, Kokkos::LaunchBounds<Threads, Together>>;
  Kokkos::TeamPolicy<Exec, Bounds> policy(exec, static_cast<int>(teams), on_host<Exec> ? 1 : Threads);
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

// The sum of what each thread of the team has, for every thread.
template <class V, class Team>
KOKKOS_FUNCTION V add_over_team(const Team& team, const V& own) {
  auto numbers = same_bits<NumbersOf<V>>(own);
  for (auto& number : numbers.of) team.team_reduce(Kokkos::Sum<typename NumbersOf<V>::Number>(number));
  return same_bits<V>(numbers);
}

// term(0) + ... + term(count - 1), for every thread of the team.
template <class V, class Team, class Term>
KOKKOS_FUNCTION V team_sum(const Team& team, Index count, const Term& term) {
  return add_over_team(team, tree_sum<V>(team.team_rank(), count, team.team_size(), term));
}

}  // namespace Lamina::Impl
