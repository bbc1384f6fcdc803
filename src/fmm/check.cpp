#include "fmm/check.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <span>

#include "array/host_reals.hpp"
#include "fmm/settings.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/random.hpp"

namespace treadle::detail::multipole {
namespace {

/// Targets in the user's numbering, and how many of all targets each stands for.
struct Sample {
  Array targets;
  std::vector<double> weights;
};

/// Half of the chances are spread evenly over the targets. A few stray ones can hold most of the error, so the other
/// half goes down the tree, where each box divides its share evenly among its children that have targets.
std::vector<double> chances_of_boxes(const tree::Tree& tree, const std::vector<int32_t>& own_counts) {
  const std::vector<int32_t> parents = tree.parents.to_vector<int32_t>(),
                             counts = tree.targets.cumulative_counts.to_vector<int32_t>();
  std::vector<int> heirs(parents.size());
  for (size_t box = 1; box < parents.size(); ++box) heirs[parents[box]] += counts[box] > 0;
  std::vector<double> shares(parents.size(), 1), chances(parents.size());
  for (size_t box = 0; box < parents.size(); ++box) {
    if (box > 0 && counts[box] > 0) shares[box] = shares[parents[box]] / heirs[parents[box]];
    if (own_counts[box] > 0) chances[box] = (shares[box] + own_counts[box] / static_cast<double>(counts[0])) / 2;
  }
  return chances;
}

/// One target from each of `count` stretches of equal chance, or all targets if there are no more.
Sample draw_targets(const tree::Tree& tree, int64_t count) {
  if (tree.targets.size() <= count) return {tree.targets.user_ids, std::vector<double>(tree.targets.size(), 1)};
  const std::vector<int32_t> starts = tree.targets.box_starts.to_vector<int32_t>(),
                             counts = tree.targets.own_counts.to_vector<int32_t>();
  const std::vector<double> chances = chances_of_boxes(tree, counts);
  std::vector<double> ends(chances.size()), weights;
  std::partial_sum(chances.begin(), chances.end(), ends.begin());

  std::mt19937 random;
  std::vector<int32_t> numbers;
  const auto stretches = static_cast<double>(count);
  for (int k = 0; k < count; ++k) {
    const double place = ends.back() * (k + (static_cast<double>(random()) + 0.5) * 0x1p-32) / stretches;
    const int64_t box = std::ranges::lower_bound(ends, place) - ends.begin();
    const auto within = static_cast<int32_t>((ends[box] - place) / chances[box] * counts[box]);
    numbers.push_back(starts[box] + std::min(within, counts[box] - 1));
    weights.push_back(counts[box] / (chances[box] * stretches));
  }
  return {take(tree.targets.user_ids, asarray(numbers, tree.device()), 0), weights};
}

/// The error of one vector's field, as real numbers, from its values at the sample. The size of the field is known from
/// all targets, which matters where a few close pairs make up most of it.
double vector_error(const Array& field, std::span<const double> found, std::span<const double> wanted,
                    const Sample& sample) {
  const size_t width = found.size() / sample.weights.size();
  double error = 0, size = 0;
  for (size_t k = 0; k < found.size(); ++k) {
    error = std::hypot(error, std::sqrt(sample.weights[k / width]) * (found[k] - wanted[k]));
    size = std::hypot(size, wanted[k]);
  }
  if (error == 0 || !std::isfinite(size)) return 0;
  if (!std::isfinite(error)) return INFINITY;
  const double unit = std::max({size, error, field.dtype() == float32 ? 1e-30 : 1e-290});
  const Array scaled = field * Scalar(1 / unit).astype(field.dtype());
  return error / unit / std::sqrt(download_reals(sum(scaled * scaled))[0]);
}

/// The largest among the weight vectors, so that a strong one hides no other. The targets lie along `axis`.
double field_error(const Problem& problem, const Array& field, const Array& exact, const Sample& sample, int axis) {
  const auto reals = [&](const Array& array) { return array.reshape(array.size()).view(problem.real); };
  const std::vector<double> found = download_reals(reals(take(field, sample.targets, axis))),
                            wanted = download_reals(reals(exact));
  const int64_t vectors = field.size() / problem.target_count / (axis == -1 ? 1 : problem.dimensions);
  const Array all = reals(field);
  const int64_t length = all.size() / vectors, few = std::ssize(found) / vectors;
  double error = 0;
  for (int64_t k = 0; k < vectors; ++k) {
    error =
        std::max(error, vector_error(all.slice({k * length, (k + 1) * length}), std::span(found).subspan(k * few, few),
                                     std::span(wanted).subspan(k * few, few), sample));
  }
  return error;
}

}  // namespace

fmm::Weights trial_weights(const Problem& problem) {
  const int64_t count = problem.source_count * (problem.has_dipoles ? problem.dimensions : 1);
  const Array numbers = random::Generator(1).draw(random::Uniform{-1, 1}, count, problem.real, problem.device);
  // A total charge would strengthen the field, and so flatter the plan.
  if (!problem.has_dipoles) return {.charges = count < 2 ? numbers : (numbers - mean(numbers)).evaluate()};
  return {.dipoles = numbers.reshape({problem.source_count, problem.dimensions})};
}

double sampled_error(const Problem& problem, const tree::Tree& tree, const Array& sources, const Array& targets,
                     const fmm::Weights& weights, const fmm::Fields& fields) {
  if (fields.potential.size() == 0) return 0;
  const Sample sample = draw_targets(tree, multipole_settings().checked_targets);
  Problem few = problem;
  few.target_count = sample.targets.size();
  const fmm::Fields exact = sum_directly(few, sources, take(targets, sample.targets, 0), weights);
  const double error = field_error(problem, fields.potential, exact.potential, sample, -1);
  return fields.gradient ? std::max(error, field_error(problem, *fields.gradient, *exact.gradient, sample, -2)) : error;
}

}  // namespace treadle::detail::multipole
