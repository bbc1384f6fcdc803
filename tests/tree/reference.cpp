#include "reference.hpp"

#include <numeric>

namespace treadle::test {
namespace {

/// A particle, in the tree's precision.
struct Body {
  std::array<double, 3> x{};
  double radius = 0;
  int64_t weight = 1;
  bool is_source = true;
  int id = 0;
};

void add_bodies(const Scene& scene, const Cloud& cloud, bool is_source, std::vector<Body>& bodies) {
  for (int id = 0; id < cloud.points.size() / scene.d; ++id) {
    Body& body = bodies.emplace_back(Body{.is_source = is_source, .id = id});
    for (int axis = 0; axis < scene.d; ++axis) body.x[axis] = scene.rounded(cloud.points[id * scene.d + axis]);
    if (!cloud.radii.empty()) body.radius = scene.rounded(cloud.radii[id]);
    if (!cloud.weights.empty()) body.weight = cloud.weights[id];
  }
}

Place child_place(const Place& parent, int child, int d) {
  Place place{parent.level + 1};
  for (int axis = 0; axis < d; ++axis) place.cell[axis] = 2 * parent.cell[axis] + (child >> (d - 1 - axis) & 1);
  return place;
}

class Definition {
 public:
  struct Box {
    Place place;
    int parent;
    std::vector<Body> own;
  };

  explicit Definition(const Scene& scene) : scene_(scene), d_(scene.d), options_(scene.options) {
    add_bodies(scene, scene.sources, true, bodies_);
    if (scene.targets) add_bodies(scene, *scene.targets, false, bodies_);
    double span = 0;
    for (int axis = 0; axis < d_ && !bodies_.empty(); ++axis) {
      low[axis] = INFINITY;
      for (const Body& body : bodies_) low[axis] = std::min(low[axis], scene.rounded(body.x[axis] - body.radius));
      for (const Body& body : bodies_) span = std::max(span, scene.rounded(body.x[axis] + body.radius) - low[axis]);
    }
    extent = scene.rounded(std::max(span * 1.0001, options_.min_root_extent));
    if (extent == 0) extent = 1;
    grow();
    if (options_.mode != tree::Mode::level_restricted) return;
    restrict_levels();
    grow();
  }

  double center(const Place& place, int axis) const {
    const double odd = 2.0 * place.cell[axis] + 1, half_width = std::ldexp(extent, -place.level - 1);
    // A double that is rounded again may miss the nearest float.
    return scene_.dtype == float32 ? std::fmaf(odd, half_width, low[axis]) : std::fma(odd, half_width, low[axis]);
  }

  std::array<double, 3> low{};
  double extent;
  std::vector<Box> boxes;

 private:
  /// The child that takes a particle, or -1.
  int child_for(const Body& body, const Place& place) const {
    int child = 0;
    for (int axis = 0; axis < d_; ++axis) child = 2 * child + (body.x[axis] >= center(place, axis));
    if (body.radius == 0) return child;
    const Place below = child_place(place, child, d_);
    const double reach = (1 + options_.stick_out_factor) * std::ldexp(extent, -below.level - 1);
    bool fits_cube = true;
    double squares = 0;
    for (int axis = 0; axis < d_; ++axis) {
      const double x = body.x[axis], c = center(below, axis);
      // The outermost particle lies on the root's face, where the precision decides.
      fits_cube &= scene_.rounded(x + body.radius) < scene_.rounded(c + reach) &&
                   scene_.rounded(x - body.radius) >= scene_.rounded(c - reach);
      squares += (x - c) * (x - c);
    }
    const bool fits_ball = std::sqrt(squares) + body.radius < std::sqrt(d_) * reach;
    return (options_.stick_out == tree::StickOut::ball ? fits_ball : fits_cube) ? child : -1;
  }

  bool is_too_full(const Box& box) const {
    int64_t weight = 0;
    std::set<std::pair<std::array<double, 3>, double>> distinct;
    for (const Body& body : box.own) {
      if (child_for(body, box.place) < 0) continue;
      weight += body.weight;
      if (distinct.size() < 2) distinct.emplace(body.x, body.radius);
    }
    return weight > options_.leaf_limit && distinct.size() > 1;
  }

  void split(int box) {
    const Place place = boxes[box].place;
    std::map<int, std::vector<Body>> shares;
    for (const Body& body : boxes[box].own) shares[child_for(body, place)].push_back(body);
    boxes[box].own = shares[-1];
    for (const auto& [child, share] : shares) {
      if (child >= 0) boxes.push_back({child_place(place, child, d_), box, share});
    }
    split_.insert(place);
  }

  void grow() {
    boxes = {{{}, 0, bodies_}};
    const int max_level = std::min(options_.max_level, scene_.dtype == float32 ? 23 : 52);
    for (int first = 0, level = 0; first < boxes.size() && level < max_level; ++level) {
      if (std::ldexp(extent, -level - 1) < options_.min_box_extent) break;
      const int last = static_cast<int>(boxes.size());
      const bool splits_all = options_.mode == tree::Mode::uniform &&
                              std::any_of(&boxes[first], &boxes[last - 1] + 1, [&](auto& b) { return is_too_full(b); });
      for (; first < last; ++first) {
        if (splits_all || split_.contains(boxes[first].place) || is_too_full(boxes[first])) split(first);
      }
    }
  }

  /// Splits leaves of the full tree, empty ones included, for as long as one touches a leaf that is two levels deeper.
  void restrict_levels() {
    for (size_t before = 0; std::exchange(before, split_.size()) != split_.size();) {
      std::vector<Place> leaves;
      for (const Place& place : split_) {
        for (int child = 0; child < 1 << d_; ++child) {
          if (const Place below = child_place(place, child, d_); !split_.contains(below)) leaves.push_back(below);
        }
      }
      for (const Place& a : leaves) {
        const auto is_much_finer = [&](const Place& b) { return b.level > a.level + 1 && a.touches(b); };
        if (std::ranges::any_of(leaves, is_much_finer)) split_.insert(a);
      }
    }
  }

  const Scene& scene_;
  int d_;
  const tree::Options& options_;
  std::vector<Body> bodies_;
  std::set<Place> split_;
};

void expect_set_in_place(const Scene& scene, const Cloud& cloud, const tree::Tree& tree, const HostTree& host,
                         const HostTree::Set& set) {
  const int d = scene.d, count = static_cast<int>(cloud.points.size()) / d;
  ASSERT_EQ(set.user_ids.size(), count);
  ASSERT_EQ(set.radii.size(), cloud.radii.size());
  ASSERT_EQ(set.cumulative_counts[0], count);
  for (int j = 0; j < count; ++j) {
    const int i = set.sorted_ids[j];
    bool is_same = set.user_ids.at(i) == j && (set.radii.empty() || set.radii[i] == scene.rounded(cloud.radii[j]));
    for (int axis = 0; axis < d; ++axis)
      is_same &= set.points[axis * count + i] == scene.rounded(cloud.points[j * d + axis]);
    ASSERT_TRUE(is_same) << "particle " << j;
  }

  const double slack = (scene.dtype == float32 ? 1e-6 : 1e-12) * tree.root_extent;
  for (int box = 0; box < host.size(); ++box) {
    int next = set.starts[box] + set.own_counts[box];
    for (int number = 0; number < 1 << d; ++number) {
      const int child = host.children[(box << d) + number];
      if (child == 0) continue;
      ASSERT_EQ(set.starts[child], next) << "box " << child;
      next += set.cumulative_counts[child];
    }
    ASSERT_EQ(next, set.starts[box] + set.cumulative_counts[box]) << "box " << box;

    const double h = tree.half_width(host.places[box].level);
    for (int axis = 0; axis < d; ++axis) {
      const double c = host.centers[box * d + axis], *x = set.points.data() + axis * count, *r = set.radii.data();
      bool fits = c - h >= tree.bounding_box.low[axis] - slack && c + h <= tree.bounding_box.high[axis] + slack;
      const bool checks_radii = !set.radii.empty() && scene.options.stick_out == tree::StickOut::cube;
      const double reach = (1 + tree.stick_out_factor) * h + slack;
      for (int i = set.starts[box]; i < next; ++i) {
        const double distance = x[i] < c ? c - x[i] : x[i] - c;
        fits &= distance <= h + slack && (!checks_radii || distance + r[i] <= reach);
      }
      ASSERT_TRUE(fits) << "box " << box;
    }
  }
}

}  // namespace

std::vector<int> tested_dimensions() {
  const bool is_quick = !emulates_gpu() && !compiles_slowly();
  return is_quick || is_thorough() ? std::vector{2, 3} : std::vector{3};
}

Array upload(const Reals& values, DType dtype, const Shape& shape) {
  if (dtype == float64) return asarray(values.data(), shape, dtype);
  return asarray(std::vector<float>(values.begin(), values.end()).data(), shape, dtype);
}

Reals download(const Array& array) {
  if (array.dtype() == float64) return array.to_vector<double>();
  const std::vector<float> values = array.to_vector<float>();
  return {values.begin(), values.end()};
}

std::vector<Numbers> rows_of(const tree::Rows& rows) {
  const auto starts = rows.starts.to_vector<int64_t>();
  const Numbers items = rows.lists.to_vector<int>();
  std::vector<Numbers> lists;
  for (size_t row = 0; row + 1 < starts.size(); ++row)
    std::ranges::sort(lists.emplace_back(items.begin() + starts[row], items.begin() + starts[row + 1]));
  return lists;
}

Cloud normal_cloud(int count, int dimensions, bool has_radii, unsigned seed) {
  Cloud cloud{random_numbers<double>(count * dimensions, 0, 2 * M_PI, seed)};
  const Reals tails = random_numbers<double>(count * dimensions, 0, 1, seed + 100);
  for (size_t k = 0; k < tails.size(); ++k)
    cloud.points[k] = std::sqrt(-2 * std::log1p(-tails[k])) * std::cos(cloud.points[k]);
  if (has_radii) cloud.radii = random_numbers<double>(count, -10, 0, seed + 200);
  for (double& radius : cloud.radii) radius = std::exp2(radius);
  return cloud;
}

tree::Tree Scene::build() const {
  tree::Options all = options;
  const auto give = [&](const Cloud& cloud, std::optional<Array>& radii, std::optional<Array>& weights) {
    const int64_t count = std::ssize(cloud.points) / d;
    if (!cloud.radii.empty()) radii = upload(cloud.radii, dtype, count);
    if (!cloud.weights.empty()) weights = asarray(cloud.weights);
    return upload(cloud.points, dtype, {count, d});
  };
  if (targets) all.targets = give(*targets, all.target_radii, all.target_weights);
  const Array points = give(sources, all.source_radii, all.source_weights);
  return tree::build(points, all);
}

bool Place::touches(const Place& other) const {
  if (level > other.level) return other.touches(*this);
  const int shift = other.level - level;
  const int64_t *large = cell.data(), *small = other.cell.data();
  for (int axis = 0; axis < 3; ++axis) {
    if (small[axis] + 1 < large[axis] << shift || small[axis] > (large[axis] + 1) << shift) return false;
  }
  return true;
}

HostTree::Set::Set(const tree::Particles& particles)
    : user_ids(particles.user_ids.to_vector<int>()),
      sorted_ids(particles.sorted_ids.to_vector<int>()),
      starts(particles.box_starts.to_vector<int>()),
      own_counts(particles.own_counts.to_vector<int>()),
      cumulative_counts(particles.cumulative_counts.to_vector<int>()),
      points(download(particles.points.transpose())),
      radii(particles.radii ? download(*particles.radii) : Reals()) {}

Numbers HostTree::Set::own(int box) const {
  return {user_ids.begin() + starts[box], user_ids.begin() + starts[box] + own_counts[box]};
}

HostTree::HostTree(const tree::Tree& tree)
    : d(tree.ndim()),
      parents(tree.parents.to_vector<int>()),
      children(tree.children.to_vector<int>()),
      flags(tree.flags.to_vector<int>()),
      centers(download(tree.centers)),
      sources(tree.sources),
      targets(tree.targets) {
  const auto cells = tree.cells.to_vector<int64_t>();
  for (const int level : tree.levels.to_vector<int>()) {
    places.push_back({level});
    std::copy_n(&cells[(places.size() - 1) * d], d, places.back().cell.begin());
  }
}

bool HostTree::is_leaf(int box) const {
  return std::all_of(&children[box << d], &children[box << d] + (1 << d), [](int child) { return child == 0; });
}

void expect_particles_in_place(const Scene& scene, const tree::Tree& tree) {
  const HostTree host(tree);
  expect_set_in_place(scene, scene.sources, tree, host, host.sources);
  expect_set_in_place(scene, scene.targets ? *scene.targets : scene.sources, tree, host, host.targets);
}

void expect_tree_by_definition(const Scene& scene, const tree::Tree& tree) {
  const Definition defined(scene);
  const HostTree host(tree);
  const int d = scene.d;
  EXPECT_EQ(tree.root_extent, defined.extent);
  EXPECT_EQ(tree.bounding_box.low, defined.low);
  ASSERT_EQ(host.size(), defined.boxes.size());
  ASSERT_EQ(tree.level_count(), defined.boxes.back().place.level + 1);

  Numbers children(host.size() << d), flags(host.size());
  for (int box = host.size() - 1; box >= 0; --box) {
    const auto& [place, parent, own] = defined.boxes[box];
    ASSERT_TRUE(host.places[box] == place && host.parents[box] == parent) << "box " << box;
    ASSERT_TRUE(tree.level_starts[place.level] <= box && box < tree.level_starts[place.level + 1]) << "box " << box;
    int number = 0;
    for (int axis = 0; axis < d; ++axis) {
      ASSERT_EQ(host.centers[box * d + axis], defined.center(place, axis)) << "box " << box;
      number = 2 * number + static_cast<int>(place.cell[axis] & 1);
    }
    Numbers sources, targets;
    for (const Body& body : own) (body.is_source ? sources : targets).push_back(body.id);
    if (!scene.targets) targets = sources;
    ASSERT_TRUE(std::ranges::is_permutation(host.sources.own(box), sources)) << "box " << box;
    ASSERT_TRUE(std::ranges::is_permutation(host.targets.own(box), targets)) << "box " << box;
    flags[box] |= (sources.empty() ? 0 : tree::owns_sources) | (targets.empty() ? 0 : tree::owns_targets);
    if (box == 0) break;
    children[(parent << d) + number] = box;
    if ((flags[box] & (tree::owns_sources | tree::sources_below)) != 0) flags[parent] |= tree::sources_below;
    if ((flags[box] & (tree::owns_targets | tree::targets_below)) != 0) flags[parent] |= tree::targets_below;
  }
  EXPECT_TRUE(holds(tree.children, children));
  EXPECT_TRUE(holds(tree.flags, flags));
  expect_particles_in_place(scene, tree);
}

}  // namespace treadle::test
