// The arguments and the output of the benchmarks that time a step of a solver.
#pragma once

#include <algorithm>
#include <cmath>

#include "CommandLine.hpp"
#include "Generators.hpp"
#include "Measure.hpp"

namespace Bench {

// Prints `result` with Lamina's time, those of the peers by their names, and the speed-up over the fastest.
inline void print_comparison(nlohmann::ordered_json result, double time, const nlohmann::ordered_json& peers) {
  double fastest = HUGE_VAL;
  for (const auto& peer_time : peers) fastest = std::min(fastest, peer_time.get<double>());
  result["time_us"] = time;
  result["peers"] = peers;
  result["speedup"] = fastest / time;
  Support::print_json(result);
}

inline int compare_on_matrices(CLI::App& app, int argc, char** argv, void (*compare)(const std::string& name)) {
  std::vector<std::string> names{"stencil7", "small"};
  app.add_option("NAME", names, "Generated matrices")
      ->check(CLI::IsMember(Support::stencil_names()))
      ->capture_default_str();
  return Support::run_program(app, argc, argv, [&] {
    for (const std::string& name : names) compare(name);
    return 0;
  });
}

}  // namespace Bench
