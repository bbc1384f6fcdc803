// For a radius per point: a complete tree of boxes over the points in Morton order. Each box knows the largest radius
// in it, so a few large points do not slow the search among small ones. The shape of the tree depends on the number of
// points alone: node k has the children 4k + 1 to 4k + 4, and each leaf has the same number of slots.

#include <cmath>

#include "array/each.hpp"
#include "particles/search/structure.hpp"
#include "particles/sets/morton.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/sort.hpp"
#include "treadle/array.hpp"

namespace treadle::detail::search {
namespace {

constexpr int fan_out = 4;

/// A node is two vectors: its low corner with its least radius, and its high corner with its largest.
constexpr int node_lanes = 8, high_lane = 4, radius_lane = 3;

/// Each word of a Morton key has this many bits of each axis. Two words resolve 10^-12 of the largest coordinate, so
/// that outliers do not blur the order of the rest.
constexpr int word_bits = 21, key_words = 2;

/// A block of queries may be this many of their radii wide, and their radii may differ by this factor.
constexpr double block_spread = 4;

struct Node {
  Box box;
  Value least_radius, largest_radius, first_system, last_system;
};

/// The nodes of a tree as the kernels of one call see them.
class BoundNodes {
 public:
  BoundNodes(Call& call, const Lattice& lattice, const Array& bounds, const std::optional<Array>& systems)
      : ndim_(lattice.ndim),
        is_wide_(lattice.device.capabilities().prefers_tiles),
        bounds_(pass_private(call, bounds, "node_bounds")) {
    if (systems) systems_ = pass_private(call, *systems, "node_systems");
  }

  Node operator[](const Value& number) const {
    const Value at = cast(number, int64);
    const View bounds = is_wide_ ? bounds_().reinterpret(DType::vector(bounds_().dtype(), high_lane)) : bounds_();
    const Components halves = is_wide_ ? Components{bounds[2 * at], bounds[2 * at + 1]} : Components();
    const auto lane = [&](int k) {
      return is_wide_ ? halves[k / high_lane][k % high_lane] : Value(bounds[at * node_lanes + k]);
    };
    const auto system = [&](int k) { return systems_ ? Value((*systems_)()[2 * at + k]) : cast(0, int32); };
    Node node{{}, lane(radius_lane), lane(high_lane + radius_lane), system(0), system(1)};
    for (int k = 0; k < ndim_; ++k) node.box.low.push_back(lane(k)), node.box.high.push_back(lane(high_lane + k));
    return node;
  }

  /// Makes a node the union of `part(k)` for each k of a range. Parts with NaN, and empty ones, add nothing.
  void join(const Value& number, const Value& begin, const Value& end,
            const std::function<Node(const Value&)>& part) const {
    const DType real = bounds_().dtype();
    std::vector<Var> lanes;
    for (int k = 0; k < node_lanes; ++k) lanes.emplace_back(cast(k < high_lane ? INFINITY : -INFINITY, real));
    Var first_system = INT32_MAX, last_system = 0;
    for_(Loop::rolled, begin, end, [&](Value position) {
      const Node node = part(position);
      const auto widen = [&](int k, const Value& low, const Value& high) {
        lanes[k] = lesser(low, lanes[k]);
        lanes[high_lane + k] = greater(high, lanes[high_lane + k]);
      };
      for (int k = 0; k < ndim_; ++k) widen(k, node.box.low[k], node.box.high[k]);
      widen(radius_lane, node.least_radius, node.largest_radius);
      first_system = minimum(first_system, node.first_system);
      last_system = maximum(last_system, node.last_system);
    });
    lanes.back() = greater(lanes.back(), cast(0, real));
    for (int k = 0; k < node_lanes; ++k) bounds_()[number * node_lanes + k] = lanes[k];
    if (!systems_) return;
    (*systems_)()[2 * number] = first_system;
    (*systems_)()[2 * number + 1] = last_system;
  }

 private:
  int ndim_;
  bool is_wide_;
  Call::ArrayArgument bounds_;
  std::optional<Call::ArrayArgument> systems_;
};

class TreeWalker final : public Walker {
 public:
  TreeWalker(Call& call, BoundNodes nodes, int64_t first_leaf, int leaf_size, int64_t points)
      : nodes_(nodes),
        is_in_step_(call.device().capabilities().prefers_tiles),
        first_leaf_(call.integer(first_leaf, int32)),
        leaf_size_(call.integer(leaf_size, int32)),
        points_(call.integer(points, int32)) {}

  Value reach(const Block& block, const RadiusWeights& weights) const override {
    return radius_between(block, nodes_[0], weights);
  }

  Value joins(const Point& first, const Point& query, const Box& box) const override {
    const Value least = nodes_[0].least_radius, a = greater(first.radius, least), b = greater(query.radius, least);
    Value is_alike = (a <= b * block_spread) & (b <= a * block_spread);
    for (size_t k = 0; k < box.low.size(); ++k) is_alike = is_alike & (box.high[k] - box.low[k] <= a * block_spread);
    return is_alike;
  }

  /// Lanes that went their own ways would each load other nodes, and wait for each other at every turn.
  bool walks_in_step() const override { return is_in_step_; }

  Walk walk(const Block& block, const RadiusWeights& weights, const Components& translation) const override {
    // The node that is next in depth-first order, or -1.
    const auto at = std::make_shared<Var>(0);
    const auto next = [=, this] {
      Var& number = *at;
      Var begin = 0, end = 0;
      while_([&] { return (number >= 0) & (begin == end); },
             [&] {
               const Value is_near_own = may_pair(block, nodes_[number], weights, translation);
               const Value is_near = is_in_step_ ? subgroup_any(is_near_own) : is_near_own;
               if_(is_near & (number < first_leaf_()), [&] { number = number * fan_out + 1; }).else_([&] {
                 if_(is_near, [&] {
                   begin = (number - first_leaf_()) * leaf_size_();
                   end = minimum(begin + leaf_size_(), points_());
                 });
                 while_([&] { return (number > 0) & (number % fan_out == 0); }, [&] { number = number / fan_out - 1; });
                 number = where(number == 0, -1, number + 1);
               });
             });
      return Run{begin, end};
    };
    return {[at] { return *at >= 0; }, next};
  }

 private:
  static Value radius_between(const Block& block, const Node& node, const RadiusWeights& weights) {
    return greater(block.radius * weights.query, node.largest_radius * weights.source);
  }

  /// Rounding never reverses an order, so the formula for points, applied to corners, needs no margin.
  static Value may_pair(const Block& block, const Node& node, const RadiusWeights& weights,
                        const Components& translation) {
    const Components least = separation(block.box.high, node.box.low, translation);
    const Components most = separation(block.box.low, node.box.high, translation);
    Components gap;
    for (size_t k = 0; k < least.size(); ++k) gap.push_back(greater(greater(least[k], -most[k]), 0));
    const Value radius = radius_between(block, node, weights);
    return (squared_length(gap) < radius * radius) & (node.first_system <= block.system) &
           (block.system <= node.last_system);
  }

  BoundNodes nodes_;
  bool is_in_step_;
  Call::ScalarArgument first_leaf_, leaf_size_, points_;
};

class BoxTree final : public Structure {
 public:
  BoxTree(const Lattice& lattice, const Points& sources)
      : lattice_(lattice), leaf_size_(schedule_for(lattice.device).leaf_size) {
    points = in_morton_order(sources);
    int64_t leaves = 1;
    while (leaves * leaf_size_ < points.size) first_leaf_ += std::exchange(leaves, leaves * fan_out);
    bounds_ = empty((first_leaf_ + leaves) * node_lanes, lattice.real, lattice.device);
    if (points.systems) systems_ = empty((first_leaf_ + leaves) * 2, int32, lattice.device);
    for (int64_t first = first_leaf_; leaves > 0; leaves /= fan_out, first -= leaves) bound_level(first, leaves);
  }

  Points arrange(const Points& queries) const override { return in_morton_order(queries); }

  std::unique_ptr<Walker> bind(Call& call) const override {
    return std::make_unique<TreeWalker>(call, BoundNodes(call, lattice_, bounds_, systems_), first_leaf_, leaf_size_,
                                        points.size);
  }

 private:
  /// A stable sort for each word of the key, from the lowest, and a last one by system.
  Points in_morton_order(const Points& unsorted) const {
    const int64_t size = unsorted.size;
    if (size == 0) return unsorted;
    const Array x =
        unsorted.records.reshape({-1, Points::lanes}).at({Slice{.stop = size}, Slice{.stop = lattice_.ndim}});
    const Array largest = max(fmax(abs(x), 0));
    const Array order = arange(size, int32, lattice_.device), keys = empty(size, uint64, lattice_.device);
    order.evaluate();
    for (int word = 0; word < key_words + unsorted.systems.has_value(); ++word) {
      Call call(label, size);
      const BoundPoints from(call, lattice_, unsorted);
      const auto slots = pass_private(call, order, "order"), to = pass_private(call, keys, "keys");
      const auto scale = pass_private(call, largest, "largest");
      const auto number = call.integer(word, int32);
      launch_each(call, "morton_keys", tuning().group_size, [&](const Value& k) {
        const Point point = from[slots()[k]];
        const Value half_range = cast(1, int64) << (key_words * word_bits - 1);
        Value key = cast(0, uint64);
        for (int axis = 0; axis < lattice_.ndim; ++axis) {
          const Value place = cast(point.x[axis] / scale()[0] * cast(half_range, lattice_.real), int64) + half_range;
          const Value bits = minimum(place, 2 * half_range - 1) >> number() * word_bits & ((1 << word_bits) - 1);
          key = key | spread_bits(cast(bits, uint64), lattice_.ndim) << axis;
        }
        to()[k] = where(number() < key_words, key, cast(point.system, uint64));
      });
      sort_by_key(keys, {order}, {order});
    }
    return unsorted.permuted(lattice_, order);
  }

  void bound_level(int64_t first_node, int64_t count) const {
    Call call(label, count);
    const BoundPoints sorted(call, lattice_, points);
    const BoundNodes nodes(call, lattice_, bounds_, systems_);
    const auto first = call.integer(first_node), size = call.integer(points.size), each = call.integer(leaf_size_);
    const auto are_leaves = call.integer(first_node == first_leaf_, bool_);
    launch_each(call, "bound_nodes", tuning().group_size, [&](const Value& k) {
      const Value number = first() + k;
      if_(are_leaves(), [&] {
        nodes.join(number, k * each(), minimum((k + 1) * each(), size()), [&](const Value& slot) {
          const Point point = sorted[slot];
          return Node{{point.x, point.x}, point.radius, point.radius, point.system, point.system};
        });
      }).else_([&] {
        nodes.join(number, number * fan_out + 1, (number + 1) * fan_out + 1,
                   [&](const Value& child) { return nodes[child]; });
      });
    });
  }

  const Lattice& lattice_;
  int leaf_size_;
  int64_t first_leaf_ = 0;
  Array bounds_;
  /// In a batch, the first and last system of each node.
  std::optional<Array> systems_;
};

}  // namespace

std::unique_ptr<Structure> make_tree(const Lattice& lattice, const Points& points) {
  return std::make_unique<BoxTree>(lattice, points);
}

}  // namespace treadle::detail::search
