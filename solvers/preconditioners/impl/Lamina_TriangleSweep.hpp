// Visits the rows of a sparse triangle so that each comes after those that it depends on.
#pragma once

#include "core/impl/Lamina_CpuTuning.hpp"
#include "core/impl/Lamina_GpuTuning.hpp"
#include "core/impl/Lamina_Staging.hpp"
#include "core/impl/Lamina_Teams.hpp"
#include "solvers/preconditioners/impl/Lamina_IluPattern.hpp"

namespace Lamina::Impl {

template <class Body>
struct SweepLevels {
  Indices rows;
  Indices starts;
  Index first_level;
  Index last_level;
  Body body;

  KOKKOS_FUNCTION void operator()(Index i) const { body(rows[starts[first_level] + i]); }

  template <class Team, class = decltype(std::declval<Team>().team_rank())>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    for (Index level = first_level; level < last_level; ++level) {
      for (Index i = starts[level] + team.team_rank(); i < starts[level + 1]; i += team.team_size()) body(rows[i]);
      team.team_barrier();
    }
  }
};

class TriangleSweep {
 public:
  TriangleSweep() = default;

  template <class Exec>
  TriangleSweep(const Exec& exec, Arena& arrays, const IluPattern& pattern, bool is_upper)
      : row_count_(static_cast<Index>(pattern.diagonal.size())), is_upper_(is_upper) {
    const Index threads = exec.concurrency();
    if (has_host_threads<Exec> && !gpu_schedule<Exec>() && threads < CpuTuning::Solver::least_threads_for_levels)
      return;
    const Index least_rows = gpu_schedule<Exec>() ? GpuTuning::Solver::least_level_rows
                                                  : CpuTuning::Solver::least_level_rows_per_thread * threads;
    const RowLevels levels = levels_of(pattern, is_upper);
    rows_ = upload_indices("Lamina::ilu::levels", exec, arrays, levels.rows, row_count_);
    starts_ = upload_indices("Lamina::ilu::levels", exec, arrays, levels.starts, row_count_);
    for (Index level = 0; level + 1 < static_cast<Index>(levels.starts.size()); ++level) {
      const Index width = levels.starts[level + 1] - levels.starts[level];
      if (width >= least_rows || launches_.empty() || launches_.back().width > 0) {
        launches_.push_back({level, level + 1, width >= least_rows ? width : 0});
      } else {
        ++launches_.back().last_level;
      }
    }
  }

  // Calls body(row) for each row.
  template <class Exec, class Body>
  void run(const char* label, const Exec& exec, const Body& body) const {
    if constexpr (has_host_threads<Exec>) {
      if (launches_.empty()) {
        return threads_of(exec).run(label, 1, [&](Index /*only*/) {
          const Body own = body;  // no store can alias the members of a copy
          for (Index step = 0; step < row_count_; ++step) own(is_upper_ ? row_count_ - 1 - step : step);
        });
      }
    }
    for (const Launch& launch : launches_) {
      const SweepLevels<Body> levels{rows_, starts_, launch.first_level, launch.last_level, body};
      launch.width > 0 ? for_each_index(label, exec, launch.width, levels) : for_each_team(label, exec, 1, 0, levels);
    }
  }

 private:
  // One level that is wide enough for all threads; or with a width of zero, narrow ones that one team takes in turn.
  struct Launch {
    Index first_level;
    Index last_level;
    Index width;
  };

  Index row_count_ = 0;
  bool is_upper_ = false;
  Indices rows_;
  Indices starts_;
  std::vector<Launch> launches_;  // none if one thread takes the rows in their own order
};

}  // namespace Lamina::Impl
