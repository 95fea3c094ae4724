// CSR matrices that are large and uneven enough for every way in which CUDA's kernel cuts them into tiles.
#include "EveryVariant.hpp"

namespace Testing {
namespace {

template <class T>
using CsrTiles = EveryVariant<T>;
TYPED_TEST_SUITE(CsrTiles, AllTypes);

// Stretches of empty rows, of short ones and of rows up to `longest`.
Sparse stretches(Random& random, Index positions, Index longest) {
  std::vector<Index> lengths;
  while (positions > 0) {
    const Index most = std::vector<Index>{0, 3, 40, longest}[uniform(random, 0, 3)];
    for (Index left = uniform(random, 1, 2500); left > 0; left -= lengths.back() + 1) {
      lengths.push_back(uniform(random, 0, std::min(most, longest)));
      positions -= lengths.back() + 1;
    }
  }
  return with_lengths(random, 9000, lengths);
}

// The baseline GPU has three multiprocessors, for which these sizes are small, medium and large.
TYPED_TEST(CsrTiles, SumRowsOfAnyLength) {
  for (const Index positions : {3000, 30000, 70000}) {
    for (const Index longest : {5, 64, 7000}) {
      Sparse A = stretches(this->random, positions, longest);
      A.values = this->values(A);
      for (const Kind kind : {Kind::csr, Kind::optimized}) {
        SCOPED_TRACE(testing::Message() << positions << " positions, rows up to " << longest);
        Variant variant{"csr", kind};
        variant.options.format = Lamina::Format::csr;
        variant.path = default_space_is_cuda() ? Path::baseline : Path::tuned;
        this->expect_every_product(*make_subject<TypeParam>(variant, A), A);
      }
    }
  }
}

// Rows end just before, at and just after the end of a tile.
TYPED_TEST(CsrTiles, SumRowsThatEndWithATile) {
  for (const Index length : {510, 511, 512, 1023}) {
    Sparse A = with_lengths(this->random, 1100, std::vector<Index>(5, length));
    A.values = this->values(A);
    this->expect_every_product(*make_subject<TypeParam>({"csr", Kind::csr}, A), A);
  }
}

}  // namespace
}  // namespace Testing
