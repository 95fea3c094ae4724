#include "InFolder.hpp"
#include "Patterns.hpp"

namespace Testing::Files {

using Market = InFolder;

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
  const Sparse expected{"", 2, 3, {0, 3, 5}, {0, 1, 2, 0, 1}, {1, 0, 1e-100, 0.1, 400}};
  for (const std::string end : {"\n", "\r\n", "\r", "\r\r\n"}) {
    std::string saved = "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate REAL General ";
    for (const char* line : {"", "% note", "  2\t3  5", "+1 1 +1.", " % between", "1 2 1e-999",
                             "2 1 .100000000000000000000000000001", "", "1 3 1.0-100", "2 2 4.D2 % last"}) {
      saved += end + line;
    }
    EXPECT_TRUE(same(read(saved), expected));
  }
}

TEST_F(Market, ReadsTheBannersOfOtherWriters) {
  EXPECT_TRUE(same(read(coordinate + "unsigned-integer general\n2 3 2\n2 1 4\n1 3 18446744073709551615\n"),
                   {"", 2, 3, {0, 1, 2}, {2, 0}, {0x1p64, 4}}));
  EXPECT_EQ(Lamina::Impl::read_file_header(file, {}).field, Field::integer);
  EXPECT_TRUE(same(read(array + "Unsigned-Integer symmetric\n2 2\n0\n255\n3\n"), full_2x2({0, 255, 255, 3})));
  EXPECT_TRUE(same(read_dense(array + "unsigned-integer general\n2 1\n7\n8\n"), {7, 8}));
  // The name of the field does not limit the precision.
  for (const char* field : {"double", "float"})
    EXPECT_TRUE(same(read_dense(array + field + " general\n1 1\n0.1\n"), {0.1}));
  EXPECT_TRUE(same(read_dense("%%MatrixMarket mtx array real general\n2 1\n 1\n-2\n"), {1, -2}));
  expect_refusals(
      {{coordinate + "unsigned-integer general\n1 1 1\n1 1 -3\n", "line 3: the value is -3, but the field is unsigned"},
       {array + "unsigned-integer general\n1 1\n2.5\n", "line 3: the value is 2.5, but the field is integer"},
       {array + "unsigned-integer skew-symmetric\n2 2\n1\n", "line 1: unsigned integers cannot be skew-symmetric"}});
}

TEST_F(Market, APatternMayListOnesButNoOtherValues) {
  const std::string ones = coordinate + "pattern symmetric\n3 3 4\n2 1 1\n3 1 1.0e0 % note\n3 2 % 5\n3 3\t+1.\n";
  EXPECT_TRUE(same(read(ones), {"", 3, 3, {0, 2, 4, 7}, {1, 2, 0, 2, 0, 1, 2}, {1, 1, 1, 1, 1, 1, 1}}));
  EXPECT_TRUE(same(read_dense(gzipped(ones)), {0, 1, 1, 1, 0, 1, 1, 1, 1}));
  const std::string start = coordinate + "pattern general\n2 2 2\n1 1 1\n2 1 ";
  expect_refusals({{start + "2.5\n", "line 4: the value is \"2.5\", but the entries of a pattern are 1; declare"},
                   {start + "0\n", "line 4: the value is \"0\""},
                   {start + "-1\n", "line 4: the value is \"-1\""},
                   {start + "nan\n", "line 4: the value is \"nan\""},
                   {start + "x\n", "line 4: the word after the indices is \"x\", which is not a number"},
                   {start + "1 1\n", "line 4: unexpected \"1\" after the value"}});
}

TEST_F(Market, ASkewArrayMayListItsZeroDiagonal) {
  const std::string real = array + "real skew-symmetric\n";
  EXPECT_TRUE(same(read(real + "2 2\n0\n2.5\n-0\n"), full_2x2({0, -2.5, 2.5, 0})));
  EXPECT_TRUE(same(read(array + "complex skew-symmetric\n2 2\n0 0\n1 2\n0 0"), full_2x2({0, {-1, -2}, {1, 2}, 0})));
  EXPECT_TRUE(same(read_dense(real + "3 3\n0\n1\n2\n% note\n0\n3\n0\n\n"), {0, 1, 2, -1, 0, 3, -2, -3, 0}));
  // These three values also begin the file above.
  EXPECT_TRUE(same(read_dense(real + "3 3\n0\n1\n2\n% note\n"), {0, 0, 1, 0, 0, 2, -1, -2, 0}));
  for (const char* rest : {"1 1\n", "1 1\n0\n"}) EXPECT_TRUE(same(read(real + rest), {"", 1, 1, {0, 1}, {0}, {0}}));
  expect_refusals(
      {{real + "2 2\n0\n1\n4\n", "line 5: an array of 3 values lists its diagonal, but the diagonal of a skew"},
       {real + "2 2\nnan\n1\n0\n", "line 3: an array of 3 values lists its diagonal"},
       {real + "3 3\n1\n2\n",
        "line 4: the file has 2 values, but a skew-symmetric array of this size has 3, or 6 with"},
       {real + "3 3\n0\n1\n2\n0\n3\n", "line 7: the file has 5 values"},
       {real + "2 2\n0\n1\n0\n0\n", "line 6: the file has more than 3 values"}});
  EXPECT_TRUE(throws([&] { read(array + "complex skew-symmetric\n2 2\n0 1\n1 2\n0 0\n"); }, "line 3: an array of 3"));
}

TEST_F(Market, ASkewArrayReadsTheSameInPiecesAndFromGzip) {
  constexpr int n = 40;
  for (const bool lists_diagonal : {false, true}) {
    std::string bytes = array + "integer skew-symmetric\n40 40\n";
    Numbers by_columns(n * n), by_rows(n * n);
    for (int j = 0; j < n; ++j) {
      if (lists_diagonal) bytes += "0\n";
      for (int i = j + 1; i < n; ++i) {
        bytes += std::to_string(100 * i + j) + "\n";
        by_columns[j * n + i] = by_rows[i * n + j] = 100 * i + j;
        by_columns[i * n + j] = by_rows[j * n + i] = -(100 * i + j);
      }
    }
    for (const std::string& saved : {bytes, gzipped(bytes)}) {
      EXPECT_TRUE(same(read_dense(saved), by_columns));
      for (const int threads : {1, 3})
        EXPECT_TRUE(same(read(saved, request_for(real_float, threads, 90 / threads)).values, by_rows));
    }
  }
}

TEST_F(Market, AnExponentPastEveryTypeGivesZeroOrIsRefused) {
  EXPECT_TRUE(same(read(array + "real general\n2 1\n1e-5000\n-2.5D-99999999999999999999\n").values, {0, 0}));
  EXPECT_TRUE(throws([&] { read(array + "real general\n1 1\n1e5000\n"); }, "past the range of the scalar type"));
  const std::string one_value = array + "real general\n1 1\n", zeros(6000, '0');
  for (const std::string& tiny :
       {"0." + zeros + "1", "-0." + zeros + "1e-1", "." + zeros + "1E+9", "1" + zeros + "e-99999"})
    EXPECT_TRUE(same(read(one_value + tiny + "\n").values, {0}));
  for (const std::string& huge : {"1" + zeros, "-1" + zeros + ".5e-1", "0." + zeros + "1e99999"})
    EXPECT_TRUE(throws([&] { read(one_value + huge + "\n"); }, "past the range of the scalar type"));
}

TEST_F(Market, EitherTriangleMayListAnEntryAndRepeatIt) {
  EXPECT_TRUE(same(read(coordinate + "real symmetric\n3 3 4\n1 2 1\n3 2 2\n1 2 4\n3 2 8\n"),
                   {"", 3, 3, {0, 1, 3, 4}, {1, 0, 2, 1}, {5, 5, 10, 10}}));
}

// The nearest double lies halfway between two floats, and would round to the wrong one.
TEST_F(Market, AFloatIsRoundedOnce) {
  for (const char* digits : {"1.00000005960464477539062500001\n", "+1.00000005960464477539062500001D0\n"})
    EXPECT_TRUE(same(read(array + "real general\n1 1\n" + digits, request_for(real_float)).values, {1 + 0x1p-23}));
}

TEST_F(Market, ReadsDense) {
  EXPECT_TRUE(same(read_dense(array + "real general\n3 2\n1\n2\n3\n4\n5\n6\n"), {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(same(read_dense(array + "complex hermitian\n2 2\n1 0\n2 3\n4 0\n"), {1, {2, 3}, {2, -3}, 4}));
  EXPECT_TRUE(same(read_dense(array + "real skew-symmetric\n3 3\n1\n2\n3\n"), {0, 1, 2, -1, 0, 3, -2, -3, 0}));
  EXPECT_TRUE(same(read_dense(coordinate + "real general\n2 2 3\n1 2 1\n2 1 5\n1 2 2\n"), {0, 5, 3, 0}));
  EXPECT_TRUE(throws([&] { read_dense(coordinate + "real general\n99999 99999 0\n"); }, "more positions than entries"));
}

TEST_F(Market, ErrorsNameTheLineAndTheCause) {
  const std::string real = coordinate + "real general\n";
  expect_refusals(
      {{"", "line 1: the file is empty"},
       {"1 1 1\n", "line 1: the file begins with \"1 1 1\""},
       {"\x1b[2J\n", "\"\\x1b[2J\""},
       {coordinate + "real\n", "line 1: the line ends before the symmetry"},
       {coordinate + "quaternion general\n", "the field is \"quaternion\""},
       {coordinate + "complex general\n1 1 0\n", "line 1: the file is complex"},
       {array + "pattern general\n1 1\n", "line 1: a pattern cannot be an array"},
       {real + "% only\n", "line 2: the file ends before its sizes"},
       {real + "2 -2 0\n", "line 2: a size is negative"},
       {real + "3000000000 2 0\n", "past the ordinal type"},
       {real + "2000000000 2 0\n", "more rows than entries, but ReadOptions::max_empty_rows is 268435456"},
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
       {coordinate + "real skew-symmetric\n2 2 1\n1 1 1\n", "must be zero"},
       {real + "2 2 1\n1 1 1.0-2\n", "which is not a number"},
       {real + "2 2 1\n1 99999999999999999999 1\n", "past 64 bits"},
       {real + "2 2 1\n1 1 1\n\n% note\n2 2 2", "line 6: there are more entries than the 1"},
       {array + "real general\n2000000000 2000000000\n", "is too large"},
       {coordinate + "real symmetric\n3 3 4\n1 3 1\n1 2 1\n\n3 2 1\n3 1 1\n", "line 7: both (1, 3) and (3, 1)"}});
}

}  // namespace Testing::Files
