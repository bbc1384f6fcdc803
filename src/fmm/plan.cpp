#include "treadle/fmm/plan.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "fmm/check.hpp"
#include "fmm/equivalent.hpp"
#include "fmm/settings.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array/arithmetic.hpp"

namespace treadle::detail::multipole {
namespace {

/// Near pairs grow with the square of a leaf's points, and translations with the square of its nodes.
int64_t usual_leaf_limit(const Problem& problem, const Accuracy& accuracy) {
  const MultipoleSettings& tuning = multipole_settings();
  const int64_t nodes = Surface::node_count(problem.dimensions, accuracy.base_order);
  const bool is_tiled = problem.device.capabilities().prefers_tiles;
  const int64_t limit = std::max<int64_t>(std::lround(tuning.points_per_node * static_cast<double>(nodes)),
                                          is_tiled ? tuning.least_tiled_leaf : tuning.least_chunked_leaf);
  // A tree counts separate sources and targets together.
  return accuracy.is_shared ? limit : limit * 3 / 2;
}

double greatest_coordinate(const tree::Tree& tree) {
  double greatest = 0;
  for (int axis = 0; axis < tree.ndim(); ++axis)
    greatest = std::max({greatest, std::abs(tree.bounding_box.low[axis]), std::abs(tree.bounding_box.high[axis])});
  return greatest;
}

/// Pairs take the square of a distance, and one more power for each derivative. Where those leave the type's range, the
/// direct sum fails too, so no comparison would show it.
void require_range(const Problem& problem, double greatest) {
  constexpr double limits[2][3] = {{1e18, 1e12, 1e9}, {1e150, 1e100, 1e75}};
  const double limit = limits[problem.real == float64][problem.derivatives()];
  if (greatest == 0 || (greatest >= 1 / limit && greatest <= limit)) return;
  fail<ValueError>(
      "{}: the coordinates reach {:.3g}, but these fields need a scale from {:.0e} to {:.0e} in {}; change the unit of "
      "length{}",
      problem.label, greatest, 1 / limit, limit, problem.real,
      problem.real == float32 ? ", or give the points as float64" : "");
}

/// If `root_extent` is not 0, the root's side is that times a power of two, so that boxes keep their sizes.
tree::Tree plant_tree(const Problem& problem, const Array& sources, tree::Options options, double root_extent) {
  options.min_root_extent = root_extent;
  const tree::Tree tree = tree::build(sources, options);
  require_range(problem, greatest_coordinate(tree));
  if (root_extent > 0 && tree.root_extent > root_extent)
    return plant_tree(problem, sources, options,
                      std::ldexp(root_extent, std::ilogb(tree.root_extent / root_extent) + 1));

  // Rounding can put a point just outside its box, which must stay small beside the box.
  const double least_extent = greatest_coordinate(tree) * (tree.dtype() == float32 ? 0x1p-18 : 0x1p-47);
  if (tree.level_count() <= first_far_level || 2 * tree.half_width(tree.level_count() - 1) >= least_extent) return tree;
  options.min_box_extent = least_extent;
  return tree::build(sources, options);
}

tree::Options tree_options(const Problem& problem, const Accuracy& accuracy, const fmm::Options& options) {
  return {.targets = options.targets,
          .leaf_limit = options.leaf_limit.value_or(usual_leaf_limit(problem, accuracy)),
          .max_level = accuracy.deepest_level(problem),
          // Boxes that do not touch are then farther apart than the radius, even after rounding.
          .min_box_extent = options.near ? 1.04 * options.near->radius : 0};
}

}  // namespace

struct PlanState {
  PlanState(const Problem& problem, const Array& sources, const fmm::Options& given, double margin, double root_extent)
      : problem(problem),
        options(given),
        accuracy(problem, given, margin),
        leaf_limit(tree_options(problem, accuracy, given).leaf_limit),
        tree(plant_tree(problem, sources, tree_options(problem, accuracy, given), root_extent)),
        traversal(tree::traverse(tree)),
        levels(problem, accuracy, tree, traversal) {
    options.targets.reset();
  }

  fmm::Fields run(const fmm::Weights& weights) const {
    return problem.solve(weights, [&](const Batch& batch, const Array& packed) {
      EquivalentCharges expansion(problem, tree, levels, batch, leaf_limit);
      return fmm::drive(traversal, expansion, packed);
    });
  }

  bool is_checked() const { return accuracy.tol > 0 && levels.size > 0 && problem.source_count > 0; }

  std::vector<int> orders() const {
    std::vector<int> orders(tree.level_count());
    for (int level = first_far_level; level < std::ssize(orders); ++level)
      orders[level] = levels[level].operators->order;
    return orders;
  }

  Problem problem;
  fmm::Options options;
  Accuracy accuracy;
  int64_t leaf_limit;
  tree::Tree tree;
  tree::Traversal traversal;
  Levels levels;
};

namespace {

using PlanPointer = std::shared_ptr<const PlanState>;

/// A surface that resonates cannot carry an expansion. Slightly larger boxes then do.
PlanPointer make_plan(const Problem& problem, const Array& sources, const fmm::Options& options, double margin,
                      double root_extent) {
  constexpr int attempts = 4;
  constexpr double detuning = 1.013;
  for (int attempt = 1;; ++attempt) {
    try {
      return std::make_shared<const PlanState>(problem, sources, options, margin, root_extent);
    } catch (const OutOfReach&) {
      if (attempt == attempts || !problem.kernel.is_complex()) throw;
      const tree::Options root_only{.targets = options.targets, .max_level = 0};
      root_extent = detuning * plant_tree(problem, sources, root_only, root_extent).root_extent;
    }
  }
}

/// A plan, and how it did with some weights.
struct TriedPlan {
  TriedPlan(PlanPointer made, const Array& sources, const fmm::Options& options, const fmm::Weights& weights)
      : plan(std::move(made)), fields(plan->run(weights)) {
    if (plan->is_checked())
      error = sampled_error(plan->problem, plan->tree, sources, options.targets.value_or(sources), weights, fields);
  }
  /// Errors fall in step with what all levels are allowed, and the level with the highest order has the least to give.
  /// No order gains more than one of Laplace's, and the last one may have gained that much more than it had to.
  bool is_hopeless() const {
    constexpr double most_gain = 8;
    const int orders_left = Accuracy::highest_order(plan->problem) - std::ranges::max(plan->orders());
    return std::min(error, 1.0) > plan->accuracy.tol * std::pow(most_gain, orders_left + 1);
  }
  void require_tolerance() const {
    if (error <= plan->accuracy.tol) return;
    fail<ValueError>(
        "{}: tol is {}, but on these points the error is {:.1e}, and no order is high enough; raise tol, or use "
        "fmm.direct",
        plan->problem.label, plan->accuracy.tol, 1.05 * error);
  }

  PlanPointer plan;
  fmm::Fields fields;
  double error = 0;
};

/// Raises the orders until the error is well within the tolerance, stops falling, or cannot fall far enough.
TriedPlan refined(PlanPointer first, const Array& sources, const fmm::Options& options, const fmm::Weights& weights,
                  double root_extent) {
  // Near the corners of boxes, one higher order may gain nothing and the next much.
  constexpr int most_steps = 5, patience = 2;
  // A sample may miss the worst targets.
  const double wanted = first->accuracy.tol / 2;
  double margin = first->accuracy.margin;
  TriedPlan best(std::move(first), sources, options, weights);
  for (int step = 0, stalls = 0; step < most_steps && stalls < patience && best.error > wanted; ++step) {
    if (best.is_hopeless()) break;
    // Powers of two let other plans share the operators.
    margin = std::ldexp(margin, -2 - std::ilogb(std::min(best.error / wanted, 32.0)));
    try {
      TriedPlan next(make_plan(best.plan->problem, sources, options, margin, root_extent), sources, options, weights);
      const bool is_stuck = next.error > 0.7 * best.error && next.plan->orders() != best.plan->orders();
      stalls = is_stuck ? stalls + 1 : 0;
      if (next.error < best.error) best = std::move(next);
      const bool has_no_digit = best.error > 0.5;
      if (is_stuck && has_no_digit) break;
    } catch (const ValueError&) {
      break;
    }
  }
  return best;
}

PlanPointer checked_plan(const Problem& problem, const Array& sources, const fmm::Options& options, double margin,
                         double root_extent) {
  PlanPointer plan = make_plan(problem, sources, options, margin, root_extent);
  if (!plan->is_checked()) return plan;
  const TriedPlan tried = refined(std::move(plan), sources, options, trial_weights(problem), root_extent);
  tried.require_tolerance();
  return tried.plan;
}

fmm::Fields checked_sum(const Problem& problem, const Array& sources, const fmm::Options& options,
                        const fmm::Weights& weights) {
  const TriedPlan tried = refined(make_plan(problem, sources, options, 1, 0), sources, options, weights, 0);
  const double tol = tried.plan->accuracy.tol;
  if (tried.error <= tol) return tried.fields;
  TriedPlan(tried.plan, sources, options, trial_weights(problem)).require_tolerance();
  fail<ValueError>(
      "{}: tol is {}, but the fields of these weights cancel so well that the relative error stays at {:.1e}; give an "
      "order instead, or use fmm.Plan or fmm.direct",
      problem.label, tol, tried.error);
}

/// It refuses what a tree would.
double greatest_coordinate(const Problem& problem, const char* name, const Array& points) {
  if (points.size() == 0) return 0;
  const Array greatest = max(abs(points.astype(problem.real)));
  const double number = problem.real == float32 ? greatest.item<float>() : greatest.item<double>();
  if (std::isfinite(number)) return number;
  fail<ValueError>("{}: the {} have a coordinate that is not finite; remove such points", problem.label, name);
}

void require_range(const Problem& problem, const Array& sources, const std::optional<Array>& targets) {
  const double of_sources = greatest_coordinate(problem, "sources", sources);
  require_range(problem, std::max(of_sources, targets ? greatest_coordinate(problem, "targets", *targets) : 0));
}

}  // namespace

}  // namespace treadle::detail::multipole

namespace treadle::fmm {

using detail::multipole::Accuracy;
using detail::multipole::Problem;

Plan::Plan(const Kernel& kernel, const Array& sources, const Options& options)
    : state_(detail::multipole::checked_plan(Problem("fmm.Plan", kernel, sources, options), sources, options, 1, 0)) {}

Fields Plan::operator()(const Weights& weights) const { return state_->run(weights); }

Plan Plan::moved(const Array& sources, const std::optional<Array>& targets, bool check) const {
  if (targets.has_value() == state_->accuracy.is_shared) {
    detail::fail<ValueError>("fmm.Plan.moved: the plan was made {} targets; {}", targets ? "without" : "with",
                             targets ? "make a new plan for them" : "give those too");
  }
  Options options = state_->options;
  options.targets = targets;
  const Problem problem("fmm.Plan", state_->problem.kernel, sources, options);
  if (problem.dimensions != state_->problem.dimensions || problem.real != state_->problem.real) {
    detail::fail<ValueError>(
        "fmm.Plan.moved: the plan has {} coordinates in {}, and the points {} in {}; make a new plan",
        state_->problem.dimensions, state_->problem.real, problem.dimensions, problem.real);
  }
  const bool is_free = problem.kernel.state().is_homogeneous(problem.dimensions) || state_->levels.size == 0;
  const auto make = check ? detail::multipole::checked_plan : detail::multipole::make_plan;
  return Plan(make(problem, sources, options, state_->accuracy.margin, is_free ? 0 : state_->tree.root_extent));
}

const tree::Tree& Plan::tree() const { return state_->tree; }

std::vector<int> Plan::orders() const { return state_->orders(); }

Fields evaluate(const Kernel& kernel, const Array& sources, const Weights& weights, const Options& options) {
  const Options complete = detail::multipole::options_for(weights, options);
  const Problem problem("fmm.evaluate", kernel, sources, complete);
  problem.leading_axes(weights);
  const auto leaf = static_cast<double>(detail::multipole::usual_leaf_limit(problem, Accuracy(problem, complete)));
  const auto n = static_cast<double>(problem.source_count), m = static_cast<double>(problem.target_count);
  if (!options.order && !options.leaf_limit &&
      n * m <= (n + m) * leaf * detail::multipole::multipole_settings().most_direct_leaves) {
    detail::multipole::require_range(problem, sources, options.targets);
    return sum_directly(problem, sources, options.targets.value_or(sources), weights);
  }
  return detail::multipole::checked_sum(problem, sources, complete, weights);
}

}  // namespace treadle::fmm
