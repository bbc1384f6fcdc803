#include "fmm/check.hpp"

#include <cmath>
#include <random>

#include "fmm/settings.hpp"
#include "treadle/algorithms/indexing.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/random.hpp"

namespace treadle::detail::multipole {
namespace {

/// One target from each of `count` equal stretches.
Array some_targets(const Problem& problem, int64_t count) {
  std::mt19937_64 random;
  std::vector<int32_t> numbers;
  for (int64_t k = 0; k < count; ++k) {
    const int64_t first = problem.target_count * k / count, end = problem.target_count * (k + 1) / count;
    numbers.push_back(static_cast<int32_t>(first + random() % (end - first)));
  }
  return asarray(numbers, problem.device);
}

std::vector<double> host_numbers(const Array& reals) {
  if (reals.dtype() == float64) return reals.to_vector<double>();
  const std::vector<float> numbers = reals.to_vector<float>();
  return {numbers.begin(), numbers.end()};
}

/// The size of the field is known from all targets, which matters where a few close pairs make up most of it.
double field_error(const Problem& problem, const Array& field, const Array& exact, const Array& sample, int axis) {
  const auto reals = [&](const Array& array) { return array.reshape(array.size()).view(problem.real); };
  const std::vector<double> found = host_numbers(reals(take(field, sample, axis))), wanted = host_numbers(reals(exact));
  double error = 0, size = 0;
  for (size_t k = 0; k < found.size(); ++k)
    error = std::hypot(error, found[k] - wanted[k]), size = std::hypot(size, wanted[k]);
  if (error == 0 || !std::isfinite(size)) return 0;
  if (!std::isfinite(error)) return INFINITY;
  const double unit = std::max({size, error, problem.real == float32 ? 1e-30 : 1e-290});
  const Array scaled = reals(field) * Scalar(1 / unit).astype(problem.real);
  const double whole = std::sqrt(host_numbers(sum(scaled * scaled))[0]);
  const double share = static_cast<double>(sample.size()) / static_cast<double>(problem.target_count);
  return error / unit / std::sqrt(share) / whole;
}

}  // namespace

fmm::Weights trial_weights(const Problem& problem) {
  const int64_t count = problem.source_count * (problem.has_dipoles ? problem.dimensions : 1);
  const Array numbers = random::Generator(1).draw(random::Uniform{-1, 1}, count, problem.real, problem.device);
  // A total charge would strengthen the field, and so flatter the plan.
  if (!problem.has_dipoles) return {.charges = count < 2 ? numbers : (numbers - mean(numbers)).evaluate()};
  return {.dipoles = numbers.reshape({problem.source_count, problem.dimensions})};
}

double sampled_error(const Problem& problem, const Array& sources, const Array& targets, const fmm::Weights& weights,
                     const fmm::Fields& fields) {
  if (fields.potential.size() == 0) return 0;
  Problem few = problem;
  few.target_count = std::min(problem.target_count, multipole_settings().checked_targets);
  const Array sample = some_targets(problem, few.target_count);
  const fmm::Fields exact = sum_directly(few, sources, take(targets, sample, 0), weights);
  const double error = field_error(problem, fields.potential, exact.potential, sample, -1);
  return fields.gradient ? std::max(error, field_error(problem, *fields.gradient, *exact.gradient, sample, -2)) : error;
}

}  // namespace treadle::detail::multipole
