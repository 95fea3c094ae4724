#include "InFolder.hpp"
#include "formats/io/impl/Lamina_FileLayout.hpp"

namespace Testing::Files {

class PetscFile : public InFolder {
 protected:
  static constexpr Index mat = 1211216, vec = 1211214, index_set = 1211218;

  // The first row is unsorted.
  static std::string pattern(int width = 4) { return big_endian_integers({mat, 2, 3, 3, 2, 1, 2, 0, 1}, width); }
  static Sparse with_values(const Numbers& v) { return {"", 2, 3, {0, 2, 3}, {0, 2, 1}, {v[1], v[0], v[2]}}; }
};

TEST_F(PetscFile, TellsTheWidthsWhateverFollows) {
  for (const int width : {4, 8}) {
    for (const ScalarKind kind : {real_float, real_double, complex_float, complex_double}) {
      const std::string values = big_endian_reals(
          kind.complex ? std::vector<double>{1, 4, 2, 5, 3, 6} : std::vector<double>{1, 2, 3}, kind.single ? 4 : 8);
      const Sparse expected = with_values(kind.complex ? Numbers{{1, 4}, {2, 5}, {3, 6}} : Numbers{1, 2, 3});
      ReadRequest request = request_for(complex_double);
      request.options.petsc_single_precision = kind.single && kind.complex;
      // After real doubles, the vector of two makes the file end just where complex ones would.
      for (const std::string& follower :
           {std::string(), big_endian_integers({vec, 2}, width) + values.substr(0, 2 * kind.bytes()),
            pattern(width) + values, big_endian_integers({index_set, 1, 0}, width)}) {
        const std::string bytes = pattern(width).append(values).append(follower);
        EXPECT_TRUE(same(read(bytes, request), expected)) << width << " " << kind.bytes() << " " << follower.size();
        EXPECT_TRUE(same(read(gzipped(bytes), request), expected));
      }
    }
  }
}

TEST_F(PetscFile, AValueMayLookLikeAClassId) {
  const auto odd = Lamina::Impl::same_bits<double>(Index{0x4000000000000000} + vec);
  EXPECT_TRUE(same(read(pattern() + big_endian_reals({1, odd, 3})), with_values({1, odd, 3})));
}

// PETSc takes the count from the row lengths whatever their sum is, so a small matrix can stand in for a huge one.
TEST_F(PetscFile, RowLengthsReplaceACountOfIntMax) {
  const std::string capped = big_endian_integers({mat, 2, 3, INT32_MAX, 2, 1, 2, 0, 1});
  const std::string values = big_endian_reals({1, 2, 3});
  EXPECT_TRUE(same(read(capped + values), with_values({1, 2, 3})));
  EXPECT_TRUE(same(read(gzipped(capped + values)), with_values({1, 2, 3})));
  EXPECT_TRUE(same(read_dense(capped + values), {2, 0, 0, 3, 1, 0}));
  // The second value looks like a class id, so the width is known only if the next matrix is seen to be whole.
  const auto odd = Lamina::Impl::same_bits<double>(Index{0x4000000000000000} + vec);
  EXPECT_TRUE(same(read(capped + big_endian_reals({1, odd, 3}) + capped + values), with_values({1, odd, 3})));
  expect_refusals(
      {{big_endian_integers({mat, 3, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, 7}), "4294967301 entries cannot fit"},
       {capped + values.substr(1), "cut short or damaged"},
       {big_endian_integers({mat, 2, 3, INT32_MAX, 2, 2, 2, 0, 1}) + values, "cut short or damaged"},
       {big_endian_integers({mat, 2, 3, INT32_MAX, 4, -1, 2, 0, 1}) + values, "are cut short or negative"},
       {big_endian_integers({mat, 2, 3, INT32_MAX, 2}), "are cut short or negative"},
       {gzipped(big_endian_integers({mat, 900, 3, INT32_MAX, 2})), "are cut short or negative"},
       {big_endian_integers({mat, 2, 3, INT32_MAX - 1, 2, 1, 2, 0, 1}) + values, "2147483646 entries cannot fit"},
       {big_endian_integers({mat, 2, 3, INT32_MAX, 2, 1, 2, 0, 1}, 8) + values, "2147483647 entries cannot fit"}});
}

// The bad column would be reported if the entries were read first.
TEST_F(PetscFile, TooManyEntriesAreRefusedBeforeTheyAreRead) {
  ReadRequest request = request_for(real_double);
  request.largest_nnz = 2;
  const std::string bytes = big_endian_integers({mat, 2, 3, INT32_MAX, 2, 1, 9, 0, 1}) + big_endian_reals({1, 2, 3});
  EXPECT_TRUE(throws([&] { read(bytes, request); }, "3 entries are past the offset type, which ends at 2"));
}

// The refusal comes before any entry is looked at, so the matrix needs no columns or values.
TEST_F(PetscFile, ACountPastIntMaxIsWrittenOnlyWith64BitIndices) {
  const std::vector<Index> row_map{0, Index{1} << 30, Index{1} << 31};
  const Lamina::Impl::CsrLayout layout{{2, 1 << 30, row_map.back()}, Lamina::Impl::Indices::of(row_map.data()), {}};
  EXPECT_TRUE(throws(
      [&] {
        Lamina::Impl::write_file(folder / "a.petsc", {layout, nullptr, real_double}, {}, {});
      },
      "with 2147483648 entries needs WriteOptions::petsc_64_bit_indices"));
}

TEST_F(PetscFile, ReadsVectorsAndDenseMatrices) {
  EXPECT_TRUE(same(read_dense(big_endian_integers({vec, 3}) + big_endian_reals({1, 2, 3})), {1, 2, 3}));
  const std::string dense = big_endian_integers({mat, 2, 2, -1}) + big_endian_reals({1, 2, 3, 4});
  EXPECT_TRUE(same(read_dense(dense), {1, 3, 2, 4}));
  EXPECT_TRUE(same(read(dense), full_2x2({1, 2, 3, 4})));
}

TEST_F(PetscFile, ErrorsNameTheCause) {
  const std::string values = big_endian_reals({1, 2, 3});
  expect_refusals(
      {{big_endian_integers({index_set, 1, 0}), "neither a matrix nor a vector"},
       {big_endian_integers({mat, 2, 3}), "ends within its header"},
       {big_endian_integers({mat, -2, 3, 0}), "a size is negative"},
       {big_endian_integers({mat, 2000000000, 3, 0}), "2000000000 rows cannot fit in a file of 16 bytes"},
       {big_endian_integers({mat, 1, 1, INT64_MAX, 1}, 8), "entries cannot fit"},
       {big_endian_integers({mat, 1, 3000000000, 0, 0}, 8), "past the ordinal type"},
       {pattern() + values.substr(1), "cut short or damaged"},
       {pattern() + values + "\n", "cut short or damaged"},
       {pattern() + values + values, "the file is complex"},
       {pattern() + big_endian_reals({1, 2, 1e39}), "entry (1, 1), counting from 0, is 1e+39"},
       {big_endian_integers({mat, 2, 3, 3, 2, 2, 2, 0, 1}) + values, "row 1, counting from 0, has the length 2"},
       {big_endian_integers({mat, 2, 3, 3, 1, 1, 2, 0, 1}) + values, "the rows have 2 entries"},
       {big_endian_integers({mat, 2, 3, 3, 2, 1, 2, 0, 3}) + values, "row 1 has column 3"}});
}

}  // namespace Testing::Files
