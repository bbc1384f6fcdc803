#include "particles/crowds.hpp"

namespace treadle::test {
namespace {

using particles::Cell;
using particles::Ghosts;
using particles::update_ghosts;
using testing::FloatNear;
using testing::Pointwise;
using Masks = std::vector<uint8_t>;
constexpr auto open = particles::Boundary::open, periodic = particles::Boundary::periodic,
               mirror = particles::Boundary::mirror;

void expect_near(const Array& actual, const std::vector<float>& expected, float tolerance = 1e-6F) {
  EXPECT_THAT(actual.to_vector<float>(), Pointwise(FloatNear(tolerance), expected));
}

/// What an update should give, worked out in fractions of the cell.
struct ExpectedGhosts {
  ExpectedGhosts(const Crowd& old, const Cell& cell, double width) {
    Indices kept = in_order(old.size());
    std::erase_if(kept, [&](int64_t i) { return old.tag[i] == Tag::ghost; });
    crowd = old.taken(kept);
    for (int64_t i = 0; i < std::ssize(kept); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        if (cell.boundary(axis) == periodic)
          advance(crowd.position, i, cell, axis, -std::floor(fraction(i, cell, axis)));
      }
      for (int mask = 0; mask < 27; ++mask) {
        if (mask != 13) add_if_near(i, mask, cell, width);
      }
    }
  }

  static double along(const std::vector<float>& rows, int64_t i, const Cell& cell, int axis, const Cell::Vector& from) {
    double sum = 0;
    for (int k = 0; k < 3; ++k) sum += (rows[3 * i + k] - from[k]) * cell.reciprocal(axis)[k];
    return sum;
  }
  double fraction(int64_t i, const Cell& cell, int axis) const {
    return along(crowd.position, i, cell, axis, cell.origin());
  }
  static void advance(std::vector<float>& rows, int64_t i, const Cell& cell, int axis, double by) {
    for (int k = 0; k < 3; ++k) rows[3 * i + k] += static_cast<float>(by * cell.vector(axis)[k]);
  }

  void add_if_near(int64_t i, int mask, const Cell& cell, double width) {
    const std::array shifts = {mask / 9 - 1, mask / 3 % 3 - 1, mask % 3 - 1};
    Crowd ghost = crowd.taken({i});
    for (int axis = 0; axis < 3; ++axis) {
      if (shifts[axis] == 0) continue;
      const double to_face = (shifts[axis] > 0 ? 0 : 1) - fraction(i, cell, axis);
      if (cell.boundary(axis) == open || -shifts[axis] * to_face * cell.height(axis) > width) return;
      advance(ghost.position, 0, cell, axis, cell.boundary(axis) == mirror ? 2 * to_face : shifts[axis]);
      if (cell.boundary(axis) == mirror)
        advance(ghost.velocity, 0, cell, axis, -2 * along(ghost.velocity, 0, cell, axis, {}));
    }
    ghost.tag = {Tag::ghost};
    crowd.append(ghost);
    parents.push_back(i), masks.push_back(mask);
  }

  Crowd crowd;
  Indices parents;
  Masks masks;
};

TEST(Ghosts, FollowTheWorkedCases) {
  const Cell cube({1, 1, 1});
  ParticleSet set = Crowd::at({{0.05, 0.5, 0.95}}).set();
  const Ghosts ghosts = update_ghosts(set, cube, {.width = 0.1});
  EXPECT_TRUE(holds(ghosts.masks(), Masks{12, 21, 22}));
  EXPECT_TRUE(holds(ghosts.parents(), Indices{0, 0, 0}));
  EXPECT_TRUE(holds(set["tag"], std::vector{0, 2, 2, 2}));
  expect_near(set["position"], {0.05, 0.5, 0.95, 0.05, 0.5, -0.05, 1.05, 0.5, -0.05, 1.05, 0.5, 0.95});
  EXPECT_EQ(ghosts.start(), 1);
  EXPECT_FALSE(ghosts.parents().is_writeable());

  set = Crowd::at({{0.5, 0.5, 0.5}}).set();
  EXPECT_EQ(update_ghosts(set, cube, {.width = 0.5}).size(), 26);
  EXPECT_EQ(update_ghosts(set, cube, {.width = std::nextafter(0.5F, 0.0F)}).size(), 0);

  set = Crowd::at({{0.05, 0.5, 0.5}}).set();
  update_ghosts(set, Cell({1, 1, 1}, {mirror, open, open}), {.width = 0.1});
  expect_crowd(set, {{0.05, 0.5, 0.5, -0.05, 0.5, 0.5}, {3, 4, 5, -3, 4, 5}, {0, 0}, {0, 2}});
}

TEST(Ghosts, MatchTheReferenceInAnyCell) {
  const std::vector<Cell> cells = {
      Cell({1, 0.75, 0.5}, {periodic}, {0.25, -3, 0}), Cell({1, 1, 1}, {mirror}),
      Cell({0.5, 1, 0}, {periodic, mirror, open}),
      Cell({{1, 0, 0}, {0.7, 0.8, 0}, {-0.4, 0.3, -0.9}}, {periodic}, {0.1, 0.2, 0.3}),
      Cell({{0.6, 0.8, 0}, {-0.8, 0.6, 0.2}, {0.4, -0.3, 1}}, {mirror, periodic, periodic}, {0.2, -0.2, 0})};
  for (const Cell& cell : cells) {
    for (const int64_t size : {0, 1, 257}) {
      for (const double width : {0.1, 0.5}) {
        SCOPED_TRACE(testing::Message() << "cell " << &cell - cells.data() << ", " << size << " in " << width);
        const Crowd crowd = Crowd::random(size, 3);
        const ExpectedGhosts expected(crowd, cell, width);
        ParticleSet set = crowd.set();
        const Ghosts ghosts = update_ghosts(set, cell, {.width = width});
        ASSERT_TRUE(holds(ghosts.parents(), expected.parents));
        ASSERT_TRUE(holds(ghosts.masks(), expected.masks));
        expect_near(set["position"], expected.crowd.position, 2e-6);
        expect_near(set["velocity"], expected.crowd.velocity, 2e-6);
        EXPECT_TRUE(holds(set["h"], expected.crowd.h));
        EXPECT_TRUE(holds(set["tag"], expected.crowd.tag));
      }
    }
  }
}

TEST(Ghosts, WrapFromAnyDistance) {
  const auto wrapped = [](const std::vector<float>& points, const Cell& cell) {
    return particles::wrap(asarray(points).reshape({-1, 3}), cell);
  };
  const Cell box({1, 3, 1}, {periodic, periodic, mirror}, {0, -1, 0});
  EXPECT_TRUE(holds(wrapped({-1e-20, 2, 5, 1000.25, -3000.5, -5, 1e-30, 0.1, 0}, box),
                    std::vector<float>{0, -1, 5, 0.25, -0.5, -5, 1e-30, 0.1, 0}));

  const Cell skewed({{1, 0, 0}, {0.7, 0.8, 0}, {-0.4, 0.3, -0.9}});
  for (const Cell& cell : {box, skewed}) {
    const auto far = wrapped({3e30, -1e20, 0.5, -7e9, 1e4, 0.5}, cell).to_vector<float>();
    for (int k = 0; k < 6; ++k) {
      EXPECT_NEAR(ExpectedGhosts::along(far, k / 3, cell, k % 3, cell.origin()), 0.5, 0.5 + 1e-6) << k;
    }
  }
}

TEST(Ghosts, ShareTheWidthOfSeveralSets) {
  ParticleSet fluid = Crowd::at({{0.5, 0.5, 0.5}, {0.5, 0.5, 0.05}, {0, 0, 0.7}}, 0.01).set();
  ParticleSet wall = Crowd::at({{0.5, 0.5, 0.05}}, 0.025).set(), nobody = Crowd().set();
  for (int update = 0; update < 3; ++update) {
    // The fill value of "h" is far larger, but that of ghosts does not count.
    const auto ghosts =
        update_ghosts({fluid, nobody, wall}, Cell({1, 1, 1}, {open, open, periodic}), {.properties = {"velocity"}});
    EXPECT_NEAR(ghosts[0].width(), 0.1, 1e-8);
    EXPECT_EQ(ghosts[1].size(), 0);
    EXPECT_TRUE(holds(ghosts[0].parents(), Indices{1}));
    expect_near(fluid["position"].slice({3}), {0.5, 0.5, 1.05});
    expect_crowd(wall, {{0.5, 0.5, 0.05, 0.5, 0.5, 1.05}, {3, 4, 5, 3, 4, 5}, {0.025, 7}, {0, 2}});
  }
}

TEST(Ghosts, RefreshWithoutASearch) {
  const Cell cell({1, 1, 1}, {periodic, mirror, open});
  ParticleSet set = Crowd::at({{0.125, 0.875, 0}}).set();
  const Ghosts ghosts = update_ghosts(set, cell, {.width = 0.25});
  EXPECT_TRUE(holds(ghosts.masks(), Masks{10, 19, 22}));
  set["position"].select(0).assign(asarray({-0.25F, 0.5F, 9.0F}));
  set["velocity"].select(0).assign(asarray({1.0F, 2.0F, 3.0F}));
  set["h"].slice({0, 1}).assign(asarray({6.0F}));
  ghosts.refresh(set, {"velocity"});
  EXPECT_TRUE(holds(set["h"], std::vector<float>{6, 0, 0, 0}));
  EXPECT_TRUE(holds(set["velocity"], std::vector<float>{1, 2, 3, 1, -2, 3, 1, -2, 3, 1, 2, 3}));
  EXPECT_EQ(launches_of([&] { ghosts.refresh(set); }), 3);
  expect_crowd(set, {{-0.25, 0.5, 9, -0.25, 1.5, 9, 0.75, 1.5, 9, 0.75, 0.5, 9},
                     {1, 2, 3, 1, -2, 3, 1, -2, 3, 1, 2, 3},
                     {6, 6, 6, 6},
                     {0, 2, 2, 2}});

  EXPECT_ERROR(ValueError, ghosts.refresh(set, {"mass"}), "refresh", "\"mass\"");
  set.permute(asarray(Indices{1, 0, 2, 3}));
  EXPECT_ERROR(ValueError, ghosts.refresh(set), "update_ghosts");
}

TEST(Ghosts, RefuseBadInputAndLoseNothing) {
  const Cell cell({1, 1, 0.5}, {open, mirror, periodic});
  const Crowd crowd = Crowd::random(9);
  ParticleSet set = crowd.set(), broken = Crowd::at({{0, 0, 0}, {not_a_number, 0, 0}}).set();
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.width = 0.6}), "0.6", "0.5 on axis 2");
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.width = -1}), "width is -1");
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.width = not_a_number}), "width is nan");
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.smoothing_length = "r"}), "\"r\"", "give a width");
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.radius_scale = 0}), "radius_scale is 0");
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.width = 0.1, .properties = {"mass"}}), "\"mass\"");
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.width = 0.1, .vectors = {"force"}}), "\"force\"");
  EXPECT_ERROR(ValueError, update_ghosts(set, cell, {.width = 0.1, .vectors = {"h"}}), "the vector \"h\"");
  EXPECT_ERROR(ValueError, update_ghosts(set, Cell({1, 1}), {.width = 0.1}), "(n, 2)", "(9, 3)");
  EXPECT_ERROR(TypeError, update_ghosts(set, cell, {.width = 0.1, .position = "tag"}), "int32");
  EXPECT_ERROR(ValueError, update_ghosts({set, broken}, cell, {.width = 0.1}), "particle 1 is not finite");
  expect_crowd(set, crowd);

  broken["tag"].assign(asarray({Tag::real, Tag::ghost}));
  EXPECT_EQ(update_ghosts(broken, cell, {.width = 0.1}).size(), 3);
}

TEST(Ghosts, OfTheNistConfiguration) {
  const char* data = std::getenv("TREADLE_TEST_DATA");
  if (!data || !*data) GTEST_SKIP() << "TREADLE_TEST_DATA does not name the folder of the particle files";
  const io::XyzFrame frame = io::read_xyz(std::filesystem::path(data) / "nist-lj-1.xyz", {.dtype = float32});
  Crowd crowd = Crowd::random(800);
  crowd.position = frame.positions.to_vector<float>(), crowd.tag.assign(800, Tag::real);
  ParticleSet set = crowd.set();
  const Cell cube({10, 10, 10}, {periodic}, {-5, -5, -5});
  EXPECT_EQ(update_ghosts(set, cube, {.width = 3}).size(), 2455);
  EXPECT_EQ(update_ghosts(set, cube, {.width = 4}).size(), 3835);
}

}  // namespace
}  // namespace treadle::test
