#include "distributed/territories.hpp"

#include <cfloat>
#include <cmath>

#include "algorithms/indexing/search.hpp"
#include "array/each.hpp"
#include "array/host_reals.hpp"
#include "array/passing.hpp"
#include "distributed/grouping.hpp"
#include "particles/sets/morton.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/scan.hpp"

namespace treadle::detail {
namespace {

using particles::Cell;

/// A Curve in a call, for points of one type.
class BoundCurve {
 public:
  BoundCurve(Call& call, const Curve& curve, const Array& points)
      : ndim(static_cast<int>(curve.axes.size())), points_(pass_array(call, points, "points")) {
    const auto real = [&](double value) { return call.scalar(Scalar(value).astype(points.dtype())); };
    call.mix(ndim);
    side_ = real(curve.side);
    for (const auto& [normal, start, length, is_periodic] : curve.axes) {
      axes_.push_back({{real(normal[0]), real(normal[1]), real(normal[2])},
                       real(start),
                       real(length),
                       real(is_periodic ? 1 / length : 0)});
    }
  }

  // While tracing.
  Value coordinate(const Value& i, int axis) const {
    const Axis& own = axes_[axis];
    Value height = -own.start();
    for (int k = 0; k < ndim; ++k) height = height + points_()[i * ndim + k] * own.normal[k]();
    return fmin(fmax(height - floor(height * own.turns()) * own.length(), 0), own.length());
  }
  /// Between two coordinates, the short way round.
  Value distance(const Value& a, const Value& b, int axis) const {
    const Axis& own = axes_[axis];
    return abs(a - b - rint((a - b) * own.turns()) * own.length());
  }
  Value key(const Value& i) const {
    const uint32_t cells = 1U << morton_bits(ndim);
    Value bits = cast(0, uint64);
    for (int axis = 0; axis < ndim; ++axis) {
      const Value cell = minimum(cast(coordinate(i, axis) / side_() * cells, uint32), cells - 1);
      bits = bits | (spread_bits(cast(cell, uint64), ndim) << (ndim - 1 - axis));
    }
    return bits;
  }

  const int ndim;

 private:
  struct Axis {
    std::array<Call::ScalarArgument, 3> normal;
    /// `turns` is the number of periods in a unit of length.
    Call::ScalarArgument start, length, turns;
  };

  Call::ArrayArgument points_;
  Call::ScalarArgument side_{};
  std::vector<Axis> axes_;
};

/// The other ranks' territories as a binary tree of boxes, each a stretch of the curve, in preorder. A box is split
/// until it has one owner, or is so small that it would add little to a halo.
class TerritoryTree {
 public:
  /// The integers of a node: its first and last owners, and the node after its subtree.
  static constexpr int first_owner = 0, last_owner = 1, next = 2;

  TerritoryTree(const Territories& territories, int rank, double reach)
      : curve_(territories.curve), starts_(territories.starts), rank_(rank), reach_(reach) {
    add(0, 0, {}, {curve_.side, curve_.side, curve_.side});
  }

  std::vector<std::array<int32_t, 3>> nodes;
  /// For each node and axis, the middle of the box, and how far from there its reach ends.
  std::vector<double> boxes;

 private:
  void add(uint64_t key, int depth, Cell::Vector low, Cell::Vector size) {
    const auto ndim = static_cast<int>(curve_.axes.size());
    const int bits = ndim * morton_bits(ndim) - depth;
    const uint64_t last_key = key + ((uint64_t{1} << bits) - 1);
    const auto first =
        static_cast<int32_t>(std::lower_bound(starts_.begin() + 1, starts_.end(), key) - starts_.begin() - 1);
    const auto last = static_cast<int32_t>(std::ranges::upper_bound(starts_, last_key) - starts_.begin() - 1);
    if (first == rank_ && last == rank_) return;
    for (int axis = 0; axis < ndim; ++axis) {
      // Rounding can put a point just past the end of an axis.
      if (low[axis] > curve_.axes[axis].length + 4 * FLT_EPSILON * curve_.side) return;
    }

    const size_t node = nodes.size();
    nodes.push_back({first, last, 0});
    for (int axis = 0; axis < ndim; ++axis) {
      const double half = std::clamp(curve_.axes[axis].length - low[axis], 0.0, size[axis]) / 2;
      boxes.insert(boxes.end(), {low[axis] + half, half + reach_});
    }
    if (const int axis = depth % ndim; first < last && bits > 0 && size[axis] > reach_ / 8) {
      size[axis] /= 2;
      add(key, depth + 1, low, size);
      low[axis] += size[axis];
      add(key + (uint64_t{1} << (bits - 1)), depth + 1, low, size);
      if (nodes.size() == node + 1) {
        nodes.pop_back();
        boxes.resize(boxes.size() - size_t{2} * ndim);
        return;
      }
    }
    nodes[node][next] = static_cast<int32_t>(nodes.size());
  }

  const Curve& curve_;
  const std::vector<uint64_t>& starts_;
  int rank_;
  double reach_;
};

/// A TerritoryTree in a call.
class BoundTree {
 public:
  BoundTree(Call& call, const BoundCurve& curve, const Array& nodes, const Array& boxes, int rank)
      : curve_(curve),
        nodes_(pass_array(call, nodes, "nodes")),
        boxes_(pass_array(call, boxes, "boxes")),
        rank_(call.integer(rank, int32)) {}

  /// Meets each other rank that has the coordinates within its reach, in order. Gives how far they could move along
  /// each axis and still meet none, which is 0 if they meet any.
  Value for_each_near(const std::vector<Value>& place, const std::function<void(const Value& owner)>& meet) const {
    Var node(int32), unseen(int32), clearance = cast(INFINITY, place[0].dtype());
    while_([&] { return node < nodes_().shape(0); },
           [&] {
             const Value last = nodes_()(node, TerritoryTree::last_owner), next = nodes_()(node, TerritoryTree::next);
             Value gap = cast(0, place[0].dtype());
             for (int axis = 0; axis < curve_.ndim; ++axis) {
               const Value along =
                   curve_.distance(place[axis], boxes_()(node, axis, 0), axis) - boxes_()(node, axis, 1);
               gap = where(along > gap, along, gap);
             }
             const Value is_near = (gap == 0) & (last >= unseen), is_leaf = next == node + 1;
             clearance = where((gap < clearance) & (is_leaf | !is_near), gap, clearance);
             if_(is_near & is_leaf, [&] {
               for_(maximum(nodes_()(node, TerritoryTree::first_owner), unseen), last + 1,
                    [&](Value owner) { if_(owner != rank_(), [&] { meet(owner); }); });
               unseen = last + 1;
             });
             node = where(is_near, node + 1, next);
           });
    return clearance;
  }

 private:
  const BoundCurve& curve_;
  Call::ArrayArgument nodes_, boxes_;
  Call::ScalarArgument rank_;
};

}  // namespace

PointBounds::PointBounds(Collective& call, std::string_view name, const Array& points, std::string_view claim) {
  std::vector<Cell::Vector> corners;
  if (points.size() > 0) {
    for (const Array& corner : {min(points, {0}), max(points, {0})}) {
      const std::vector<double> values = download_reals(corner);
      for (const double value : values) {
        if (!std::isfinite(value)) fail<ValueError>("{}: \"{}\" holds {}, but must be finite", call.label, name, value);
      }
      std::ranges::copy(values, corners.emplace_back().begin());
    }
  }
  corners = call.gather(corners, claim).items;
  if (!corners.empty()) low = high = corners[0];
  for (const Cell::Vector& corner : corners) {
    for (int k = 0; k < 3; ++k) low[k] = std::min(low[k], corner[k]), high[k] = std::max(high[k], corner[k]);
  }
}

Curve::Curve(const std::optional<Cell>& cell, const PointBounds& bounds, int ndim) : axes(ndim) {
  for (int number = 0; number < ndim; ++number) {
    auto& [normal, start, length, is_periodic] = axes[number];
    is_periodic = cell && cell->boundary(number) == particles::Boundary::periodic;
    for (int k = 0; k < ndim; ++k) {
      normal[k] = cell ? cell->reciprocal(number)[k] * cell->height(number) : k == number;
      const double from = normal[k] * bounds.low[k], to = normal[k] * bounds.high[k];
      start += is_periodic ? normal[k] * cell->origin()[k] : std::min(from, to);
      length += std::abs(to - from);
    }
    if (is_periodic) length = cell->height(number);
    side = std::max(side, length);
  }
  if (side == 0) side = 1;
}

Array Curve::keys(std::string_view label, const Array& points) const {
  Array keys = empty(points.shape(0), uint64, points.device());
  Call call(label, keys.shape());
  const BoundCurve curve(call, *this, points);
  const auto out = pass_array(call, keys, "keys");
  launch_each(call, "curve_keys", [&](const Value& i) { out()[i] = curve.key(i); });
  return keys;
}

double Curve::slack(const PointBounds& bounds, DType dtype) const {
  double magnitude = 0;
  for (size_t k = 0; k < axes.size(); ++k)
    magnitude += std::max(-bounds.low[k], bounds.high[k]) + std::abs(axes[k].start) + axes[k].length;
  return 16 * (dtype == float32 ? FLT_EPSILON : DBL_EPSILON) * magnitude;
}

Array Territories::owners(const Collective& ranks, const Array& points) const {
  Array owners = empty(points.shape(0), owner_type(ranks.size), points.device());
  Call call(ranks.label, owners.shape());
  const BoundCurve bound(call, curve, points);
  const auto table = pass_array(call, asarray(starts, points.device()), "starts"),
             out = pass_array(call, owners, "owners");
  const auto rank = call.integer(ranks.rank);
  launch_each(call, "find_territories", [&](const Value& i) {
    const Value key = bound.key(i);
    Var owner = rank();
    if_((key < table()[rank()]) | (key > table()[rank() + 1]), [&] {
      const auto start_after = [&](const Value& earlier) -> Value { return table()[earlier + 1]; };
      owner = count_before(start_after, table().size() - 2, make(DType::array(uint64, 1), {key}), Side::right)[0];
    });
    out()[i] = cast(owner, owners.dtype());
  });
  return owners;
}

Territories::Borders Territories::borders(const Collective& ranks, const Array& points, double reach) const {
  const Device device = points.device();
  const TerritoryTree tree(*this, ranks.rank, reach);
  const int64_t count = points.shape(0), node_count = std::ssize(tree.nodes);
  if (count == 0 || node_count == 0) return {empty(0, int64, device), std::vector<int64_t>(ranks.size)};
  const Array nodes = asarray(tree.nodes.data(), {node_count, 3}, int32, device);
  const Array boxes =
      upload_reals(tree.boxes, std::ssize(tree.boxes), points.dtype(), device).reshape({node_count, -1, 2});
  const Array ends = empty(count, int64, device);

  // The walks run twice: with no room for pairs they count them, and then they write them backwards from their ends.
  // Points that follow each other tend to be close, so on a CPU one that is far from all borders clears the next ones.
  const Capabilities& traits = device.capabilities();
  const int run = traits.prefers_tiles ? 1 : 4096;
  const int threads = traits.prefers_tiles ? std::min(settings().elementwise.group_size, traits.max_group_size) : 1;
  const auto walk = [&](const Array& rows, const Array& peers) {
    Call call(ranks.label, ends.shape());
    const BoundCurve bound(call, curve, points);
    const BoundTree others(call, bound, nodes, boxes, ranks.rank);
    const auto end = pass_array(call, ends, "ends"), row = pass_array(call, rows, "rows"),
               peer = pass_array(call, peers, "peers");
    call.launch({"find_borders", divide_up(count, int64_t{run} * threads), threads}, [&] {
      const Value writes = row().size() > 0, first = index() * run;
      std::vector<Var> anchor(bound.ndim, Var(points.dtype()));
      Var clearance(points.dtype());
      for_(Loop::rolled, first, minimum(first + run, call.count()), [&](Value i) {
        Var is_clear = cast(true, bool_), found(int64);
        if_(writes, [&] { is_clear = end()[i] == where(i > 0, end()[maximum(i - 1, 0)], 0); }).else_([&] {
          for (int axis = 0; axis < bound.ndim; ++axis)
            is_clear = is_clear & (bound.distance(bound.coordinate(i, axis), anchor[axis], axis) < clearance);
        });
        if_(!is_clear, [&] {
          for (int axis = 0; axis < bound.ndim; ++axis) anchor[axis] = bound.coordinate(i, axis);
          clearance = others.for_each_near({anchor.begin(), anchor.end()}, [&](const Value& owner) {
            found += 1;
            if_(writes, [&] {
              row()[end()[i] - found] = i;
              peer()[end()[i] - found] = cast(owner, peers.dtype());
            });
          });
        });
        if_(!writes, [&] { end()[i] = found; });
      });
    });
  };
  const auto room_for = [&](int64_t pairs) {
    return std::pair(empty(pairs, int64, device), empty(pairs, owner_type(ranks.size), device));
  };
  std::apply(walk, room_for(0));
  inclusive_scan(ends);
  const auto [rows, peers] = room_for(ends.select(-1).item<int64_t>());
  if (rows.size() > 0) walk(rows, peers);
  const Grouping grouping(ranks.label, peers, ranks.size);
  return {grouping({rows})[0], grouping.counts()};
}

}  // namespace treadle::detail
