#include "brute_force.hpp"

namespace treadle::test {
namespace {

using particles::Cell;
using particles::NeighborList;
using particles::NeighborSearch;

Swarm small_crystal() { return {.x = scattered(3 * 40, -3, 6, 1, 8), .radius = 2.25, .cells = {Cell({2, 3, 4})}}; }

TEST(NeighborList, HasRoomForACapacity) {
  const Swarm cloud = small_crystal();
  const std::vector<Edge> expected = brute_force(cloud);
  const int64_t pairs = std::ssize(expected);
  for (const int64_t capacity : {int64_t{0}, pairs - 1, pairs, pairs + 2}) {
    const NeighborList list = cloud.search().list({.capacity = capacity});
    EXPECT_EQ(list.count.item<int64_t>(), pairs);
    EXPECT_EQ(list.overflowed.item<bool>(), capacity < pairs);
    EXPECT_TRUE(lists(list, capacity < pairs ? std::vector<Edge>() : expected));
    const auto indices = list.indices.to_vector<int32_t>();
    EXPECT_EQ(std::ranges::count(indices, -1), capacity < pairs ? capacity : capacity - pairs);
  }
}

TEST(NeighborList, GivesEachArrayInSortedRows) {
  if (!Device::current().id().starts_with("cpu") && !Device::current().id().starts_with("cuda"))
    GTEST_SKIP() << "the sort has tests of its own, and takes long to compile";
  const Swarm cloud = small_crystal();
  const std::vector<Edge> expected = brute_force(cloud);
  const NeighborList list =
      cloud.search().list({.sorted = true, .separations = true, .distances = true, .edges = true});
  EXPECT_EQ(edges_of(list), expected);
  std::vector<int64_t> edges;
  std::vector<float> separations, distances;
  for (const Edge& edge : expected) {
    edges.insert(edges.end(), edge.begin(), edge.end());
    float square = 0;
    for (int k = 0; k < 3; ++k) {
      const double shift = static_cast<double>(edge[2 + k]) * cloud.cells[0].height(k);
      separations.push_back(static_cast<float>(cloud.x[3 * edge[1] + k] - cloud.x[3 * edge[0] + k] + shift));
      square += separations.back() * separations.back();
    }
    distances.push_back(std::sqrt(square));
  }
  EXPECT_TRUE(holds(list.edges.value_or(Array()), edges));
  EXPECT_TRUE(holds(list.separations.value_or(Array()), separations));
  EXPECT_TRUE(holds(list.distances.value_or(Array()), distances));

  const NeighborList roomy = cloud.search().list({.sorted = true, .capacity = std::ssize(expected) + 3});
  EXPECT_EQ(edges_of(roomy), expected);
  EXPECT_THAT(roomy.indices.slice({-3}).to_vector<int32_t>(), testing::Each(-1));
}

TEST(NeighborList, RefusesBadValues) {
  Swarm cloud = small_crystal();
  for (const double bad : {std::nan(""), -HUGE_VAL}) {
    cloud.x[3 * 7 + 1] = bad;
    EXPECT_ERROR(ValueError, cloud.search().list(), "neighbors", "point 7", "NaN or infinite", "axis 1");
  }
  cloud.x[3 * 7 + 1] = 1e9;
  EXPECT_ERROR(ValueError, cloud.search().list(), "point 7", "too many cells");
  cloud.x[3 * 7 + 1] = 0;
  EXPECT_TRUE(lists(cloud.search().list(), brute_force(cloud)));

  const Array points = cloud.points();
  for (const double radius : {-1.0, std::nan(""), HUGE_VAL})
    EXPECT_ERROR(ValueError, NeighborSearch(points, radius), "radius is", "finite and not negative");
  for (const double radius : {1e-25, 3e20, 1e39})
    EXPECT_ERROR(ValueError, NeighborSearch(points, radius), "float32", "1e-18 to 1e18", "unit of length");
  EXPECT_ERROR(ValueError, NeighborSearch(points, 1000, cloud.options()), "1000", "480 cells", "axis 0");
}

TEST(NeighborList, RefusesArgumentsThatDoNotFit) {
  const Swarm cloud = small_crystal();
  const Array points = cloud.points(), two = asarray({1.0F, 2.0F});
  EXPECT_ERROR(ValueError, NeighborSearch(two, 1), "(2,)", "(n, 3)");
  EXPECT_ERROR(TypeError, NeighborSearch(empty({2, 3}, complex64), 1), "complex64", "real");
  EXPECT_ERROR(ValueError, NeighborSearch(points, two), "radius", "40 points");
  EXPECT_ERROR(TypeError, NeighborSearch(points, 1, {.systems = two}), "systems", "integers");
  EXPECT_ERROR(ValueError, NeighborSearch(points, 1, {.cell = Cell({1, 1})}), "3 axes", "cell has 2");
  EXPECT_ERROR(ValueError, NeighborSearch(points, 1, {.cells = cloud.cells}), "no systems");

  const NeighborSearch search = cloud.search();
  EXPECT_ERROR(ValueError, search.list(empty({2, 2}, float32)), "2 axes", "sources have 3");
  EXPECT_ERROR(TypeError, search.list(empty({2, 3}, float64)), "float64", "astype");
  EXPECT_ERROR(ValueError, search.list({points, 3}), "other radii", "2.25", "scatter");
  EXPECT_ERROR(ValueError, search.list(NeighborSearch(points, 2.25)), "different cells");
  EXPECT_ERROR(ValueError, search.list(points, {.half = true}), "half", "not the sources");
  EXPECT_ERROR(ValueError, search.list({.capacity = -1}), "capacity is -1");
  EXPECT_ERROR(MemoryError, search.list({.capacity = int64_t{1} << 62}), "does not fit");
}

TEST(NeighborList, SaysWhenItDoesNotFit) {
  const NeighborSearch search = Swarm{.x = std::vector<double>(size_t{3} * 600), .radius = 1}.search();
  const Device current = Device::current();
  current.release_memory();
  current.limit_memory(current.memory_usage().in_use + (1 << 20));
  EXPECT_ERROR(MemoryError, search.list(), "360000 or more pairs", "smaller radius", "visit");
  current.limit_memory(-1);
  EXPECT_EQ(search.list().indices.size(), 360000);
}

TEST(NeighborList, RefusesARadiusInTheWrongUnitWithoutCounting) {
  const NeighborSearch search =
      Swarm{.x = scattered(3 * 700, 0, 1, 1), .radius = 400, .cells = {Cell({1, 1, 1})}}.search();
  EXPECT_EQ(launches_of([&] { EXPECT_ERROR(MemoryError, search.list(), "does not fit", "smaller radius"); }), 0);
}

TEST(NeighborList, CanBeRecordedWithACapacity) {
  REQUIRE_QUICK_COMPILER();
  Swarm cloud = small_crystal();
  const Plan plan(
      [&](const Array& points) {
        const NeighborList list = particles::neighbors(points, cloud.radius, cloud.options(), {.capacity = 4000});
        return std::vector{list.starts, list.indices, list.shifts.value_or(Array())};
      },
      cloud.points());
  for (const unsigned seed : {2, 3}) {
    cloud.x = scattered(3 * 40, -3, 6, seed, 8);
    const std::vector<Array> parts = plan(cloud.points());
    EXPECT_TRUE(lists({.starts = parts[0], .indices = parts[1], .shifts = parts[2]}, brute_force(cloud)));
  }
}

TEST(NeighborList, CopiesItsPoints) {
  const Swarm cloud = small_crystal();
  const Array by_axis = cloud.points().transpose().copy();
  const NeighborSearch search(by_axis.transpose(), cloud.radius, cloud.options());
  by_axis.assign(0);
  EXPECT_TRUE(lists(search.list(), brute_force(cloud)));
}

}  // namespace
}  // namespace treadle::test
