// What libFuzzer and the seeded test both run.
#include <unistd.h>

#include <algorithm>

#include "HostFiles.hpp"
#include "core/impl/Lamina_Messages.hpp"

namespace Testing::Files {
namespace {

struct Outcome {
  Arrays arrays;
  std::string refusal;
};

Outcome outcome_of(const std::filesystem::path& path, const ReadRequest& request, bool dense) {
  try {
    return {read_arrays(path, request, dense), ""};
  } catch (const Lamina::Error& error) {
    return {{}, error.what()};
  }
}

void insist(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

void insist_on_canonical(const Arrays& A) {
  insist(A.row_map.front() == 0 && A.row_map.back() == static_cast<Index>(A.columns.size()) &&
             std::is_sorted(A.row_map.begin(), A.row_map.end()),
         "the row map is invalid");
  for (Index row = 0; row < A.rows; ++row) {
    for (Index e = A.row_map[row]; e < A.row_map[row + 1]; ++e)
      insist(A.columns[e] > (e == A.row_map[row] ? -1 : A.columns[e - 1]) && A.columns[e] < A.cols, "a row is invalid");
  }
}

}  // namespace

std::vector<std::string> fuzz_seeds() {
  const std::string market = "%%MatrixMarket matrix ";
  std::vector<std::string> seeds{
      market + "coordinate real general\n% note\n3 4 5\n3 4 1.5\n1 2 +1.D0\n\n3 1 -2e1\n3 4 1.0-100\n2 2 nan(0x1)\n",
      market + "coordinate complex hermitian\r\n3 3 4\r\n1 1 1 0\r\n1 2 2 3\r\n3 1 4 5\r\n3 1 6 7",
      market + "coordinate pattern symmetric\r4 4 3\r2 1\r3 4\r4 4\r",
      market + "array integer skew-symmetric\n3 3\n1\n2\n3\n",
      market + "array real general\n2 2\n1\n2\n3\n4e-46\n",
      "t\n5 1 1 2 1\nRUA 3 2 3\n(3I2)(3I1)(1P,2D8.1)\nF 1\n 1 3 4\n132\n-1.0D+00-2.0D 01\n 1.0-100\n 1.0\n",
      "title\n4 1 1 2\nCHA 2 2 2 0\n(3I2) (2(1X,I2)) (3F4.1)\n 1 3 3\n  1  2\n 1.0 0.0-2.0\n 3.0\n",
      "\n2 1 1 0\npsa 3 3 3\n(4I2) (3I2)\n 1 3 4 4\n 1 3 2\n",
      big_endian_integers({1211216, 2, 3, 3, 2, 1, 2, 0, 1}) + big_endian_reals({1, 2, 3}) +
          big_endian_integers({1211214, 2}) + big_endian_reals({4, 5}),
      big_endian_integers({1211216, 1, 2, -1}, 8) + big_endian_reals({1, 2, 3, 1e300}),
      big_endian_integers({1211214, 3}) + big_endian_reals({1, 2, 3}, 4),
      market + "array real skew-symmetric\n3 3\n0\n1\n2\n0\n3\n0\n",
      market + "coordinate pattern general\n2 2 2\n1 2 1\n2 2\n",
      big_endian_integers({1211216, 2, 3, INT32_MAX, 2, 1, 2, 0, 1}) + big_endian_reals({1, 2, 3})};
  for (const int plain : {0, 5, 8})
    seeds.push_back(gzipped(seeds[plain].substr(0, 9)) + gzipped(seeds[plain].substr(9)));
  return seeds;
}

bool read_every_way(const std::filesystem::path& scratch, const std::string& bytes, unsigned choice) {
  ReadRequest request = request_for({(choice & 1) != 0, (choice & 6) != 0}, 1, 4096);
  request.options = {1000, 300, 1 << 16, (choice & 8) != 0};
  if ((choice & 16) != 0) request.largest_extent = INT64_MAX;
  const bool dense = (choice & 96) == 96;
  save(scratch, bytes);
  const Outcome whole = outcome_of(scratch, request, dense);
  if (whole.refusal.empty() && !dense) insist_on_canonical(whole.arrays);

  request.workers.piece_bytes = 1 + bytes.size() % 7;
  const Outcome in_pieces = outcome_of(scratch, request, dense);
  insist(in_pieces.arrays == whole.arrays, "small pieces give another matrix: " + whole.refusal + in_pieces.refusal);
  // Damage in gzip data is met sooner with larger pieces.
  if (bytes.substr(0, 2) == "\x1F\x8B") return whole.refusal.empty();
  insist(in_pieces.refusal == whole.refusal, whole.refusal + ", but in small pieces " + in_pieces.refusal);

  save(scratch, gzipped(bytes));
  const Outcome unpacked = outcome_of(scratch, request, dense);
  insist(unpacked.arrays == whole.arrays, "gzip gives another matrix: " + whole.refusal + unpacked.refusal);
  return whole.refusal.empty();
}

}  // namespace Testing::Files

#ifdef LAMINA_LIBFUZZER
// Fills the corpus folder, which is the last argument, with the seeds.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  int number = 0;
  for (const std::string& seed : Testing::Files::fuzz_seeds())
    Testing::Files::save(corpus / ("seed-" + std::to_string(number++)), '\2' + seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, std::size_t size) {
  static const auto scratch = std::filesystem::temp_directory_path() / ("lamina-fuzz-" + std::to_string(getpid()));
  if (size > 0) Testing::Files::read_every_way(scratch, {data + 1, data + size}, data[0]);
  std::filesystem::remove(scratch);
  return 0;
}
#endif
