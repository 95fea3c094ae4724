// Times the multivector operations beside cuBLAS or the host's BLAS, and Kokkos Kernels.
#include <algorithm>
#include <cstdio>

#include "CommandLine.hpp"
#include "Measure.hpp"
#include "VectorContests.hpp"

using namespace Bench;

const std::vector<std::string> all_operations{"dot",          "mult",          "dot_block",
                                              "mult_block",   "mult_in_place", "orthogonalize",
                                              "column_norms", "axpby",         "orthonormalize"};

struct Arguments {
  std::vector<double> rows{1e4, 1e5, 1e6, 4e6, 1e7};
  std::vector<int> columns{1, 2, 4, 8, 16, 32, 64, 128};
  std::vector<std::string> operations{all_operations.begin(), all_operations.begin() + 6};
  std::string scalar = "double";
  double most_gigabytes = std::is_same_v<Exec::memory_space, Kokkos::HostSpace> ? 4 : 40;
  bool no_peers = false;
  bool json = false;
};

void report(const Arguments& arguments, nlohmann::ordered_json result, const Contest& contest, double column_bytes) {
  const double allowed = arguments.scalar == "float" ? 1e-3 : 1e-11;
  std::vector<Call> calls;
  std::vector<std::string> names, wrong_peers;
  for (const auto& [name, call] : contest.calls) {
    if (contest.error(call) <= allowed) {
      calls.push_back(call);
      names.push_back(name);
    } else if (name == "lamina") {
      throw std::runtime_error("Lamina's result is wrong for " + result.dump());
    } else {
      std::cerr << "lamina_multivector: " << name << " differs from the reference, and is not timed\n";
      wrong_peers.push_back(name);
    }
  }
  if (contest.four_products) calls.push_back(contest.four_products);
  const std::vector<double> times = microseconds(calls);
  const double share = contest.columns_moved * column_bytes / times[0] / 1000 / read_bandwidth();
  result["time_us"] = times[0];
  result["roof_share"] = share;
  result["peers"] = nlohmann::ordered_json::object();
  for (std::size_t i = 1; i < names.size(); ++i) result["peers"][names[i]] = times[i];
  result["wrong_peers"] = wrong_peers;
  const auto fastest = std::min_element(times.begin() + 1, times.begin() + names.size()) - times.begin();
  if (names.size() > 1) result["speedup"] = times[fastest] / times[0];
  if (contest.four_products) result["four_products_us"] = times.back();
  if (arguments.json) return Support::print_json(result);
  std::printf("%-15s %9zu %4zu %11.1f %6.2f", result["operation"].get<std::string>().c_str(),
              result["rows"].get<std::size_t>(), result["cols"].get<std::size_t>(), times[0], share);
  if (names.size() > 1) std::printf(" %8.2f  %s", times[fastest] / times[0], names[fastest].c_str());
  std::printf("\n");
}

template <class Scalar>
int run(const Arguments& arguments) {
  const auto peers = arguments.no_peers ? std::vector<DensePeer<Scalar>>() : dense_peers<Scalar>();
  if (!arguments.json)
    std::printf("%-15s %9s %4s %11s %6s %8s  %s\n", "operation", "n", "k", "time (us)", "roof", "speed-up", "against");
  for (const double rows : arguments.rows) {
    for (const std::size_t k : arguments.columns) {
      const auto n = static_cast<std::size_t>(rows);
      if (n <= k || 2 * rows * k * sizeof(Scalar) > arguments.most_gigabytes * 1e9) {
        std::cerr << "lamina_multivector: left out " << n << " x " << k
                  << (n <= k ? ", which is not tall\n" : ", past --memory\n");
        continue;
      }
      const Operands<Scalar> operands{Exec(), n, k, peers};
      for (const std::string& operation : arguments.operations) {
        operands.prepare();
        report(arguments,
               {{"operation", operation},
                {"rows", n},
                {"cols", k},
                {"scalar", arguments.scalar},
                {"backend", Exec::name()}},
               operands.contest(operation), rows * sizeof(Scalar));
      }
    }
  }
  return 0;
}

int main(int argc, char** argv) {
  Bench::restart_with_huge_pages(argv);
  CLI::App app("Times operations on n x k multivectors beside the BLAS libraries.", "lamina_multivector");
  Arguments arguments;
  app.add_option("--rows", arguments.rows, "Values of n")
      ->delimiter(',')
      ->check(Support::count_from(2))
      ->capture_default_str();
  app.add_option("--columns", arguments.columns, "Values of k")
      ->delimiter(',')
      ->check(CLI::Range(1, 4096))
      ->capture_default_str();
  app.add_option("--operations", arguments.operations, "What to time")
      ->delimiter(',')
      ->check(CLI::IsMember(all_operations))
      ->capture_default_str();
  app.add_option("--scalar", arguments.scalar, "Complex has double precision")
      ->check(CLI::IsMember({"float", "double", "complex"}))
      ->capture_default_str();
  app.add_option("--memory", arguments.most_gigabytes, "Leave out shapes that need more gigabytes")
      ->check(Support::positive_number())
      ->capture_default_str();
  app.add_flag("--no-peers", arguments.no_peers, "Time Lamina alone");
  app.add_flag("--json", arguments.json, "Print a JSON object a line");
  return Support::run_program(app, argc, argv, [&] {
    if (arguments.scalar == "float") return run<float>(arguments);
    return arguments.scalar == "complex" ? run<Complex>(arguments) : run<double>(arguments);
  });
}
