// The parsing of arguments, start-up and output that the benchmarks and examples share.
#pragma once

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

namespace Support {

// For real numbers, CLI11's own checks let NaN pass, and print limits of up to 300 digits.
template <class Accepts>
CLI::Validator number_check(const std::string& wanted, const Accepts& accepts) {
  const auto fault = [=](const std::string& text) {
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    return *end == '\0' && std::isfinite(value) && accepts(value) ? std::string() : text + " is not " + wanted;
  };
  return CLI::Validator(fault, wanted);
}

inline CLI::Validator positive_number() {
  return number_check("a positive number", [](double value) { return value > 0; });
}

// For a count that is held in a double, so that it may be written as 30e6.
inline CLI::Validator count_from(int least) {
  return number_check("a whole number from " + std::to_string(least) + " to 2e9",
                      [=](double value) { return value >= least && value <= 2e9 && value == std::floor(value); });
}

inline CLI::Option* add_shrink_option(CLI::App& app, int& shrink) {
  return app.add_option("--shrink", shrink, "Divide the rows of a generated matrix by this")
      ->check(CLI::Range(1, 1 << 30));
}

// Parses the arguments, and calls `body` between the start and the end of Kokkos. Returns the exit status: that of
// `body`, 1 for an error, or 2 for bad arguments.
template <class Body>
int run_program(CLI::App& app, int argc, char** argv, const Body& body) {
  std::vector<char*> for_kokkos{argv[0]};
  std::vector<char*> own{argv[0]};
  for (int i = 1; i < argc; ++i)
    (std::string(argv[i]).rfind("--kokkos-", 0) == 0 ? for_kokkos : own).push_back(argv[i]);
  try {
    app.parse(static_cast<int>(own.size()), own.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  int count = static_cast<int>(for_kokkos.size());
  for_kokkos.push_back(nullptr);
  try {
    const Kokkos::ScopeGuard kokkos(count, for_kokkos.data());
    return body();
  } catch (const std::exception& error) {
    std::cerr << app.get_name() << ": " << error.what() << '\n';
    return 1;
  }
}

// Formats JSON on one line. Bytes of a file name that are not UTF-8 become U+FFFD.
inline void print_json(const nlohmann::ordered_json& object) {
  std::cout << object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << std::endl;
}

// The same for people: key=value on one line, without the members that are objects.
inline void print_pairs(const nlohmann::ordered_json& object) {
  for (const auto& item : object.items()) {
    if (item.value().is_number_float()) {
      std::cout << item.key() << '=' << std::setprecision(4) << item.value().get<double>() << ' ';
    } else if (!item.value().is_object()) {
      std::cout << item.key() << '=' << item.value().dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)
                << ' ';
    }
  }
  std::cout << std::endl;
}

}  // namespace Support
