// Prints the results of lamina_spmv as a table or as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "SpmvBenchmark.hpp"

namespace Bench {

nlohmann::ordered_json to_json(const Result& result, const Settings& settings);

// The table: a heading before the first result, and the mean speed-up after the last.
void print_heading(const Result& first);
void print_row(const Result& result);
void print_details(const Result& result);
void print_mean(const std::vector<Result>& results);

}  // namespace Bench
