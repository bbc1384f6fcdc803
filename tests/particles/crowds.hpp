#pragma once

#include <numeric>

#include "support/data.hpp"
#include "treadle/particles.hpp"

// Sets for tests. Kernels depend on the sizes of the properties, so most tests share one kind of set.
namespace treadle::test {

using particles::ParticleSet;
using particles::Tag;

/// The host's copy of a set of that kind, and the reference for what is done to it.
struct Crowd {
  /// Positions in [0, 1), and tags of all three kinds.
  static Crowd random(int64_t size, unsigned seed = 1) {
    return {random_numbers<float>(3 * size, 0, 1, seed), random_numbers<float>(3 * size, -1, 1, seed + 1),
            random_numbers<float>(size, 0, 1, seed + 2), random_numbers<int32_t>(size, 0, 3, seed + 3)};
  }
  /// Real particles at these points, with a velocity of (3, 4, 5).
  static Crowd at(const std::vector<std::array<float, 3>>& points, float h = 0) {
    Crowd crowd;
    for (const auto& point : points) crowd.append({{point.begin(), point.end()}, {3, 4, 5}, {h}, {Tag::real}});
    return crowd;
  }

  int64_t size() const { return std::ssize(tag); }

  /// The fill value of "h" is 7.
  ParticleSet set() const {
    ParticleSet made({{"position", asarray(position).reshape({size(), 3})}, {"tag", asarray(tag)}});
    made.add("velocity", asarray(velocity), {.stride = 3});
    made.add("h", asarray(h), {.fill_value = 7});
    return made;
  }

  void append(const Crowd& other) {
    position.insert(position.end(), other.position.begin(), other.position.end());
    velocity.insert(velocity.end(), other.velocity.begin(), other.velocity.end());
    h.insert(h.end(), other.h.begin(), other.h.end());
    tag.insert(tag.end(), other.tag.begin(), other.tag.end());
  }

  Crowd taken(const std::vector<int64_t>& map) const {
    return {rows_of(position, 3, map), rows_of(velocity, 3, map), rows_of(h, 1, map), rows_of(tag, 1, map)};
  }

  template <class T>
  static std::vector<T> rows_of(const std::vector<T>& values, int64_t stride, const std::vector<int64_t>& map) {
    std::vector<T> rows;
    for (const int64_t i : map) rows.insert(rows.end(), values.begin() + i * stride, values.begin() + (i + 1) * stride);
    return rows;
  }

  std::vector<float> position, velocity, h;
  std::vector<int32_t> tag;
};

inline void expect_crowd(const ParticleSet& set, const Crowd& expected) {
  ASSERT_EQ(set.size(), expected.size());
  EXPECT_EQ(set["velocity"].shape(), Shape({set.size(), 3}));
  EXPECT_TRUE(holds(set["position"], expected.position));
  EXPECT_TRUE(holds(set["velocity"], expected.velocity));
  EXPECT_TRUE(holds(set["h"], expected.h));
  EXPECT_TRUE(holds(set["tag"], expected.tag));
}

using Indices = std::vector<int64_t>;

inline Indices in_order(int64_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace treadle::test
