// Which leaves balls meet.

#include "treadle/algorithms/grouping.hpp"
#include "treadle/array.hpp"
#include "treadle/tree/queries.hpp"
#include "tree/checks.hpp"
#include "tree/geometry.hpp"
#include "tree/step.hpp"

namespace treadle::tree {
namespace {

class Balls {
 public:
  /// Checks the arguments.
  Balls(std::string_view label, const Tree& tree, const Array& centers, const Array& radii)
      : tree_(tree), count_(require_points(label, "centers", centers, tree.device(), tree.ndim())) {
    const Array all_radii = radii.ndim() == 0 ? broadcast_to(radii, count_) : radii;
    require_reals(label, "radii", all_radii, tree.device(), count_);
    centers_ = dense(centers, tree.dtype());
    radii_ = dense(all_radii, tree.dtype());
    const auto bad = first_failure(count_, tree.device(), [&](const Value& ball) {
      Var passes = radii_[ball] >= 0;
      for_(centers_.shape(1), [&](const Value& axis) { passes &= isfinite(centers_(ball, axis)); });
      return Value(passes);
    });
    if (bad) {
      fail<ValueError>("{}: ball {} has the centre {} and the radius {}; it must be finite, and the radius at least 0",
                       label, *bad, to_string(centers_.select(*bad)), radii_.select(*bad).item<double>());
    }
  }

  int64_t size() const { return count_; }

  /// Traces `visit(leaf, distance)` for each leaf that a ball meets.
  void walk(const Value& ball, const std::function<void(const Value&, const Value&)>& visit) const {
    const DType real = tree_.dtype();
    std::vector<Value> center;
    for (int axis = 0; axis < tree_.ndim(); ++axis) center.push_back(centers_(ball, axis));
    const Value radius = radii_[ball], extent = cast(tree_.root_extent, real);
    // Rounding must not make a ball miss an ancestor of a leaf that it meets.
    Value scale = radius + extent;
    for (const Value& x : center) scale = scale + abs(x);
    const Value slack = scale * (real == float32 ? 0x1p-21F : 0x1p-50F);

    Var box(int32);
    while_([] { return Value(true); },
           [&] {
             Value distance = cast(0, real);
             for (int axis = 0; axis < tree_.ndim(); ++axis)
               distance = fmax(distance, abs(center[axis] - tree_.centers(box, axis)));
             const Value reach = radius + half_width_at(extent, tree_.levels[box]);
             const Value next = tree_.successors(box, 0), after = tree_.successors(box, 1);
             if_((next == after) & (distance <= reach), [&] { visit(box, distance); });
             box = where(distance <= reach + slack, next, after);
             if_(box == 0, [] { break_(); });
           });
  }

  /// For each meeting, its leaf in "leaves" and its ball in "balls".
  Lists meetings() const {
    const auto list = [&](const Value& ball, Appender append) {
      walk(ball, [&](const Value& leaf, const Value& /*distance*/) {
        append("leaves", leaf);
        append("balls", cast(ball, int32));
      });
    };
    return build_lists(count_, {{"leaves", int32}, {"balls", int32, "leaves"}}, list);
  }

 private:
  const Tree& tree_;
  int64_t count_;
  Array centers_, radii_;
};

}  // namespace

Rows leaves_by_ball(const Tree& tree, const Array& centers, const Array& radii) {
  const List leaves = Balls("tree.leaves_by_ball", tree, centers, radii).meetings()["leaves"];
  return {leaves.starts, leaves.lists};
}

Rows balls_by_leaf(const Tree& tree, const Array& centers, const Array& radii) {
  Lists meetings = Balls("tree.balls_by_leaf", tree, centers, radii).meetings();
  const List balls = group_by_key(meetings["leaves"].lists, meetings["balls"].lists, tree.box_count());
  return {balls.starts, balls.lists};
}

Array greatest_ball_distances(const Tree& tree, const Array& centers, const Array& radii) {
  const Balls balls("tree.greatest_ball_distances", tree, centers, radii);
  Array greatest = zeros(tree.box_count(), tree.dtype(), tree.device());
  for_each(balls.size(), [&](Value ball) {
    balls.walk(ball, [&](const Value& leaf, const Value& distance) { atomic_max(greatest[leaf], distance); });
  });
  return greatest;
}

}  // namespace treadle::tree
