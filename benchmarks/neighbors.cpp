// The neighbour search, from float32 points in random order to its result, with about 41 neighbours for each point.

#include "treadle/particles/neighbors.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "work.hpp"

namespace bench {
namespace {

using tr::particles::NeighborSearch;

constexpr double mean_neighbors = 41;

/// Points, with what is needed to check a search of them.
struct Scene {
  /// The neighbours of one point, by brute force and with the library's rounding.
  std::vector<int32_t> row(const std::vector<float>& x, const std::vector<float>& radii, int64_t i) const {
    std::vector<int32_t> found;
    for (size_t j = 0; j < radii.size(); ++j) {
      float square = 0;
      for (int k = 0; k < 3; ++k) {
        const float gap = x[3 * j + k] - x[3 * i + k],
                    nearest = period > 0 ? gap - period * std::rint(gap / period) : gap;
        square += nearest * nearest;
      }
      const float reach = std::max(radii[i], radii[j]);
      if (square < reach * reach) found.push_back(static_cast<int32_t>(j));
    }
    return found;
  }

  /// Whether `holds(i, row)` for a sample of the points.
  bool agrees(const std::function<bool(int64_t, const std::vector<int32_t>&)>& holds) const {
    const int64_t size = points.shape(0);
    const auto x = points.to_vector<float>();
    const auto each = radii ? radii->to_vector<float>() : std::vector<float>(size, 1);
    return std::ranges::all_of(std::array{int64_t{0}, size / 3, size / 2, size - 1},
                               [&](int64_t i) { return holds(i, row(x, each, i)); });
  }

  Arrays inputs() const {
    return {points, radii.value_or(tr::ones({}, tr::float32)), tr::full({}, period, tr::float32)};
  }

  NeighborSearch search(const Arrays& in) const {
    tr::particles::SearchOptions options;
    if (period > 0) options.cell.emplace(std::vector<double>(3, period));
    return {in[0], radii ? tr::particles::Radius(in[1]) : 1.0, options};
  }

  tr::Array points;
  /// Without them, the radius is 1.
  std::optional<tr::Array> radii;
  /// The side of the periodic cube, or 0 in open space.
  float period = 0;
};

float cube_side(int64_t size) {
  return static_cast<float>(std::cbrt(static_cast<double>(size) * 4 / 3 * std::numbers::pi / mean_neighbors));
}

Scene uniform_scene(int64_t size) { return {(random_array({size, 3}, tr::float32, 1) * cube_side(size)).copy()}; }

Scene periodic_scene(int64_t size) { return {.points = uniform_scene(size).points, .period = cube_side(size)}; }

Scene scene_with_outlier(int64_t size) {
  const Scene scene = uniform_scene(size);
  scene.points.select(0).assign(-1e6);
  return scene;
}

/// Plummer's sphere. Its scale gives the same mean number of neighbours, and about 220 at the centre.
Scene clustered_scene(int64_t size) {
  const auto draw = [&](uint64_t seed) { return random_array(size, tr::float32, seed); };
  const double scale = std::cbrt(static_cast<double>(size) * 15 * std::numbers::pi / 256 / mean_neighbors);
  const tr::Array distance = scale / tr::sqrt(tr::pow(0.999 * draw(1), -2.0 / 3) - 1);
  const tr::Array height = 2 * draw(2) - 1, angle = 2 * std::numbers::pi * draw(3);
  const tr::Array across = distance * tr::sqrt(1 - height * height);
  return {tr::stack({across * tr::cos(angle), across * tr::sin(angle), distance * height}, 1)};
}

/// Radii from 0.5 to 1.2.
Scene scene_with_radii(int64_t size) {
  return {uniform_scene(size).points, (0.5 + 0.7 * random_array(size, tr::float32, 2)).copy()};
}

Work list_neighbors(const Scene& scene, std::vector<Peer> peers) {
  Work work{.inputs = scene.inputs(), .outputs = Arrays(2, tr::zeros(0, tr::int32)), .peers = std::move(peers)};
  work.ours = [scene](const Arrays& in, Arrays& out) {
    out.clear();
    const tr::particles::NeighborList list = scene.search(in).list();
    out = {list.starts, list.indices};
  };
  work.is_right = [scene](const Arrays& out) {
    const auto starts = out[0].to_vector<int64_t>();
    return scene.agrees([&](int64_t i, const std::vector<int32_t>& expected) {
      auto row = out[1].slice({starts[i], starts[i + 1]}).to_vector<int32_t>();
      std::ranges::sort(row);
      return row == expected;
    });
  };
  return work;
}

/// The density of SPH with the poly6 kernel, and the number of neighbours to check it by.
Work visit_neighbors(int64_t size) {
  const Scene scene = uniform_scene(size);
  Work work{.inputs = scene.inputs(), .outputs = {tr::zeros(size, tr::float32), tr::zeros(size, tr::float32)}};
  work.ours = [scene](const Arrays& in, Arrays& out) {
    const auto add = [](tr::Value sums, tr::Value /*i*/, tr::Value /*j*/, tr::Value /*separation*/, tr::Value square) {
      return sums + tr::make(sums.dtype(), {(1 - square) * (1 - square) * (1 - square), 1});
    };
    scene.search(in).visit(tr::Scalar::of(tr::Vector<float, 2>{}), add, [&](tr::Value i, tr::Value sums) {
      out[0][i] = sums[0];
      out[1][i] = sums[1];
    });
  };
  work.is_right = [scene](const Arrays& out) {
    const auto counts = out[1].to_vector<float>();
    return scene.agrees(
        [&](int64_t i, const auto& expected) { return counts[i] == static_cast<float>(expected.size()); });
  };
  return work;
}

void measure_neighbors(Run& run) {
  constexpr int64_t million = 1'000'000;
  const auto lists = [&](const char* name, const std::vector<int64_t>& sizes, Scene (*scene)(int64_t),
                         const std::vector<Peer>& peers = {}) {
    run.measure(name, sizes, [&](int64_t size) { return list_neighbors(scene(size), peers); });
  };
  const std::vector<Peer> peers = {{"SciPy cKDTree", Field::cpu, "neighbors.scipy"},
                                   {"vesin", Field::cpu, "neighbors.vesin"}};
  lists("neighbor list, uniform", {million, 1 << 16}, uniform_scene, peers);
  // vesin is too slow on these points to be timed.
  lists("neighbor list, clustered", {million}, clustered_scene, {peers[0]});
  lists("neighbor list, periodic", {million}, periodic_scene, peers);
  lists("neighbor list, a radius each", {million}, scene_with_radii);
  lists("neighbor list, far outlier", {million}, scene_with_outlier);
  lists("neighbor list, 10M", {10 * million}, uniform_scene);
  lists("neighbor list, 10M and far outlier", {10 * million}, scene_with_outlier);
  run.measure("neighbor visit, density", {million}, visit_neighbors);
}

const Suite neighbors_suite("neighbors", measure_neighbors);

}  // namespace
}  // namespace bench
