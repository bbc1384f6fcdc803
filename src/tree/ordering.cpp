// Puts particles in tree order, by sorting keys that spell their paths from a box downwards.

#include <bit>
#include <cmath>

#include "treadle/algorithms/scan.hpp"
#include "treadle/algorithms/sort.hpp"
#include "tree/skeleton.hpp"

namespace treadle::tree {
namespace {

/// The stick-out rule as arguments.
class Fit {
 public:
  Fit(Step& step, const Input& input)
      : is_ball_(step.integer(input.options.stick_out == StickOut::ball, int32)),
        reach_(step.real((1 + input.options.stick_out_factor) *
                             (input.options.stick_out == StickOut::ball ? std::sqrt(input.dimensions()) : 1),
                         input.dtype())) {}

  Value operator()(const std::vector<Value>& point, const Value& radius, const std::vector<Var>& center,
                   const Value& half_width) const {
    const Value reach = reach_() * half_width;
    Value fits_cube = true, squares = cast(0, radius.dtype());
    for (size_t axis = 0; axis < point.size(); ++axis) {
      const Value &x = point[axis], &c = center[axis];
      fits_cube = fits_cube & (x + radius < c + reach) & (x - radius >= c - reach);
      // In half-widths, so that no square underflows.
      squares = squares + abs2((x - c) / half_width);
    }
    return where(is_ball_() != 0, sqrt(squares) * half_width + radius < reach, fits_cube);
  }

 private:
  Step::Number is_ball_, reach_;
};

/// The last of the boxes from `first` up to `last` that begins at or before a position, or else `first`.
Value box_before(const BoxTable& boxes, const Value& first, const Value& last, const Value& position) {
  Var low = first, high = last;
  while_([&] { return high - low > 1; },
         [&] {
           const Value middle = (low + high) >> 1;
           if_(boxes.begin(middle) <= position, [&] { low = middle; }).else_([&] { high = middle; });
         });
  return low;
}

void make_keys(const Input& input, const Skeleton& skeleton) {
  const int d = input.dimensions();
  Step step("tree_keys", input.size(), d);
  const auto points = step.table(input.points, "points"), radii = step.table(input.radii, "radii");
  const auto order = step.table(skeleton.order, "order"), keys = step.table(skeleton.keys, "keys");
  const BoxTable boxes(step, skeleton.boxes, d);
  const Root root(step, input);
  const Fit fits(step, input);
  const auto first_box = step.integer(skeleton.level_begin()), last_box = step.integer(skeleton.level_starts.back());
  const auto level = step.integer(skeleton.layout.first, int32), depth = step.integer(skeleton.layout.depth, int32);

  step.run([&](const Value& i) {
    if_(level() == 0, [&] { order[i] = i; });
    const Value particle = order[i], box = box_before(boxes, first_box(), last_box(), i);
    const Value is_inside = (boxes.begin(box) <= i) & (i < boxes.end(box));
    const Value radius = element_or(radii.argument(), particle, 0);

    Var half_width = root.half_width(level());
    std::vector<Value> point;
    std::vector<Var> odd, center;
    for (int axis = 0; axis < d; ++axis) {
      point.push_back(points(particle, axis));
      odd.emplace_back(cast(2 * boxes.cell(box, axis) + 1, input.dtype()));
      center.emplace_back(root.center(axis, odd[axis], half_width));
    }
    // A particle that an earlier level owns keeps its place.
    Var path = cast(where(is_inside, boxes.begin(box), i), uint64), descended(int32);
    for_(Loop::rolled, where(is_inside, depth(), 0), [&](const Value& /*level*/) {
      half_width *= 0.5F;
      Value child = cast(0, uint32);
      for (int axis = 0; axis < d; ++axis) {
        const Value is_upper = cast(point[axis] >= center[axis], uint32);
        odd[axis] = 2 * odd[axis] + where(is_upper != 0, 1.0F, -1.0F);
        center[axis] = root.center(axis, odd[axis], half_width);
        child = child << 1 | is_upper;
      }
      if_(and_(radius > 0, [&] { return !fits(point, radius, center, half_width); }), [] { break_(); });
      path = path << d | child;
      descended += 1;
    });
    keys[i] = path << cast(d * (depth() - descended) + KeyLayout::stop_bits, uint32) | cast(descended, uint32);
  });
}

void make_tallies(const Input& input, const Skeleton& skeleton) {
  Step step("tree_tallies", input.size() + 1, input.dimensions());
  const auto points = step.table(input.points, "points"), radii = step.table(input.radii, "radii");
  const auto weights = step.table(input.weights, "weights"), order = step.table(skeleton.order, "order");
  const auto keys = step.table(skeleton.keys, "keys"), tallies = step.table(skeleton.tallies, "tallies");
  const auto weight_sums = step.table(skeleton.weight_sums, "weight_sums");
  const auto source_count = step.integer(input.source_count);

  step.run([&](const Value& i) {
    Var tally(int64), weight(int64);
    if_(i < order.size(), [&] {
      const Value particle = order[i], before = maximum(i - 1, 0);
      // Most keys differ, which spares the scattered loads.
      const Value differs = or_(keys[i] != keys[before], [&] {
        const Value other = order[before];
        Value any = element_or(radii.argument(), particle, 0) != element_or(radii.argument(), other, 0);
        for (int axis = 0; axis < input.dimensions(); ++axis)
          any = any | (points(particle, axis) != points(other, axis));
        return any;
      });
      tally = cast(differs, int64) << 32 | cast(particle < source_count(), int64);
      // This is past any leaf limit, and keeps the sums from overflowing.
      weight = minimum(element_or(weights.argument(), particle, 0), most_items + 1);
    });
    tallies[i] = tally;
    if_(weight_sums.size() > 0, [&] { weight_sums[i] = weight; });
  });
  exclusive_scan(skeleton.tallies);
  if (skeleton.weight_sums.size() > 0) exclusive_scan(skeleton.weight_sums);
}

}  // namespace

void sort_particles(const Input& input, Skeleton& skeleton) {
  const int level = skeleton.last_level();
  const int box_bits = level == 0 ? 0 : static_cast<int>(std::bit_width(static_cast<uint64_t>(input.size())));
  const int room = (64 - KeyLayout::stop_bits - box_bits) / input.dimensions();
  skeleton.layout = {level, std::min(room, input.max_level - level)};

  make_keys(input, skeleton);
  if (input.size() > 1) sort_by_key(skeleton.keys, {skeleton.keys, skeleton.order}, {skeleton.keys, skeleton.order});
  make_tallies(input, skeleton);
}

}  // namespace treadle::tree
