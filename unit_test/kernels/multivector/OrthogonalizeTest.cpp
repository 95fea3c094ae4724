#include <map>

#include "VectorSubject.hpp"

namespace Testing {
namespace {

using Lamina::GramSchmidt;
using Lamina::OrthogonalizeOptions;
using Lamina::Refinement;

const std::vector<OrthogonalizeOptions> refining{{GramSchmidt::classical, Refinement::if_needed},
                                                 {GramSchmidt::classical, Refinement::always},
                                                 {GramSchmidt::modified, Refinement::if_needed},
                                                 {GramSchmidt::modified, Refinement::always}};
const std::vector<OrthogonalizeOptions> single{{GramSchmidt::classical, Refinement::never},
                                               {GramSchmidt::modified, Refinement::never}};

// The paths and precisions share these, which take longer to make than to test.
const Dense& shared_basis(Index rows, Index cols, bool complex, const Sparse* B) {
  static std::map<std::tuple<Index, Index, bool, bool>, Dense> known;
  const std::tuple key(rows, cols, complex, B != nullptr);
  Random random(rows);
  if (known.count(key) == 0) known.emplace(key, random_orthonormal(random, rows, cols, complex, B));
  return known.at(key);
}

LAMINA_VECTOR_SUITE(Orthogonalize);

TEST_P(Orthogonalize, SplitsAVector) {
  bool with_b = false;
  for (const auto& [n, k] : {std::pair<Index, Index>{7, 0},
                             {2, 1},
                             {20011, 2},
                             {9001, 3},
                             {3001, 8},
                             {2050, 9},
                             {1030, 17},
                             {520, 41},
                             {300, 65},
                             {270, 128},
                             {280, 130}}) {
    const Sparse matrix = inner_product_matrix(n, subject.complex);
    for (int repeat = 0; repeat < (k < 41 ? 2 : 1); ++repeat) {
      const Sparse* B = k < 41 && (with_b = !with_b) ? &matrix : nullptr;
      const Dense& all = shared_basis(n, k + 1, subject.complex, B);
      const Dense V = columns_of(all, 0, k), direction = columns_of(all, k, k + 1), h = fractions(k, 1);
      // The first needs no refinement, and the second does.
      for (const double length : {20.0, 0.25}) {
        const Dense w = V * h + length * direction;
        const double tolerance = 40 * subject.epsilon * length_of(w, B);
        std::vector<std::pair<Setting, OrthogonalizeOptions>> ways{{{Placement::padded_left}, {}},
                                                                   {any_setting(), single[uniform(random, 0, 1)]},
                                                                   {any_setting(), refining[uniform(random, 1, 3)]}};
        for (auto& [setting, options] : ways) {
          SCOPED_TRACE(testing::Message() << n << " x " << k << ", method " << int(options.method) << ", refinement "
                                          << int(options.refinement));
          setting.B = B;
          const bool normalizes = uniform(random, 0, 1) == 1;
          const Orthogonalized got = subject.orthogonalize(setting, V, w, normalizes, options);
          EXPECT_FALSE(got.dependent);
          EXPECT_NEAR(got.length, length, tolerance);
          EXPECT_TRUE(near(got.h, h, tolerance));
          EXPECT_TRUE(near((normalizes ? length : 1) * got.w, length * direction, tolerance));
        }
      }
    }
  }
}

TEST_P(Orthogonalize, RefinementRestoresOrthogonality) {
  const Sparse matrix = inner_product_matrix(900, subject.complex);
  for (const Sparse* B : {static_cast<const Sparse*>(nullptr), &matrix}) {
    const Dense V = random_orthonormal(random, 900, 12, subject.complex, B);
    const Dense w = V * fractions(12, 1) + 100 * subject.epsilon * fractions(900, 1);
    const Setting setting{Placement::left, Placement::left, false, Scalars::in_views, B};
    for (const OrthogonalizeOptions& options : refining) {
      const Orthogonalized got = subject.orthogonalize(setting, V, w, true, options);
      EXPECT_LT(largest_entry(inner(V, B, got.w)), 8 * subject.epsilon);
      EXPECT_NEAR(length_of(got.w, B), 1, 16 * subject.epsilon);
      EXPECT_TRUE(near(V * got.h + got.length * got.w, w, 8 * subject.epsilon));
    }
    for (const OrthogonalizeOptions& options : single) {
      EXPECT_GT(largest_entry(inner(V, B, subject.orthogonalize(setting, V, w, true, options).w)),
                100 * subject.epsilon);
    }
  }
}

TEST_P(Orthogonalize, ReportsDependentVectors) {
  for (const auto& [n, k] : {std::pair<Index, Index>{0, 0}, {1, 1}, {6, 6}, {3000, 5}, {400, 30}}) {
    const Dense V = side_by_side(random_orthonormal(random, n, k, subject.complex), Dense(n, 1));
    const Dense h(k + 1, 1, 0.5);
    for (const Dense& w : {Dense(n, 1), V * h, columns_of(V, 0, 1)}) {
      for (const OrthogonalizeOptions& options : {refining[0], refining[1], refining[2], single[0]}) {
        const Orthogonalized plain = subject.orthogonalize(any_setting(), V, w, false, options);
        EXPECT_TRUE(plain.dependent) << n << " x " << k << " left " << plain.length;
        EXPECT_TRUE(near(V * plain.h + plain.w, w, 8 * subject.epsilon));
        const Orthogonalized normalized = subject.orthogonalize(any_setting(), V, w, true, options);
        EXPECT_EQ(normalized.length, 0);
        EXPECT_TRUE(same(normalized.w, Dense(n, 1)));
      }
    }
  }
}

TEST_P(Orthogonalize, TakesItsToleranceAndAnyScale) {
  const Dense all = random_orthonormal(random, 5000, 4, subject.complex);
  const Dense V = columns_of(all, 0, 3), direction = columns_of(all, 3, 4);
  const Dense w = columns_of(all, 0, 1) + 0.01 * direction;
  for (const double scale : {subject.is_double() ? 1e200 : 1e30, subject.is_double() ? 1e-200 : 1e-30}) {
    for (OrthogonalizeOptions options : refining) {
      const Orthogonalized got = subject.orthogonalize({}, V, scale * w, true, options);
      EXPECT_NEAR(got.length / scale, 0.01, 8 * subject.epsilon);
      EXPECT_TRUE(near(got.w, direction, 100 * subject.epsilon));
      options.tolerance = 0.02;
      EXPECT_TRUE(subject.orthogonalize({}, V, scale * w, false, options).dependent);
    }
  }
  for (const double bad : {NAN, INFINITY}) {
    Dense spoilt = w;
    spoilt(17) = bad;
    for (const Index k : {0, 3}) {
      const Orthogonalized got = subject.orthogonalize({}, columns_of(V, 0, k), spoilt, false);
      EXPECT_FALSE(std::isfinite(got.length) || got.dependent);
    }
  }
}

}  // namespace
}  // namespace Testing
