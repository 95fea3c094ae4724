// What holds for every format: threads, gzip, pipes, limits, locales, damage, and the public files.
#include <algorithm>
#include <clocale>
#include <set>

#include "InFolder.hpp"
#include "ReferenceTable.hpp"
#include "formats/io/impl/Lamina_FileLayout.hpp"

namespace Testing::Files {

class Reading : public InFolder {
 protected:
  const std::string small = coordinate + "real general\n2 2 4\n1 1 1.5\n1 2 2\n2 1 3\n2 2 4\n";
  const Sparse small_matrix = full_2x2({1.5, 2, 3, 4});
};

// Sums of repeats round, so they tell the order in which they were added.
TEST_F(Reading, GivesTheSameBitsOnAnyThreads) {
  Random random(2);
  for (const Index rows : {3, 700, 70000}) {
    std::vector<std::vector<std::pair<Index, int>>> by_row(rows);
    std::string lines;
    for (int e = 0; e < 3000; ++e) {
      const Index row = uniform(random, 0, 40) * (rows - 1) / 40;
      by_row[row].emplace_back(uniform(random, 0, 60), uniform(random, 1, 999));
      lines += std::to_string(row + 1) + " " + std::to_string(by_row[row].back().first + 1) + " " +
               std::to_string(by_row[row].back().second) + "e-3\n";
    }
    Sparse listed{"", rows, 61, {0}, {}, {}};
    for (const auto& row : by_row) {
      for (const auto& [column, thousandths] : row) {
        listed.columns.push_back(column);
        listed.values.emplace_back(thousandths / 1000.0);
      }
      listed.row_map.push_back(listed.nnz());
    }
    const Sparse expected = canonical(listed);
    lines.insert(0, coordinate + "real general\n" + std::to_string(rows) + " 61 3000\n");
    for (const int threads : {1, 2, 7})
      EXPECT_TRUE(same(read(lines, request_for(real_double, threads, 1000 / threads)), expected)) << rows;
  }
}

TEST_F(Reading, ReportsTheFirstFaultOnAnyThreads) {
  std::string lines = coordinate + "integer general\r\n1 1 3000\r\n";
  for (int e = 0; e < 3000; ++e) lines += e < 2000 ? "1 1 1\r\n% note\r\n\r\n" : "1 1 x\r\n";
  for (const int threads : {1, 2, 7})
    EXPECT_TRUE(throws([&] { read(lines, request_for(real_double, threads, 99)); }, "line 6003: the value is \"x\""));
}

TEST_F(Reading, TakesColumnsPast32Bits) {
  ReadRequest request = request_for(real_double);
  request.largest_extent = INT64_MAX;
  EXPECT_TRUE(same(read(coordinate + "real general\n1 5000000000 2\n1 5000000000 1\n1 1 2\n", request),
                   {"", 1, 5000000000, {0, 2}, {0, 4999999999}, {2, 1}}));
}

TEST_F(Reading, UnpacksGzipAndChecksIt) {
  const std::string packed = gzipped(small);
  EXPECT_TRUE(same(read(packed), small_matrix));
  EXPECT_TRUE(same(read(gzipped(small.substr(0, 55)) + gzipped(small.substr(55))), small_matrix));
  // The reader of a PETSc file stops long before the checksum.
  std::string petsc = gzipped(big_endian_integers({1211214, 1}) + big_endian_reals({1}) +
                              big_endian_integers({1211218, 75000}) + std::string(300000, '\0'));
  EXPECT_TRUE(same(read(petsc).values, {1}));
  petsc[petsc.size() - 6] ^= 1;
  expect_refusals(
      {{petsc, "the gzip data is damaged"},
       {packed + "\x1e" + gzipped("% a second member").substr(1), "the gzip data is damaged"},
       {packed + std::string(20, '\0'), "the gzip data is damaged"},
       {packed + "\x1f", "the gzip data is cut short"},
       {packed.substr(0, packed.size() - 10), "the gzip data is cut short"},
       {gzipped(coordinate + "real general\n9 9 99999999\n"), "line 2: 99999999 entries cannot fit in a gzip"},
       {gzipped(std::string(257, '\1').append("ustar\0", 6)), "is a tar archive"},
       {"\xFF\xFE%", "is UTF-16"}});
}

TEST_F(Reading, TakesAPipe) {
  for (const std::string& bytes :
       {small, gzipped(small), big_endian_integers({1211216, 2, 2, -1}) + big_endian_reals({1.5, 2, 3, 4})}) {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    ASSERT_EQ(write(ends[1], bytes.data(), bytes.size()), static_cast<Index>(bytes.size()));
    close(ends[1]);
    EXPECT_TRUE(
        same(as_sparse(read_arrays("/dev/fd/" + std::to_string(ends[0]), request_for(real_double))), small_matrix));
    close(ends[0]);
  }
}

TEST_F(Reading, KeepsToItsLimitsExactly) {
  const std::string tall = coordinate + "real general\n12 1 2\n1 1 1\n" + std::string(95, ' ') + "2 1 1\r\n";
  const auto read_within = [&](const Lamina::ReadOptions& options, std::uint64_t largest_nnz = 2) {
    ReadRequest request = request_for(real_double);
    request.options = options;
    request.largest_nnz = largest_nnz;
    return read(gzipped(tall), request);
  };
  const auto size = static_cast<Index>(tall.size());
  EXPECT_EQ(read_within({10, 100, size}).nnz(), 2);
  EXPECT_TRUE(throws([&] { read_within({9, 100, size}); }, "ReadOptions::max_empty_rows is 9"));
  EXPECT_TRUE(throws(
      [&] {
        read_within({10, 99, size});
      },
      "line 4: the line is longer than ReadOptions::max_line_bytes"));
  EXPECT_TRUE(throws([&] { read_within({10, 100, size - 1}); }, "ReadOptions::max_unpacked_bytes"));
  EXPECT_TRUE(throws([&] { read_within({10, 100, size}, 1); }, "2 entries are past the offset type"));
  EXPECT_TRUE(throws([&] { read_within({-1}); }, "is negative"));
}

TEST_F(Reading, NamesAFileThatItCannotRead) {
  EXPECT_TRUE(throws([&] { read_arrays(folder / "no %s \xC3\xA9", request_for(real_double)); }, "no %s \xC3\xA9: "));
  EXPECT_TRUE(throws([&] { read_arrays(folder, request_for(real_double)); }, "cannot read"));
}

TEST_F(Reading, IgnoresTheLocale) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::string bytes = coordinate + "real general\n1 1000 1\n1 1000 1234.5\n";
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  const bool has_c_locale = std::setlocale(LC_ALL, "de_DE.UTF-8") != nullptr;
  EXPECT_TRUE(same(read(bytes).values, {1234.5}));
  const auto arrays = read_arrays(file, request_for(real_double));
  std::filesystem::remove(file);
  write_arrays(file, arrays);
  std::locale::global(before);
  EXPECT_EQ(content(), bytes);
  if (!has_c_locale) GTEST_SKIP() << "only the locale of C++ was tried, because de_DE.UTF-8 is not installed";
}

TEST_F(Reading, SurvivesSeededDamage) {
  const std::vector<std::string> seeds = fuzz_seeds();
  for (const std::string& seed : seeds) ASSERT_TRUE(read_every_way(file, seed, 2)) << seed;
  const std::vector<std::string> insertions{"0", "-", " ",          "\n",   "\r",
                                            "%", "(", "9999999999", "e400", "\xFF\xFF\xFF\xFF"};
  Random random(6);
  const auto below = [&](std::size_t count) { return random() % count; };
  int accepted = 0;
  constexpr int trials = 4000;
  for (int trial = 0; trial < trials; ++trial) {
    std::string bytes = seeds[trial % seeds.size()];
    for (std::size_t edits = 1 + below(2); edits > 0 && !bytes.empty(); --edits) {
      const std::size_t at = below(bytes.size());
      switch (below(5)) {
        case 0: bytes[at] = static_cast<char>(bytes[at] ^ (1 << below(8))); break;
        case 1: bytes[at] = bytes[below(bytes.size())]; break;
        case 2: bytes.erase(at, 1 + below(8)); break;
        case 3: bytes.insert(at, insertions[below(insertions.size())]); break;
        default: bytes.insert(below(bytes.size()), bytes.substr(at, 1 + below(12)));
      }
    }
    ASSERT_NO_THROW(accepted += read_every_way(file, bytes, below(128)) ? 1 : 0) << testing::PrintToString(bytes);
  }
  EXPECT_GT(accepted, trials / 50);
  EXPECT_LT(accepted, trials / 2);
}

TEST_F(Reading, PublicFilesGiveTheirReferenceRows) {
  const std::filesystem::path matrices = matrices_folder();
  if (matrices.empty()) GTEST_SKIP() << no_matrices;
  const std::vector<ReferenceRow> table = reference_rows(matrices, "formats/");
  for (const ReferenceRow& listed : table) {
    const std::string& name = listed.file;
    SCOPED_TRACE(name);
    ReadRequest request = request_for(listed.field == "complex" ? complex_double : real_double, 2, 1000);
    request.options.petsc_single_precision = listed.is_petsc_single_precision();
    const Lamina::FileInfo info = Lamina::Impl::read_file_header(matrices / name, request.options);
    EXPECT_EQ(Lamina::Impl::name_of(info.field), listed.field);
    EXPECT_EQ(Lamina::Impl::name_of(info.symmetry), listed.symmetry);

    const Sparse A = as_sparse(read_arrays(matrices / name, request));
    std::set<Index> diagonals;
    Index longest = 0;
    for (Index i = 0; i < A.rows; ++i) {
      longest = std::max(longest, A.row_map[i + 1] - A.row_map[i]);
      for (Index e = A.row_map[i]; e < A.row_map[i + 1]; ++e) diagonals.insert(A.columns[e] - i);
    }
    EXPECT_EQ((std::vector<Index>{A.rows, A.cols, A.nnz(), longest, static_cast<Index>(diagonals.size())}),
              (std::vector<Index>{listed.rows, listed.cols, listed.nnz, listed.longest_row, listed.diagonals}));
    for (const int adjoint : {0, 1}) {
      const Dense x = reference_x(adjoint ? A.rows : A.cols);
      const Dense y =
          product(adjoint ? Lamina::Op::adjoint : Lamina::Op::none, 1, A, x, 0, {A.rows + A.cols - x.rows, 1});
      double squares = 0;
      for (const Number& value : y.values) squares += std::norm(value);
      const double expected = adjoint ? listed.norm_AHx : listed.norm_Ax;
      EXPECT_NEAR(std::sqrt(squares), expected, 1e-13 * expected);
    }
    std::ifstream plain(matrices / name);
    EXPECT_TRUE(same(read(gzipped({std::istreambuf_iterator<char>(plain), {}}), request), A));
  }
  EXPECT_EQ(static_cast<Index>(table.size()),
            std::distance(std::filesystem::directory_iterator(matrices / "formats"), {}));
}

}  // namespace Testing::Files
