#include <sys/resource.h>

#include <csignal>
#include <cstring>

#include "InFolder.hpp"
#include "Patterns.hpp"

namespace Testing::Files {

class Writing : public InFolder {
 protected:
  static Arrays arrays_of(const Sparse& A) {
    const auto* bytes = reinterpret_cast<const char*>(A.values.data());
    return {A.rows, A.cols, complex_double, A.row_map, A.columns, {bytes, bytes + A.values.size() * sizeof(Number)}};
  }

  std::string written(const Sparse& A, const Lamina::WriteOptions& options) const {
    write_arrays(file, arrays_of(A), options);
    return content();
  }

  static constexpr Lamina::FileFormat petsc = Lamina::FileFormat::petsc;
};

TEST_F(Writing, EveryBitReadsBack) {
  Random random(1);
  const Sparse pattern = canonical(scattered(random, 60, 20, 0, 9));
  // Zeros, infinities, the smallest numbers, and quiet and signalling NaNs, in either precision.
  const std::uint64_t special[] = {0x8000000000000000, 0x7ff0000000000000, 1,
                                   0xfff8000000000000, 0x7ff0000000000001, 0x7ff8000000abcdef,
                                   0xff8000007f800001, 0x7fc00000ffc12345};
  for (const ScalarKind kind : {real_float, real_double, complex_float, complex_double}) {
    Arrays sparse{60, 20, kind, pattern.row_map, pattern.columns, std::vector<char>(pattern.nnz() * kind.bytes())};
    for (char& byte : sparse.values) byte = static_cast<char>(random());
    std::memcpy(sparse.values.data(), special, sizeof(special));
    for (const Index dense_cols : {0, 1, 3}) {
      Arrays A = sparse;
      if (dense_cols > 0) A = {30, dense_cols, kind, {}, {}, sparse.values};
      if (dense_cols > 0) A.values.resize(30 * dense_cols * kind.bytes());
      for (const char* name : {"a.mtx", "a.mtx.gz", "a.petsc", "a.petsc.gz"}) {
        Lamina::WriteOptions options;
        ReadRequest request = request_for(kind);
        options.petsc_64_bit_indices = dense_cols == 1;
        options.petsc_single_precision = request.options.petsc_single_precision = kind.single && dense_cols == 3;
        write_arrays(folder / name, A, options);
        EXPECT_TRUE(read_arrays(folder / name, request, dense_cols > 0) == A) << name << kind.bytes() << dense_cols;
      }
    }
  }
  EXPECT_EQ(std::ifstream(folder / "a.mtx.gz").get(), 0x1F);
  EXPECT_EQ(std::ifstream(folder / "a.petsc").get(), 0);
}

TEST_F(Writing, NoCutOfAGzipFileIsValid) {
  write_arrays(folder / "whole.petsc.gz", {16, 1, real_double, {}, {}, std::vector<char>(128, 64)});
  std::ifstream whole(folder / "whole.petsc.gz", std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(whole), {});
  ASSERT_GT(bytes.size(), 18U);
  for (bytes.pop_back(); bytes.size() >= 2; bytes.pop_back())
    EXPECT_TRUE(throws([&] { read(bytes); }, "is cut short")) << bytes.size();
}

TEST_F(Writing, GivesEveryMarketForm) {
  EXPECT_EQ(written(full_2x2({1, 2, 2, 1e15}), {Field::integer, Symmetry::symmetric}),
            coordinate + "integer symmetric\n2 2 3\n1 1 1\n2 1 2\n2 2 1000000000000000\n");
  EXPECT_EQ(written(full_2x2({1, 2, 3, 4}), {Field::pattern, Symmetry::symmetric}),
            coordinate + "pattern symmetric\n2 2 3\n1 1\n2 1\n2 2\n");
  EXPECT_EQ(written(full_2x2({1, {0, 2}, {0, -2}, 4}), {Field::automatic, Symmetry::hermitian, true}),
            array + "complex hermitian\n2 2\n1 0\n0 -2\n4 0\n");
  EXPECT_EQ(written(full_2x2({0, 0.5, -0.5, 0}), {Field::real, Symmetry::skew_symmetric, true}),
            array + "real skew-symmetric\n2 2\n-0.5\n");
  EXPECT_EQ(written(banded(2, 2, {1}), {Field::real, Symmetry::general, true}),
            array + "real general\n2 2\n0\n0\n1\n0\n");
  EXPECT_EQ(written(banded(0, 2, {}), {}), coordinate + "complex general\n0 2 0\n");
}

TEST_F(Writing, GivesEveryPetscForm) {
  const Sparse A = banded(2, 3, {1});
  EXPECT_EQ(written(A, {Field::automatic, Symmetry::general, false, petsc}),
            big_endian_integers({1211216, 2, 3, 2, 1, 1, 1, 2}) + big_endian_reals({1, 0, 1, 0}));
  EXPECT_EQ(written(A, {Field::real, Symmetry::general, true, petsc, true, true}),
            big_endian_integers({1211216, 2, 3, -1}, 8) + big_endian_reals({0, 1, 0, 0, 0, 1}, 4));
}

TEST_F(Writing, AGivenFormatOverridesTheName) {
  Lamina::WriteOptions options;
  options.format = Lamina::FileFormat::matrix_market;
  write_arrays(folder / "a.petsc", arrays_of(banded(1, 1, {0})), options);
  EXPECT_EQ(std::ifstream(folder / "a.petsc").get(), '%');
}

TEST_F(Writing, AnOpenStreamIsAppendedTo) {
  std::FILE* log = std::fopen(file.c_str(), "a");
  std::fputs("before\n", log);
  write_arrays("/dev/fd/" + std::to_string(fileno(log)), arrays_of(banded(1, 1, {0})), {Field::real});
  std::fputs("after\n", log);
  std::fclose(log);
  EXPECT_EQ(content(), "before\n" + coordinate + "real general\n1 1 1\n1 1 1\nafter\n");
}

TEST_F(Writing, AFailureLeavesTheOldFile) {
  save(file, "old");
  const Sparse A = full_2x2({1, 0.1, {3, 1}, 4});
  const auto refuses = [&](const Sparse& B, const Lamina::WriteOptions& options, const char* words) {
    return throws([&] { written(B, options); }, words);
  };
  EXPECT_TRUE(refuses(A, {Field::real}, "not real at entry (1, 0)"));
  EXPECT_TRUE(refuses(A, {Field::integer}, "not integer at entry (0, 1)"));
  EXPECT_TRUE(refuses(A, {Field::complex, Symmetry::symmetric}, "not symmetric"));
  EXPECT_TRUE(refuses(A, {static_cast<Field>(9)}, "is not valid"));
  EXPECT_TRUE(refuses(A, {Field::pattern, Symmetry::general, true}, "a pattern cannot be an array"));
  EXPECT_TRUE(refuses(banded(2, 3, {0}), {Field::real, Symmetry::symmetric}, "must be square, not 2 x 3"));
  EXPECT_TRUE(refuses(A, {Field::pattern, Symmetry::general, false, petsc}, "general, and real or complex"));
  EXPECT_TRUE(refuses(A, {Field::complex, Symmetry::general, false, petsc, false, true}, "not exact in single"));
  EXPECT_TRUE(
      refuses(banded(1, 3000000000, {}), {Field::real, Symmetry::general, false, petsc}, "petsc_64_bit_indices"));
  EXPECT_TRUE(throws([&] { write_arrays(folder / "none" / "a.mtx", arrays_of(A)); }, "cannot write"));

  // A limit on the size of files stands in for a full disk.
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{20, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  const auto as_text = refuses(A, {}, "cannot write");
  const auto as_binary =
      refuses(banded(9999, 9999, {0}), {Field::real, Symmetry::general, false, petsc}, "cannot write");
  setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(as_text);
  EXPECT_TRUE(as_binary);
  EXPECT_EQ(content(), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
}

}  // namespace Testing::Files
