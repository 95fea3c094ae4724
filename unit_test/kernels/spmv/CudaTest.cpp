// What only a GPU can show: streams, graphs, and sizes past 2^31.
#include <algorithm>
#include <numeric>
#include <thread>

#include "CudaStream.hpp"
#include "OnDevice.hpp"
#include "Patterns.hpp"

namespace Testing {

using Vector = Kokkos::View<double*>;

Sparse with_long_rows(Random& random, Index size) {
  std::vector<Index> lengths(size, 3);
  for (Index row = 5; row < size; row += 500) lengths[row] = size / 2;
  Sparse A = with_lengths(random, size, lengths);
  A.values = random_numbers(random, A.nnz(), false);
  return A;
}

std::vector<Lamina::Options> every_way() {
  std::vector<Lamina::Options> ways(4);
  ways[0].format = Lamina::Format::packed;
  ways[1].portable = true;
  ways[2].format = Lamina::Format::sell;
  ways[2].sell.kernel = Lamina::SellKernel::chunks;
  ways[3].format = Lamina::Format::csr;
  return ways;
}

TEST(Cuda, TwoStreamsApplyOneMatrixAtOnce) {
  Random random(8);
  const Sparse plain = with_long_rows(random, 8000);
  for (const Lamina::Options& options : every_way()) {
    const auto A = Lamina::optimize(Exec(), csr_of(plain), options);
    constexpr int repeats = 100;
    const Stream streams[2]{};
    const Dense x[2] = {random_dense(random, plain.cols, 1, false), random_dense(random, plain.cols, 1, false)};
    const Vector in[2] = {view_of<double>(x[0].values), view_of<double>(x[1].values)};
    const Vector out[2] = {Vector("y", plain.rows), Vector("y", plain.rows)};
    Kokkos::fence();
    const auto apply = [&](int s) {
      for (int i = 0; i < repeats; ++i) Lamina::spmv(streams[s].exec, 1, A, in[s], 1, out[s]);
    };
    std::thread other(apply, 1);
    apply(0);
    other.join();
    for (const int s : {0, 1})
      EXPECT_TRUE(same(vector_of(out[s]), product(Lamina::Op::none, repeats, plain, x[s], 0, x[s]).values));
  }
}

// Each product reads what the one before it wrote, although it is launched early.
TEST(Cuda, ProductsInARowSeeEachOther) {
  constexpr Index size = 3000000;
  for (const auto format : {Lamina::Format::csr, Lamina::Format::dia, Lamina::Format::sell, Lamina::Format::packed}) {
    for (const Index n : {Index{5000}, size}) {
      Lamina::Options options;
      options.format = format;
      const Index shift = n / 3 + 1;
      const auto A = Lamina::optimize(Exec(), csr_of(banded(n, n, {shift - n, shift})), options);
      std::vector<Index> numbers(n);
      std::iota(numbers.begin(), numbers.end(), 0);
      Vector x = view_of<double>(numbers);
      Vector y("y", n);
      constexpr Index steps = 200;
      for (int step = 0; step < steps; ++step, std::swap(x, y)) Lamina::spmv(Exec(), 1, A, x, 0, y);
      std::rotate(numbers.begin(), numbers.begin() + steps * shift % n, numbers.end());
      EXPECT_TRUE(vector_of<Index>(x) == numbers);
    }
  }
}

TEST(Cuda, AGraphOutlivesUpdatesAndLargerShapes) {
  Random random(9);
  Index larger_size = 6000;
  for (const Lamina::Options& options : every_way()) {
    Sparse plain = with_long_rows(random, 3000);
    const auto A = Lamina::optimize(Exec(), csr_of(plain), options);
    const Dense x = random_dense(random, plain.cols, 1, false);
    const Vector in = view_of<double>(x.values), y("y", plain.rows), z("z", plain.rows);
    const Kokkos::View<double> dot("dot");
    const Stream stream{};
    Kokkos::fence();

    // No warm-up, so the scratch may be allocated during the capture.
    const Graph graph(stream, [&] {
      Lamina::spmv_dot(stream.exec, A, in, y, dot);
      Lamina::spmv(stream.exec, dot, A, in, 1, y, z);
    });

    larger_size += 4000;
    const auto larger = Lamina::optimize(stream.exec, csr_of(with_long_rows(random, larger_size)), options);
    const Vector long_x("x", larger_size), long_y("y", larger_size);
    plain.values = random_numbers(random, plain.nnz(), false);
    const Vector values = view_of<double>(plain.values);
    Lamina::spmv_dot(stream.exec, larger, long_x, long_y, dot);
    A.update_values(stream.exec, values);
    graph.run();

    const Dense Ax = product(Lamina::Op::none, 1, plain, x, 0, x);
    const Number xAx = std::inner_product(x.values.begin(), x.values.end(), Ax.values.begin(), Number());
    EXPECT_TRUE(same(vector_of(z), product(Lamina::Op::none, xAx, plain, x, 1, Ax).values));
  }
}

// Past a number of slices, a second kernel adds up the parts of long rows.
TEST(Cuda, ALargeMatrixEndsItsLongRowsApart) {
  Random random(10);
  Sparse plain = banded(599998, 600000, {0});
  for (const Index length : {5000, 70000}) plain.add_row(with_lengths(random, plain.cols, {length}).columns);
  plain.values = random_numbers(random, plain.nnz(), false);
  const Dense x = random_dense(random, plain.cols, 1, false);
  const Vector y("y", plain.rows);
  double dot = 0;
  Lamina::spmv_dot(Exec(), Lamina::optimize(Exec(), csr_of(plain)), view_of<double>(x.values), y, dot);
  const Numbers expected = product(Lamina::Op::none, 1, plain, x, 0, x).values;
  EXPECT_TRUE(same(vector_of(y), expected));
  EXPECT_EQ(dot, std::inner_product(x.values.begin(), x.values.end(), expected.begin(), Number()));
}

// A band of 70 diagonals in a matrix a little wider than high.
struct HugeBand {
  static constexpr Index width = 70;
  static constexpr Index rows = 31000000;
  static_assert(rows * width > Index{1} << 31);

  KOKKOS_FUNCTION static float value(Index entry) { return static_cast<float>(entry % 11 - 5); }
  KOKKOS_FUNCTION static float x(Index column) { return static_cast<float>(column % 7 - 2); }

  static Lamina::CsrMatrix<float> matrix() {
    const Kokkos::View<Index*> row_map("row_map", rows + 1);
    const Kokkos::View<int*> entries("entries", rows * width);
    const Kokkos::View<float*> values("values", rows * width);
    Kokkos::parallel_for(
        Kokkos::RangePolicy<Kokkos::IndexType<Index>>(0, rows * width), KOKKOS_LAMBDA(Index entry) {
          if (entry % width == 0) row_map(entry / width + 1) = entry + width;
          entries(entry) = static_cast<int>(entry / width + entry % width);
          values(entry) = value(entry);
        });
    return {rows, rows + width, row_map, entries, values};
  }

  template <class Matrix>
  static Index count_wrong(const Matrix& A) {
    const Kokkos::View<float*> in("x", rows + width), out("y", rows);
    Kokkos::parallel_for(
        in.size(), KOKKOS_LAMBDA(int j) { in(j) = x(j); });
    Lamina::spmv(Exec(), 1, A, in, 0, out);
    Index wrong = 0;
    Kokkos::parallel_reduce(
        out.size(),
        KOKKOS_LAMBDA(int row, Index& count) {
          float sum = 0;
          for (Index k = 0; k < width; ++k) sum += value(row * width + k) * x(row + k);
          count += out(row) == sum ? 0 : 1;
        },
        wrong);
    return wrong;
  }
};

TEST(CudaHuge, MoreThanTwoToThe31EntriesMultiply) {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  ASSERT_EQ(cudaMemGetInfo(&free_bytes, &total_bytes), cudaSuccess);
  if (free_bytes < std::size_t{45} << 30) GTEST_SKIP() << "needs 45 GiB of GPU memory";
  const auto csr = HugeBand::matrix();
  EXPECT_EQ(HugeBand::count_wrong(csr), 0);
  EXPECT_EQ(HugeBand::count_wrong(Lamina::DiaMatrix<float>(Exec(), csr)), 0);
  for (const auto kernel : {Lamina::SellKernel::automatic, Lamina::SellKernel::chunks}) {
    EXPECT_EQ(HugeBand::count_wrong(Lamina::SellMatrix<float>(Exec(), csr, {0, 0, kernel})), 0);
  }
  Lamina::Options packed;
  packed.format = Lamina::Format::packed;
  EXPECT_EQ(HugeBand::count_wrong(Lamina::optimize(Exec(), csr, packed)), 0);
}

}  // namespace Testing
