// Block tridiagonal matrices against a dense inverse.
#include <map>

#include "BtaSubject.hpp"
#include "kernels/bta/impl/Lamina_BtaStorage.hpp"

namespace Testing {
namespace {

using Lamina::BtaShape;

class Bta : public OnVectors {
 protected:
  // Either triangle, both, or each entry on a side of its own.
  Sparse any_storage(const Sparse& Q) {
    const Index way = uniform(random, 0, 3);
    return filtered(Q, [&](Index i, Index j) {
      return i == j || way == 0 || (way == 1 ? i > j : way == 2 ? i < j : ((i + j) % 3 == 0) == (i > j));
    });
  }
};

// Block arithmetic has no kernels of its own for narrower instruction sets.
std::vector<Path> block_paths() {
  std::vector<Path> own;
  std::copy_if(paths().begin(), paths().end(), std::back_inserter(own), [](Path path) {
    return path == Path::tuned || path == Path::small_gpu || path == Path::portable || path == Path::gpu_schedule;
  });
  return own;
}

INSTANTIATE_TEST_SUITE_P(Blocks, Bta,
                         testing::Combine(testing::ValuesIn(vector_subjects()), testing::ValuesIn(block_paths())),
                         name_of_case);

struct Case {
  Sparse Q;
  Dense inverse;
  double log_determinant;
};

// The paths and precisions share these, as a dense inverse takes longer than all else.
const Case& case_of(const BtaShape& shape, bool complex) {
  static std::map<std::tuple<Index, Index, Index, bool>, Case> known;
  const std::tuple key(shape.block_size, shape.num_blocks, shape.arrow_size, complex);
  if (known.count(key) == 0) {
    Random random(shape.block_size + shape.num_blocks);
    const Sparse Q = random_bta(random, shape, complex, shape.block_size > 20 ? 0.05 : 0.6);
    const auto [inverse, log_determinant] = inverse_and_log_determinant(dense_of(Q));
    known.emplace(key, Case{Q, inverse, log_determinant});
  }
  return known.at(key);
}

TEST_P(Bta, AgreesWithADenseInverse) {
  std::vector<BtaShape> shapes{{0, 0, 0}, {0, 3, 2},  {4, 0, 3},  {1, 1, 0},  {1, 9, 0},
                               {1, 8, 1}, {5, 1, 0},  {5, 1, 2},  {3, 2, 1},  {4, 3, 0},
                               {7, 4, 3}, {2, 5, 37}, {32, 3, 1}, {33, 4, 2}, {70, 3, 5}};
  if (!default_space_is_host()) shapes.insert(shapes.end(), {{256, 3, 8}, {301, 2, 3}, {20, 2, 270}});
  int turn = 0;
  for (const BtaShape& shape : shapes) {
    SCOPED_TRACE(Lamina::Impl::describe(shape));
    const auto& [Q, inverse, log_determinant] = case_of(shape, subject.complex);
    const double tolerance = 100 * subject.epsilon, entries = tolerance * largest_entry(inverse);
    const Sparse stored = any_storage(Q);
    const auto bta = make_bta(subject, stored, shape);
    EXPECT_TRUE(same(bta->gather(Q), Q.values));
    EXPECT_NEAR(streaming_log_determinant(subject, stored, shape), log_determinant, tolerance * log_determinant);

    bta->factor(static_cast<Room>(++turn % 3));
    EXPECT_NEAR(bta->log_determinant(), log_determinant, tolerance * log_determinant);
    for (const Index columns : {0, 1, 3, 5}) {
      const Dense b = fractions(Q.rows, columns);
      EXPECT_TRUE(near(bta->solve(any_placement(random), b, turn % 2 == 0), inverse * b, entries));
    }
    const Dense X =
        bta->solve_factor_adjoint(turn % 2 == 0 ? Placement::left : any_placement(random), identity(Q.rows));
    const Dense probe = Q.rows < 100 ? identity(Q.rows) : fractions(Q.rows, 3);
    EXPECT_TRUE(near(X * (adjoint(X) * probe), inverse * probe, entries));

    bta->invert(static_cast<Room>(turn / 3 % 3));
    const Sparse everything = random_bta(random, shape, false, 1);
    EXPECT_TRUE(near(column_of(bta->gather(everything)), at_entries(inverse, everything), entries));
    EXPECT_TRUE(near(column_of(bta->diagonal()), at_entries(inverse, filtered(Q, std::equal_to<>())), entries));
  }
}

TEST_P(Bta, TracesAndPredictorVariancesAgreeWithADenseInverse) {
  for (const BtaShape& shape : {BtaShape{0, 0, 0}, {0, 3, 2}, {1, 9, 0}, {7, 4, 3}, {2, 5, 37}}) {
    SCOPED_TRACE(Lamina::Impl::describe(shape));
    const auto& [Q, inverse, log_determinant] = case_of(shape, subject.complex);
    const auto bta = make_bta(subject, Q, shape);
    bta->factor(Room::fresh);
    bta->invert(Room::fresh);
    const double tolerance = 100 * subject.epsilon * largest_entry(inverse) * static_cast<double>(Q.nnz());

    Sparse dQ = random_bta(random, shape, false, 0.5);
    dQ.values = random_numbers(random, dQ.nnz(), subject.complex);
    const Dense product = inverse * dense_of(dQ);
    Number trace = 0;
    for (Index i = 0; i < Q.rows; ++i) trace += product(i, i);
    EXPECT_LE(std::abs(bta->trace_product(dQ) - trace), tolerance);

    // A row of the lower triangle has entries in two neighbouring blocks. The arrow goes with any.
    const Index body = Q.rows - shape.arrow_size;
    const Sparse A = filtered(dQ, [&](Index i, Index j) { return j >= body || (i < body && j <= i); });
    const Dense covariance = dense_of(A) * inverse * adjoint(dense_of(A));
    EXPECT_TRUE(near(column_of(bta->predictor_variances(A)), at_entries(covariance, filtered(Q, std::equal_to<>())),
                     tolerance));
  }
}

TEST_P(Bta, TracesAndPredictorVariancesRefuseEntriesOutsideTheBlocks) {
  const BtaShape shape{2, 3, 1};
  const auto bta = make_bta(subject, random_bta(random, shape, false, 1), shape);
  const Sparse far{"", 7, 7, {0, 0, 2, 2, 2, 2, 2, 2}, {5, 0}, {1, 1}}, narrow{"", 1, 6, {0, 0}, {}, {}};
  EXPECT_TRUE(throws([&] { bta->trace_product(far); }, "row 1, column 5 couples the blocks 0 and 2"));
  EXPECT_TRUE(throws([&] { bta->predictor_variances(far); }, "row 1 of A has entries in the blocks 0 and 2"));
  EXPECT_TRUE(throws([&] { bta->trace_product(narrow); }, "the matrix is 1 x 6"));
  EXPECT_TRUE(throws([&] { bta->predictor_variances(narrow); }, "A has 6 columns, but S has 7"));
}

// Wide enough for every level of the halving, and so checked by its residual.
TEST_P(Bta, TakesWideBlocks) {
  const bool is_fast = default_space_has_blas() && (!default_space_is_host() || std::get<1>(GetParam()) == Path::tuned);
  const BtaShape shape{is_fast && subject.is_double() ? 1100 : 130, 3, 4};
  const Sparse Q = random_bta(random, shape, subject.complex, 0.004);
  const auto bta = make_bta(subject, Q, shape);
  bta->factor(Room::existing);
  Dense unit(Q.rows, 1);
  unit(shape.block_size - 1) = 1;
  const Dense x = bta->solve(Placement::left, unit, false);
  EXPECT_TRUE(near(product(Lamina::Op::none, 1, Q, x, 0, x), unit, 100 * subject.epsilon));
  EXPECT_NEAR(streaming_log_determinant(subject, Q, shape) / bta->log_determinant(), 1, 100 * subject.epsilon);
  bta->invert(Room::in_place);
  EXPECT_NEAR(bta->diagonal()[shape.block_size - 1].real(), x(shape.block_size - 1).real(), 100 * subject.epsilon);
}

TEST_P(Bta, TakesNewValuesInTheOrderOfItsSource) {
  const BtaShape shape{4, 5, 2};
  const Sparse Q = random_bta(random, shape, subject.complex, 0.5), stored = any_storage(Q);
  // Each row backwards, and then again: unsorted, with repeats.
  Sparse source{"", Q.rows, Q.cols, {0}, {}, {}};
  for (Index i = 0; i < Q.rows; ++i) {
    for (const double share : {3, -2}) {
      for (Index e = stored.row_map[i + 1] - 1; e >= stored.row_map[i]; --e)
        source.columns.push_back(stored.columns[e]), source.values.push_back(share * stored.values[e]);
    }
    source.row_map.push_back(source.nnz());
  }
  const auto bta = make_bta(subject, source, shape);
  EXPECT_TRUE(same(column_of(bta->gather(source)), at_entries(dense_of(Q), source)));
  for (const double scale : {2, 5}) {
    bta->factor(Room::in_place);
    bta->update_values((scale * column_of(source.values)).values, scale == 2);
    EXPECT_TRUE(same(column_of(bta->gather(Q)), scale * column_of(Q.values)));
  }
  const double expected = inverse_and_log_determinant(dense_of(Q)).second;
  EXPECT_NEAR(streaming_log_determinant(subject, source, shape), expected, 100 * subject.epsilon * expected);
}

Index failing_block(const std::function<void()>& call) {
  try {
    call();
  } catch (const Lamina::NotPositiveDefinite& error) {
    EXPECT_NE(std::string(error.what()).find("in block " + std::to_string(error.block())), std::string::npos);
    return error.block();
  }
  return -1;
}

TEST_P(Bta, NamesTheBlockThatFailsAndThenWorksAgain) {
  const BtaShape shape{35, 6, 2};
  const Sparse Q = random_bta(random, shape, subject.complex, 0.1);
  const std::vector<Index> rows = Q.row_indices();
  const auto bta = make_bta(subject, Q, shape);
  bta->factor(Room::existing);
  const double expected = bta->log_determinant();
  for (Index block = 0; block <= shape.num_blocks; ++block) {
    const Index row = std::min(block * shape.block_size + (block % 2 == 0 ? 34 : 3), Q.rows - 1);
    for (const double bad : {-1.0, 0.0, double(NAN), double(INFINITY)}) {
      Sparse spoilt = Q;
      for (Index e = 0; e < Q.nnz(); ++e) {
        if (rows[e] == row && Q.columns[e] == row) spoilt.values[e] = bad;
      }
      bta->update_values(spoilt.values, false);
      EXPECT_EQ(failing_block([&] { bta->factor(Room::existing); }), block) << bad;
      EXPECT_TRUE(throws([&] { bta->log_determinant(); }, "L holds no factor"));
      EXPECT_EQ(bta->factor_with_info(block % 2 == 0), block + 1) << bad;
      EXPECT_FALSE(std::isfinite(bta->log_determinant()));
      EXPECT_EQ(failing_block([&] { streaming_log_determinant(subject, spoilt, shape); }), block) << bad;
    }
  }
  // A NaN anywhere, in either triangle and either part.
  for (int repeat = 0; repeat < 30; ++repeat) {
    Sparse spoilt = Q;
    const Index e = repeat == 0 ? 0 : uniform(random, 0, Q.nnz() - 1);
    spoilt.values[e] += subject.complex && repeat % 2 == 0 ? Number(0, NAN) : NAN;
    EXPECT_GE(failing_block([&] { make_bta(subject, spoilt, shape)->factor(Room::fresh); }), 0) << e;
  }
  bta->update_values(Q.values, false);
  EXPECT_EQ(bta->factor_with_info(true), 0);
  EXPECT_EQ(bta->log_determinant(), expected);
}

TEST_P(Bta, RefusesWhatDoesNotFit) {
  const BtaShape shape{3, 4, 1};
  const Sparse Q = random_bta(random, shape, subject.complex, 1),
               wider = random_bta(random, {4, 3, 1}, subject.complex, 1);
  const auto refuses = [&](const Sparse& A, const BtaShape& given, const char* words) {
    EXPECT_TRUE(throws([&] { make_bta(subject, A, given); }, words));
    EXPECT_TRUE(throws([&] { streaming_log_determinant(subject, A, given); }, words));
  };
  refuses(wider, shape, "the entry at row 0, column 6 couples the blocks 0 and 2");
  refuses(filtered(wider, std::greater_equal<>()), shape, "row 6, column 0");
  refuses(Q, {3, 4, 2}, "the matrix is 13 x 13, but 4 blocks of 3 and an arrow of 2 make 14 x 14");
  refuses(Q, {-3, -4, 1}, "is negative");
  refuses(Q, {Index{1} << 32, Index{1} << 32, 13}, "more than 2147483647 rows");
  Sparse unlike = Q;
  unlike.values[2] += 7;
  refuses(unlike, shape, "not Hermitian: the entry at row 0, column 2");
  refuses(filtered(unlike, [](Index i, Index j) { return i != 2 || j != 0; }), shape, "differs from its mirror image");
  unlike = Q;
  unlike.values[0] += Number(0, 1);
  if (subject.complex) refuses(unlike, shape, "row 0, column 0 is not real");
  // A rounding error is no asymmetry, so this matrix is made, and only the gather fails.
  unlike = Q;
  unlike.values[2] += 8 * subject.epsilon;
  EXPECT_TRUE(
      throws([&] { make_bta(subject, unlike, shape)->gather(wider); }, "gather_values: the entry at row 0, column 6"));
}

}  // namespace
}  // namespace Testing
