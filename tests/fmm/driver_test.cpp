#include "reference.hpp"

namespace treadle::test {
namespace {

Array radii_of(int count, unsigned seed) {
  std::vector<double> radii = random_numbers<double>(count, -12, -2, seed);
  for (double& radius : radii) radius = std::exp2(radius);
  return on_device(radii, {count});
}

void expect_complete(const tree::Tree& tree, bool merges) {
  const std::vector<int64_t> weights = random_numbers<int64_t>(tree.sources.size(), -1e12, 1e12);
  fmm::ConstantOne expansion(tree);
  const Array sums = fmm::drive(tree::traverse(tree, {.merge_close_lists = merges}), expansion, asarray(weights));
  EXPECT_TRUE(holds(sums, std::vector(tree.targets.size(), std::reduce(weights.begin(), weights.end()))));
}

TEST(ConstantOne, GivesEachTargetTheSumOfAllWeights) {
  REQUIRE_PLANS(true);
  for (const int n : {0, 1, is_sim() ? 500 : 100000})
    expect_complete(tree::build(points_of(Spread::clustered, n, 3), {.leaf_limit = 30}), false);
}

TEST(ConstantOne, IsCompleteWithRadiiOnEitherSet) {
  REQUIRE_EVERY_KERNEL();
  const int n = is_sim() ? 500 : 50000, m = n * 4 / 5;
  for (const int d : {2, 3}) {
    const Array sources = points_of(Spread::surface, n, d), targets = points_of(Spread::uniform, m, d, 2);
    for (int radii = 0; radii < 4; ++radii) {
      SCOPED_TRACE(testing::Message() << d << " dimensions, radii " << radii);
      tree::Options options{.targets = targets, .leaf_limit = 30};
      if (radii % 2 == 1) options.source_radii = radii_of(n, 1);
      if (radii >= 2) options.target_radii = radii_of(m, 2);
      const tree::Tree tree = tree::build(sources, options);
      expect_complete(tree, false);
      if (radii == 3) expect_complete(tree, true);
    }
  }
}

TEST(ConstantOne, ShowsAStageThatIsLeftOut) {
  REQUIRE_PLANS(true);
  struct WithoutList3 : fmm::ConstantOne {
    using ConstantOne::ConstantOne;
    void m2p(const tree::BoxSet& /*boxes*/, const tree::Rows& /*lists*/) override {}
  };
  const tree::Tree tree = tree::build(points_of(Spread::clustered, 300, 3), {.leaf_limit = 30});
  WithoutList3 expansion(tree);
  const Array sums = fmm::drive(tree::traverse(tree), expansion, asarray(std::vector<int64_t>(300, 1)));
  EXPECT_LT(std::ranges::min(sums.to_vector<int64_t>()), 300);
  EXPECT_ERROR(ValueError, expansion.start(weights_of({299})), "(299,)", "300 sources");
}

}  // namespace
}  // namespace treadle::test
