#include <filesystem>

#include "brute_force.hpp"

namespace treadle::test {
namespace {

using particles::Cell;
using particles::NeighborSearch;

Swarm fluid_cloud(int64_t size, unsigned seed) { return {.x = scattered(3 * size, 0, 4, seed, 8), .radius = 1}; }

TEST(Visit, ReproducesNistLennardJones) {
  REQUIRE_FLOAT64();
  const char* folder = std::getenv("TREADLE_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "TREADLE_TEST_DATA is not set";
  const Array points = io::read_xyz(std::filesystem::path(folder) / "nist-lj-1.xyz").positions;
  struct Reference {
    double cutoff, energy, virial, pairs;
  };
  // Rounded to five digits, the energies and virials are the published ones.
  for (const Reference& nist :
       {Reference{3, -4351.540195, -568.665465, 35677}, {4, -4467.495725, -1263.883372, 85488}}) {
    const NeighborSearch search(points, nist.cutoff, {.cell = Cell({10, 10, 10})});
    const auto add_pair = [](Value sums, Value /*i*/, Value /*j*/, Value /*separation*/, Value distance2) {
      const Value sixth = 1 / (distance2 * distance2 * distance2);
      return sums + make(DType::vector(float64, 4), {2 * sixth * (sixth - 1), 12 * sixth * (2 * sixth - 1), 0.5, 0});
    };
    std::array<double, 3> totals{};
    for (const auto& sums : search.visit(0.0, add_pair, {.include_self = false}).to_vector<Vector<double, 4>>()) {
      for (int k = 0; k < 3; ++k) totals[k] += sums[k];
    }
    EXPECT_NEAR(totals[0], nist.energy, 1e-6);
    EXPECT_NEAR(totals[1], nist.virial, 1e-6);
    EXPECT_EQ(totals[2], nist.pairs);
  }
}

TEST(Visit, PassesThroughSeveralSourceSets) {
  const Swarm fluid = fluid_cloud(150, 1), wall = fluid_cloud(60, 2);
  const std::vector<double> numbers = scattered(150, 0, 8, 3, 1);
  const std::vector<float> before(numbers.begin(), numbers.end());
  std::vector<float> expected = before;
  const auto gap = [&](const Swarm& to, const Edge& edge, int k) {
    return static_cast<float>(to.x[3 * edge[1] + k] - fluid.x[3 * edge[0] + k]);
  };
  for (const Edge& edge : brute_force(wall, {}, &fluid)) expected[edge[0]] += 2 * gap(wall, edge, 2);
  for (const Edge& edge : brute_force(fluid, {.include_self = false}))
    expected[edge[0]] += before[edge[1]] * gap(fluid, edge, 0);

  // The store overwrites what the setup and the last pair function read.
  const Array values = asarray(before);
  const Snippet push(float32, "float sum, long i, long j, float3 d, float r2, float k", "sum + k * d.z");
  const auto pull = [&](Value sum, Value /*i*/, Value j, Value separation) { return sum + values[j] * separation[0]; };
  const NeighborSearch search = fluid.search();
  particles::visit(search, values, {{wall.search(), {push, {2}}}, {search, pull, {.include_self = false}}},
                   [&](Value i, Value sum) { values[i] = sum; });
  EXPECT_TRUE(holds(values, expected));
}

TEST(Visit, RefusesUnfitFunctions) {
  const NeighborSearch search = fluid_cloud(5, 1).search();
  const Array out = empty(5, float32);
  EXPECT_ERROR(TypeError,
               search.visit(
                   0.0, [](Value /*sum*/) {}, out),
               "returns nothing");
  const auto writes = [&](Value sum, Value /*i*/, Value j) {
    out[j] = sum;
    return sum;
  };
  EXPECT_ERROR(TypeError, search.visit(0.0, writes, out), "writes to an array");
  EXPECT_ERROR(TypeError,
               search.visit(
                   0.0,
                   [](Value sum) {
                     return tuple({sum, sum});
                   },
                   out),
               "make the types agree");
  EXPECT_ERROR(ValueError, search.visit(0U, digest(), empty(4, uint32)), "(4,)", "(5,)");
  EXPECT_ERROR(TypeError, particles::PairFunction(Snippet(float32, "float sum", "sum"), {}), "it has 1");
  EXPECT_ERROR(ValueError, particles::visit(search, 0.0, {}, out), "no interactions");
}

}  // namespace
}  // namespace treadle::test
