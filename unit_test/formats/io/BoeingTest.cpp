#include "InFolder.hpp"

namespace Testing::Files {

class Boeing : public InFolder {
 protected:
  static std::string header(const std::string& type_and_sizes, const std::string& formats) {
    return "A title, and a key\n 3 1 1 1\n" + type_and_sizes + "\n" + formats + "\n";
  }

  static std::string full(const std::string& value_format, const std::string& values) {
    return header("RUA 2 2 4 0", "(3I2) (4I1) " + value_format) + " 1 3 5\n1212\n" + values;
  }
};

TEST_F(Boeing, ReadsEveryType) {
  const std::string formats = "(3I2) (3I2) (5F4.1)", lower = " 1 3 4\n 1 2 2\n";
  EXPECT_TRUE(same(read(full("(4F4.1)", " 1.0 2.0 3.0 4.0\n")), full_2x2({1, 3, 2, 4})));
  EXPECT_TRUE(same(read(header("rsa 2 2 3 0", formats) + lower + " 1.0 2.0 3.0\n"), full_2x2({1, 2, 2, 3})));
  EXPECT_TRUE(same(read(header("CHA 2 2 3 0", formats) + lower + " 1.0 0.0 2.0-3.0 4.0\n 0.0\n"),
                   full_2x2({1, {2, 3}, {2, -3}, 4})));
  EXPECT_TRUE(same(read(header("PSA 2 2 3 0", "(3I2) (3I2)") + lower), full_2x2({1, 1, 1, 1})));
  EXPECT_TRUE(same(read(header("iza 2 2 1", "(3I2) (3I2) (3I3)") + " 1 2 2\n 2\n -7\n"),
                   {"", 2, 2, {0, 1, 2}, {1, 0}, {7, -7}}));
  EXPECT_TRUE(same(read(header("RRA 1 2 0 0", "(3I2)") + " 1 1 1\n"), {"", 1, 2, {0, 0}, {}, {}}));
}

TEST_F(Boeing, ReadsFortranFields) {
  const Sparse expected = full_2x2({-1, 1e-100, 20, 0});
  const std::vector<std::pair<std::string, std::string>> spellings{
      {"(4E8.1)", "-1.0E+00+2.0E+01 1.0-100     0.0"},
      {"(1P,3D8.1)", "-1.0D 00 2.0D 01 1.0-100\n0.0D+00"},
      {"(1P3D8.1)", "-1.0D+00   2.0+1 1.0-100\n 0.0D+00   2.0+1 0.0D+00"},
      {"( 2(1X,ES8.1E3) )", " -1.0E+000  2.0E+001\n 1.0E-100 0"},
      {"(4g25.16)", "-1. 20.000000000000000000000000000001\t1.e-100 0."}};
  for (const auto& [format, values] : spellings) EXPECT_TRUE(same(read(full(format, values)), expected)) << format;
}

TEST_F(Boeing, ReadsFilesAsPeopleSaveThem) {
  for (const char* title : {"", "% RUA 2 2", "\xEF\xBB\xBF Stra\xC3\x9F"}) {
    std::string saved = title;
    for (const char* line : {"5 1 1 2 1", "  rua\t2 2 4 0", "(3i2)(4i1)(2f4.1)(2f4.1)", "F 1 0", "", "    1 3 +5",
                             "  1212  ", "\t1.0\t2.0", "", "-3.0-4.0", " 9.0 9.0"}) {
      saved.append("\r\n").append(line);
    }
    EXPECT_TRUE(same(read(saved), full_2x2({1, -3, 2, -4}))) << title;
  }
}

TEST_F(Boeing, ErrorsNameTheLineAndTheCause) {
  const std::string pattern = header("PUA 2 2 4 0", "(3I2) (4I1)");
  expect_refusals(
      {{header("RSE 2 2 4 9", ""), "line 3: the type is \"rse\", which is elemental"},
       {header("qsa 1 1 0 0", "(2I2)"), "values are in another file"},
       {header("CUA 1 1 0 0", "(2I2)"), "line 3: the file is complex"},
       {header("RSA 2 3 0 0", "(2I2)"), "must be square"},
       {header("RUA 3000000000 1 0 0", "(2I2)"), "past the ordinal type"},
       {header("RUA 2 2000000000 0 0", "(2I2)"), "line 3: 2000000000 column pointers cannot fit in a file of"},
       {header("RUA 2 2 999999999999 0", "(2I2)"), "entries cannot fit"},
       {header("RUA 2 2 4 0", "(3I2) (4I1)"), "line 4: the line ends before the format of the values"},
       {full("(2E8.1,I2)", ""), "line 4: the format of the values is \"(2E8.1,I2)\""},
       {pattern + " 0 2 4\n", "line 5: the column pointer is 0"},
       {pattern + " 2 3 5\n", "the first column pointer is 2, but must be 1"},
       {pattern + " 1 4 3\n", "a column pointer is 3, but must be at least 4"},
       {pattern + " 1 3 4\n", "the last column pointer is 4"},
       {pattern + " 1 3 5\n", "line 5: the file ends after 0 of its 4 row indices"},
       {pattern + " 1 3 5\n1213\n", "line 6: the row index is 3, but must be from 1 to 2"},
       {pattern + " 1 3 5\n 1212\n", "line 6: the line must hold 4 numbers in the format \"(4I1)\""},
       {pattern + " 1 3 5\n1212\n1\n", "line 7: there are more lines"},
       {header("PSA 2 2 4 0", "(3I2) (2I1)") + " 1 3 5\n12\n12\n", "line 7: both (1, 2) and (2, 1) are listed"},
       {full("(4F5.2)", " 1.00 2.00 3.00 4.2"), "line 7: the file seems cut within its last number"},
       {full("(3E8.1)", " 1.0E+00 2.0E+00 3.0E+00\n 4.0E-1"), "line 8: the file seems cut"},
       {"t\n6 1 1 2 2\nRUA 2 2 2 0\n(3I2)(2I2)(1F4.1)(1F4.1)\nF 1 0\n 1 2 3\n 1 2\n    \n 2.0\n 7.0\n 8.0\n",
        "line 11: a line of the values or of the right-hand sides is blank or missing"},
       {full("(4F4.1)", " 1.0 2.0 3.0\n"), "line 7: the line must hold 4 numbers"},
       {full("(4F4.1)", " 1.0 2.0 3.0 4.0 5.0\n"), "line 7: the line must hold 4 numbers"},
       {full("(4F4.1)", " 1,0 2,0 3,0 4,0\n"), "line 7: the value is \"1,0\", which is not a number; the decimal mark"},
       {full("(4F4.1)", " 1.0**** 3.0 4.0\n"), "\"****\", which is not a number"},
       {full("(4F4.1)", " 1.0  20 3.0 4.0\n"), "\"20\" is ambiguous"},
       {full("(1P4E4.1)", " 1.0 2.0 3.0 4.0\n"), "unless it has an exponent"}});
}

}  // namespace Testing::Files
