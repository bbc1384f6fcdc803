// Lists, counts and visits against brute force. Each kind of search has kernels of its own, so the tests share four
// kinds, unless TREADLE_TEST_ALL is set. Points outside their cells have few bits, so that wrapping them is exact.

#include "brute_force.hpp"
#include "particles/search/tuning.hpp"

namespace treadle::test {
namespace {

using particles::Cell;
using particles::RadiusRule;
using enum particles::Boundary;

constexpr RadiusRule all_rules[] = {RadiusRule::max, RadiusRule::gather, RadiusRule::scatter};

Swarm unit_lattice(double first, double step) {
  Swarm cloud{.cells = {Cell({10 * step, 10 * step, 10 * step})}};
  for (int k = 0; k < 1000; ++k) {
    for (const int place : {k / 100, k / 10 % 10, k % 10}) cloud.x.push_back(static_cast<float>(first + place * step));
  }
  return cloud;
}

/// Three systems in the plane, with skewed cells, and radii from 1/64 to 4.
Swarm mixed_batch(int64_t size, unsigned seed) {
  Swarm cloud{.ndim = 2,
              .x = scattered(2 * size, -6, 14, seed, 16),
              .radii = scattered(size, 0, 1, seed + 1),
              .systems = random_numbers<int32_t>(size, 0, 3, seed + 2),
              .cells = {Cell({{8, 0}, {3, 7}}), Cell({{1.5, 0.25}, {-1, 2}}, {periodic, open}), Cell({4, 4}, {open})}};
  for (double& radius : cloud.radii) radius = std::floor(1 + 255 * std::pow(radius, 6)) / 64;
  return cloud;
}

TEST(FixedRadius, MatchesBruteForceInPeriodicCells) {
  const Cell cells[] = {Cell({8, 6, 7}), Cell({8, 6, 7}, {periodic, mirror, periodic}, {-4, 1, 0.5}),
                        Cell({{5, 0, 0}, {4, 3, 0}, {-2, 1.5, 4}}),
                        Cell({{0, 5, 1}, {6, 0, 0}, {0, 0, 0}}, {periodic, periodic, open})};
  unsigned seed = 0;
  for (const Cell& cell : cells) {
    const Swarm unwrapped{.x = scattered(3 * 300, -9, 12, ++seed, 4), .radius = 1.5, .cells = {cell}};
    expect_all_agree(unwrapped, {.include_self = seed % 2 == 0});
    const Swarm queries{.x = scattered(3 * 70, -30, 30, ++seed + 10, 4), .radius = 1.5};
    expect_all_agree(unwrapped, {.include_self = false}, &queries);
  }
  expect_all_agree({.x = scattered(3 * 400, 0, 6, 1), .radius = 1.3, .cells = {Cell({6.1, 6, 6.7})}});
}

TEST(FixedRadius, MatchesBruteForceInOpenSpace) {
  for (const int64_t size : {0, 1, 2, 31, 33, 63, 65, 127, 129, 700}) {
    SCOPED_TRACE(size);
    expect_all_agree({.x = scattered(3 * size, -3, 3, size, size % 2 == 0 ? 0 : 2), .radius = 1});
  }
  const Swarm sources{.x = scattered(3 * 200, -3, 3, 1), .radius = 1}, none{.radius = 1};
  expect_all_agree(sources, {}, &none);
  expect_all_agree(none, {}, &sources);
}

TEST(FixedRadius, TakesOutliersAndExtremeScales) {
  Swarm cloud{.x = scattered(3 * 60, -2, 2, 2), .radius = 1};
  // Around 2^20 radii, cells turn from whole radii to runs of numbers.
  for (const double centre : {1e6, -0x1p20, 0x1p18, 0x1p24, -1e30, 3e38}) {
    for (const double x : scattered(3 * 20, centre - 2, centre + 2, 3)) cloud.x.push_back(x);
  }
  for (const double radius : {1.0, 0.0, 1e-18, 1e18}) {
    SCOPED_TRACE(radius);
    cloud.radius = radius;
    expect_all_agree(cloud, {.include_self = false});
  }
}

TEST(FixedRadius, ReachesPastTheCell) {
  for (const double radius : {0.75, 1.0, 2.5, 4.0}) {
    SCOPED_TRACE(radius);
    const Swarm cloud{.x = scattered(3 * 5, -2, 2, 4, 8),
                      .radius = radius,
                      .cells = {Cell({{1, 0, 0}, {0.75, 1, 0}, {0.5, -1, 1.5}})}};
    expect_all_agree(cloud, {.include_self = false});
    for (const bool include_self : {false, true}) {
      const particles::NeighborOptions half{.include_self = include_self, .half = true};
      EXPECT_TRUE(lists(cloud.search().list(half), brute_force(cloud, half)));
    }
  }
}

TEST(FixedRadius, CountsTheShellsOfALattice) {
  Swarm cloud = unit_lattice(0, 1);
  for (const auto& [radius, count] : {std::pair(1.0, 0), {1.1, 6}, {1.5, 18}, {1.8, 26}}) {
    cloud.radius = radius;
    EXPECT_TRUE(holds(cloud.search().count({.include_self = false}), std::vector<int64_t>(1000, count)));
  }
  for (const double first : {0.05, -0.45}) {
    cloud = unit_lattice(first, 0.1);
    cloud.radius = 0.18;
    EXPECT_TRUE(holds(cloud.search().count(), std::vector<int64_t>(1000, 27)));
  }
}

TEST(FixedRadius, KeepsCoincidentPointsAndLongRows) {
  // The rows are longer than a GPU stages, and than a CPU gathers at once.
  const int64_t size = device().prefers_tiles ? 100 : detail::search::tuning().gathered + 9;
  Swarm cloud{.x = std::vector<double>(3 * size, 1), .radius = 0.5};
  cloud.x[0] = 1.5;
  const Swarm queries{.x = {1, 1, 1, 1.25, 1, 1, 1.5, 1, 1}, .radius = 0.5};
  expect_all_agree(cloud, {}, &queries);
  std::vector<int64_t> counts(size, size - 2);
  counts[0] = 0;
  EXPECT_TRUE(holds(cloud.search().count({.include_self = false}), counts));
}

TEST(FixedRadius, TakesMemoryInProportionToThePoints) {
  Swarm cloud{.x = scattered(3 * 700, 0, 16, 5), .radius = 1, .cells = {Cell({16, 0, 0}, {periodic, open, open})}};
  const auto peak = [&] { return peak_bytes_of([&] { cloud.search().list(); }); };
  const int64_t usual = peak();
  cloud.x[1] = cloud.x[2] = -1e6;
  EXPECT_LE(peak(), usual);
}

TEST(FixedRadius, AgreesWithAnOpenSearchAmongGhosts) {
  REQUIRE_QUICK_COMPILER();
  const Swarm cloud{.x = scattered(3 * 80, 0, 4, 6, 8), .radius = 1.5, .cells = {Cell({4, 4, 4})}};
  particles::ParticleSet set({{"position", cloud.points()}});
  const particles::Ghosts ghosts = update_ghosts(set, cloud.cells[0], {.width = cloud.radius});
  const auto parents = ghosts.parents().to_vector<int64_t>();
  const auto masks = ghosts.masks().to_vector<uint8_t>();
  std::vector<Edge> edges = edges_of(particles::NeighborSearch(set["position"], cloud.radius).list(cloud.points()));
  for (Edge& edge : edges) {
    const int64_t k = edge[1] - ghosts.start();
    if (k >= 0) edge = {edge[0], parents[k], masks[k] / 9 - 1, masks[k] / 3 % 3 - 1, masks[k] % 3 - 1};
  }
  std::ranges::sort(edges);
  EXPECT_TRUE(lists(cloud.search().list(), edges));
}

TEST(ManyRadii, MatchBruteForceInBatches) {
  if (compiles_slowly() && !is_thorough()) GTEST_SKIP() << "it takes long to compile";
  const Swarm sources = mixed_batch(400, 1), queries = mixed_batch(90, 7);
  for (const RadiusRule rule : all_rules) {
    expect_all_agree(sources, {.include_self = rule == RadiusRule::gather, .rule = rule});
    expect_all_agree(sources, {.rule = rule}, &queries);
  }
  EXPECT_TRUE(lists(sources.search().list({.half = true}), brute_force(sources, {.half = true})));
  EXPECT_TRUE(lists(sources.search().list(queries.search()), brute_force(sources, {}, &queries)));
  for (const int64_t size : {1, 8, 9, 16, 17, 32, 33, 64, 65}) expect_all_agree(mixed_batch(size, size));
}

TEST(FixedRadius, KeepsTheSystemsOfABatchApart) {
  // So many systems share buckets.
  expect_all_agree(
      {.ndim = 2, .x = scattered(2 * 900, 0, 3, 1, 8), .radius = 1.25, .systems = random_numbers<int32_t>(900, 0, 400)},
      {.include_self = false});
}

TEST(EveryKind, MatchesBruteForce) {
  if (!is_thorough()) GTEST_SKIP() << "it needs TREADLE_TEST_ALL=1";
  for (unsigned kind = 0; kind < (device().has_float64 ? 32 : 16); ++kind) {
    SCOPED_TRACE(kind);
    const int ndim = 2 + kind % 2, size = 500;
    Swarm cloud{ndim, kind < 16 ? float32 : float64, scattered(int64_t{ndim} * size, -4, 9, kind, 8), 1.25};
    if ((kind & 2) != 0) cloud.radii = scattered(size, 0, 2, kind + 1, 8);
    if ((kind & 4) != 0) cloud.cells = {ndim == 2 ? Cell({{9, 1}, {-4, 2}}) : Cell({{6, 1, 0}, {-4, 5, 0}, {1, 1, 2}})};
    if ((kind & 8) != 0) cloud.systems = random_numbers<int32_t>(size, 0, 2, kind);
    if ((kind & 12) == 12) cloud.cells.emplace_back(std::vector<double>(ndim, 3));
    expect_all_agree(cloud, {.include_self = false, .rule = all_rules[kind % 3]});
  }
}

}  // namespace
}  // namespace treadle::test
