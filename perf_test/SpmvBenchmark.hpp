// The settings and the results of the sparse product's benchmark.
#pragma once

#include <Lamina.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace Bench {

inline const std::map<std::string, Lamina::Format> formats{{"auto", Lamina::Format::automatic},
                                                           {"csr", Lamina::Format::csr},
                                                           {"sell", Lamina::Format::sell},
                                                           {"dia", Lamina::Format::dia},
                                                           {"packed", Lamina::Format::packed}};

struct Input {
  std::string name;
  bool generated = false;
  bool is_complex = false;
};

struct Settings {
  Lamina::Options options;
  std::string scalar = "double";
  std::int64_t tile_to = 0;
  int shrink = 1;
  int vectors = 1;
  bool row_major = false;
  bool transposed = false;
  bool compare_formats = false;
};

struct Result {
  std::string matrix, backend, device, scalar, format, kernel, description;
  std::int64_t rows = 0, cols = 0, nnz = 0;
  double norm2_Ax = 0, time_us = 0, roof_gbs = 0, roof_share = 0, bytes_per_entry = 0;
  double setup_spmvs = 0, update_spmvs = 0, kept_over_csr = 0, peak_over_csr = 0;
  std::vector<std::pair<std::string, double>> peers;  // fastest first
  std::vector<std::string> wrong_peers;
  std::vector<std::pair<std::string, double>> formats;

  std::optional<double> speedup() const {
    return peers.empty() ? std::nullopt : std::optional(peers.front().second / time_us);
  }
};

Result run_benchmark(const Input& input, const Settings& settings);

}  // namespace Bench
