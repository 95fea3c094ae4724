// Formats the results of lamina_spmv.
#include "SpmvReport.hpp"

#include <cmath>
#include <cstdio>
#include <filesystem>

namespace Bench {

nlohmann::ordered_json to_json(const Result& r, const Settings& settings) {
  const auto by_name = [](const auto& times) {
    auto object = nlohmann::ordered_json::object();
    for (const auto& [name, time] : times) object[name] = time;
    return object;
  };
  return {{"matrix", r.matrix},
          {"rows", r.rows},
          {"cols", r.cols},
          {"nnz", r.nnz},
          {"backend", r.backend},
          {"device", r.device},
          {"scalar", r.scalar},
          {"vectors", settings.vectors},
          {"layout", settings.row_major ? "right" : "left"},
          {"transposed", settings.transposed},
          {"format", r.format},
          {"kernel", r.kernel},
          {"norm2_Ax", r.norm2_Ax},
          {"time_us", r.time_us},
          {"peers", by_name(r.peers)},
          {"formats", by_name(r.formats)},
          {"wrong_peers", r.wrong_peers},
          {"speedup", r.speedup().value_or(NAN)},  // written as null
          {"roof_gbs", r.roof_gbs},
          {"roof_share", r.roof_share},
          {"bytes_per_entry", r.bytes_per_entry},
          {"setup_spmvs", r.setup_spmvs},
          {"update_spmvs", r.update_spmvs},
          {"kept_over_csr", r.kept_over_csr},
          {"peak_over_csr", r.peak_over_csr}};
}

void print_heading(const Result& first) {
  std::printf("%s (%s), read roof %.0f GB/s; times in microseconds, set-up in products\n\n", first.backend.c_str(),
              first.device.c_str(), first.roof_gbs);
  std::printf("%-22s %9s %10s %-6s %-15s %9s %7s %5s %6s %8s %9s  %s\n", "matrix", "rows", "entries", "format",
              "kernel", "time", "B/entry", "roof", "set-up", "speed-up", "peer time", "fastest peer");
}

void print_row(const Result& r) {
  std::printf("%-22s %9lld %10lld %-6s %-15s %9.1f %7.2f %4.0f%% %6.0f",
              std::filesystem::path(r.matrix).filename().string().c_str(), static_cast<long long>(r.rows),
              static_cast<long long>(r.nnz), r.format.c_str(), r.kernel.c_str(), r.time_us, r.bytes_per_entry,
              100 * r.roof_share, r.setup_spmvs);
  if (r.speedup())
    std::printf(" %7.2fx %9.1f  %s", *r.speedup(), r.peers.front().second, r.peers.front().first.c_str());
  std::printf("\n");
}

void print_details(const Result& r) {
  std::printf("\n%snorm of A x: %.17g\n", r.description.c_str(), r.norm2_Ax);
  for (const auto& [name, time] : r.peers) std::printf("%s: %.1f microseconds\n", name.c_str(), time);
  for (const auto& [name, time] : r.formats) std::printf("Lamina, %s: %.1f microseconds\n", name.c_str(), time);
}

void print_mean(const std::vector<Result>& results) {
  double logs = 0;
  int count = 0;
  for (const Result& r : results) {
    if (!r.speedup()) continue;
    logs += std::log(*r.speedup());
    ++count;
  }
  if (count > 1) std::printf("\ngeometric mean speed-up: %.2fx\n", std::exp(logs / count));
}

}  // namespace Bench
