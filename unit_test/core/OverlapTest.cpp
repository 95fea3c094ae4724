#include <set>

#include "Plain.hpp"
#include "core/impl/Lamina_Overlap.hpp"

namespace Testing {
namespace {

using Lamina::Impl::Strided;

template <class T>
Strided<T> random_window(Random& random, std::vector<float>& memory, Index stride) {
  const auto pick = [&] { return uniform(random, 0, 2) == 0 ? stride : uniform(random, 0, 9); };
  return {reinterpret_cast<T*>(memory.data() + uniform(random, 0, 40)), uniform(random, 0, 5), uniform(random, 0, 5),
          pick(), pick()};
}

template <class T>
std::multiset<const float*> words_of(const Strided<T>& a) {
  std::multiset<const float*> words;
  for (Index i = 0; i < a.rows * a.cols; ++i) {
    const auto* first = reinterpret_cast<const float*>(&a(i % a.rows, i / a.rows));
    for (const float* word = first; word < reinterpret_cast<const float*>(&a(i % a.rows, i / a.rows) + 1); ++word)
      words.insert(word);
  }
  return words;
}

TEST(Overlap, AgreesWithAListOfEveryElement) {
  Random random(3);
  std::vector<float> memory(1000);
  constexpr int trials = 30000;
  int overlapping[3] = {};
  for (int trial = 0; trial < trials; ++trial) {
    const Index stride = uniform(random, 1, 12);
    const auto a = random_window<std::complex<float>>(random, memory, stride);
    const auto b = random_window<std::complex<float>>(random, memory, stride);
    const auto c = random_window<float>(random, memory, 2 * stride);
    const auto in_a = words_of(a);
    const auto meets_a = [&](const auto& words) {
      return std::any_of(words.begin(), words.end(), [&](const float* word) { return in_a.count(word) > 0; });
    };
    ASSERT_EQ(overlap(footprint(a), footprint(b)), meets_a(words_of(b))) << trial;
    ASSERT_EQ(overlap(footprint(c), footprint(a)), meets_a(words_of(c))) << trial;
    ASSERT_EQ(overlaps_itself(footprint(a)), std::adjacent_find(in_a.begin(), in_a.end()) != in_a.end()) << trial;
    overlapping[0] += overlap(footprint(a), footprint(b)) ? 1 : 0;
    overlapping[1] += overlap(footprint(c), footprint(a)) ? 1 : 0;
    overlapping[2] += overlaps_itself(footprint(a)) ? 1 : 0;
  }
  // Each of the three questions must have had both answers often.
  for (const int count : overlapping) {
    EXPECT_GT(count, trials / 10);
    EXPECT_LT(count, trials - trials / 10);
  }
}

}  // namespace
}  // namespace Testing
