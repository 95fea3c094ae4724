#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "OnDevice.hpp"
#include "Patterns.hpp"

namespace Testing {
namespace {

namespace fs = std::filesystem;
using Complex = Kokkos::complex<double>;
using Lamina::Field;
using Lamina::Symmetry;

class Market : public testing::Test {
 protected:
  Market() { fs::create_directories(folder); }
  ~Market() override { fs::remove_all(folder); }

  template <class Scalar = Complex>
  Sparse read(const std::string& content) const {
    std::ofstream(file, std::ios::binary) << content;
    return sparse_of(Lamina::read_matrix<Scalar>(file));
  }

  std::string content() const {
    std::ifstream stream(file);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

  const fs::path folder = fs::temp_directory_path() / ("lamina-test-" + std::to_string(getpid()));
  const fs::path file = folder / "a.mtx";
  const std::string coordinate = "%%MatrixMarket matrix coordinate ";
  const std::string array = "%%MatrixMarket matrix array ";
};

Sparse full_2x2(const Numbers& values) { return {"", 2, 2, {0, 2, 4}, {0, 1, 0, 1}, values}; }

TEST_F(Market, ReadsEveryFieldAndSymmetry) {
  EXPECT_TRUE(same(read(coordinate + "real general\n2 3 4\n2 3 1.5\n1 2 0\n2 1 -2e1\n2 3 1\n"),
                   {"", 2, 3, {0, 1, 3}, {1, 0, 2}, {0, -20, 2.5}}));
  EXPECT_TRUE(same(read(coordinate + "pattern symmetric\n2 2 3\n1 1\n2 1\n2 2\n"), full_2x2({1, 1, 1, 1})));
  EXPECT_TRUE(
      same(read(coordinate + "integer skew-symmetric\n2 2 1\n2 1 7\n"), {"", 2, 2, {0, 1, 2}, {1, 0}, {-7, 7}}));
  EXPECT_TRUE(same(read(coordinate + "complex hermitian\n2 2 3\n1 1 1 0\n1 2 2 3\n2 2 4 0\n"),
                   full_2x2({1, {2, 3}, {2, -3}, 4})));
  EXPECT_TRUE(same(read(array + "real general\n2 2\n1\n2\n3\n4\n"), full_2x2({1, 3, 2, 4})));
  EXPECT_TRUE(same(read(array + "complex symmetric\n2 2\n1 1\n2 3\n4 0\n"), full_2x2({{1, 1}, {2, 3}, {2, 3}, 4})));
  EXPECT_TRUE(same(read(array + "integer skew-symmetric\n2 2\n5\n"), full_2x2({0, -5, 5, 0})));
  EXPECT_TRUE(same(read(array + "real general\n0 4\n"), banded(0, 4, {})));
}

TEST_F(Market, ReadsFilesAsPeopleSaveThem) {
  const Sparse expected = full_2x2({1, 0, 0.1, 400});
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string saved = "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate REAL General ";
    for (const char* line : {"", "% note", "  2\t2  4", "+1 1 +1.", " % between", "1 2 1e-999",
                             "2 1 .100000000000000000000000000001", "", "2 2 4.D2 % last"}) {
      saved += end + line;
    }
    EXPECT_TRUE(same(read<double>(saved), expected));
  }
}

TEST_F(Market, ReadsLinesAcrossItsBuffer) {
  std::string saved = coordinate + "integer general\r\n1 1 250000\r\n";
  for (int i = 0; i < 250000; ++i) saved += i % 7 == 0 ? "1 1 1 \r\n" : "1 1 1\r\n";
  EXPECT_TRUE(same(read<double>(saved).values, {250000}));
  EXPECT_TRUE(throws([&] { read(saved + "1 1 1"); }, "line 250003: there are more entries"));
}

TEST_F(Market, ErrorsNameTheLineAndTheCause) {
  const std::string real = coordinate + "real general\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "line 1: the file is empty"},
      {"1 1 1\n", "line 1: the file begins with \"1\""},
      {"\x1b[2J\n", "\"\\x1b[2J\""},
      {coordinate + "real\n", "line 1: the line ends before the symmetry"},
      {coordinate + "quaternion general\n", "the field is \"quaternion\""},
      {coordinate + "complex general\n1 1 0\n", "line 1: the file is complex"},
      {array + "pattern general\n", "a pattern cannot be an array"},
      {real + "% only\n", "line 2: the file ends before its sizes"},
      {real + "2 -2 0\n", "line 2: a size is negative"},
      {real + "3000000000 2 0\n", "past the ordinal type"},
      {real + "2000000000 2 0\n", "more rows than entries"},
      {real + "9 9 999999999999\n", "cannot fit in a file"},
      {real + "2 2 2\n1 1 1\n", "line 3: the file ends after 1 of its 2 entries"},
      {real + "2 2 1\n0 1 1\n", "line 3: the row index is 0, but must be from 1 to 2"},
      {real + "2 2 1\n1 3 1\n", "the column index is 3"},
      {real + "2 2 1\n1 1.5 1\n", "\"1.5\", which is not an integer"},
      {real + "2 2 1\n1 1\n", "the line ends before the value"},
      {real + "2 2 1\n1 1 1,5\n", "the decimal mark must be a point"},
      {real + "2 2 1\n1 1 1e39\n", "past the range of the scalar type"},
      {real + "2 2 1\n1 1 1 2\n", "unexpected \"2\" after the value"},
      {real + std::string(2 << 20, ' '), "line 2: the line is longer than"},
      {coordinate + "integer general\n1 1 1\n1 1 1.5\n", "but the field is integer"},
      {coordinate + "real symmetric\n2 3 0\n", "must be square"},
      {coordinate + "real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "line 4: both (1, 2) and (2, 1) are listed"},
      {coordinate + "real skew-symmetric\n2 2 1\n1 1 1\n", "must be zero"}};
  for (const auto& item : cases) EXPECT_TRUE(throws([&] { read<float>(item.first); }, item.second)) << item.second;
  EXPECT_TRUE(throws([&] { Lamina::read_matrix<double>(folder / "none"); }, "cannot open"));
  EXPECT_TRUE(throws([&] { Lamina::read_matrix<double>(folder); }, "cannot read"));
}

TEST_F(Market, WritesDigitsThatReadBackExactly) {
  Random random(1);
  Sparse A = canonical(scattered(random, 30, 20, 0, 9));
  std::normal_distribution<double> normal;
  for (Number& value : A.values)
    value = {std::ldexp(normal(random), static_cast<int>(uniform(random, -1070, 1000))), normal(random)};
  A.values[0] = {INFINITY, 5e-324};
  Lamina::write_matrix(file, Lamina::optimize(Exec(), csr_of<Complex>(A)));
  EXPECT_TRUE(same(sparse_of(Lamina::read_matrix<Complex>(file)), A));
  for (Number& value : A.values) value = static_cast<float>(value.imag());
  Lamina::write_matrix(file, csr_of<float>(A));
  EXPECT_TRUE(same(sparse_of(Lamina::read_matrix<float>(file)), A));
}

TEST_F(Market, WritesEveryForm) {
  const auto written = [&](const Numbers& values, const Lamina::WriteOptions& options) {
    Lamina::write_matrix(file, csr_of<Complex>(full_2x2(values)), options);
    return content();
  };
  EXPECT_EQ(written({1, 2, 2, 1e15}, {Field::integer, Symmetry::symmetric}),
            coordinate + "integer symmetric\n2 2 3\n1 1 1\n2 1 2\n2 2 1000000000000000\n");
  EXPECT_EQ(written({1, 2, 3, 4}, {Field::pattern, Symmetry::symmetric}),
            coordinate + "pattern symmetric\n2 2 3\n1 1\n2 1\n2 2\n");
  EXPECT_EQ(written({1, {0, 2}, {0, -2}, 4}, {Field::automatic, Symmetry::hermitian, true}),
            array + "complex hermitian\n2 2\n1 0\n0 -2\n4 0\n");
  EXPECT_EQ(written({0, 0.5, -0.5, 0}, {Field::real, Symmetry::skew_symmetric, true}),
            array + "real skew-symmetric\n2 2\n-0.5\n");
  Lamina::write_matrix(file, csr_of(banded(2, 2, {1})), {Field::automatic, Symmetry::general, true});
  EXPECT_EQ(content(), array + "real general\n2 2\n0\n0\n1\n0\n");
}

TEST_F(Market, AnOpenStreamIsAppendedTo) {
  std::FILE* log = std::fopen(file.c_str(), "a");
  std::fputs("before\n", log);
  Lamina::write_matrix("/dev/fd/" + std::to_string(fileno(log)), csr_of(banded(1, 1, {0})));
  std::fputs("after\n", log);
  std::fclose(log);
  EXPECT_EQ(content(), "before\n" + coordinate + "real general\n1 1 1\n1 1 1\nafter\n");
}

TEST_F(Market, AFailedWriteLeavesTheOldFile) {
  std::ofstream(file) << "old";
  const auto A = csr_of<Complex>(full_2x2({1, 2.5, {3, 1}, 4}));
  EXPECT_TRUE(throws([&] { Lamina::write_matrix(file, A, {Field::real}); }, "not real at entry (1, 0)"));
  EXPECT_TRUE(throws([&] { Lamina::write_matrix(file, A, {Field::integer}); }, "not integer at entry (0, 1)"));
  EXPECT_TRUE(throws([&] { Lamina::write_matrix(file, A, {Field::complex, Symmetry::symmetric}); }, "not symmetric"));
  EXPECT_TRUE(throws([&] { Lamina::write_matrix(folder / "none" / "a.mtx", A); }, "cannot write"));

  // A limit on the size of files stands in for a full disk.
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{20, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const auto refused = throws([&] { Lamina::write_matrix(file, A); }, "cannot write");
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused);
  EXPECT_EQ(content(), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

}  // namespace
}  // namespace Testing
