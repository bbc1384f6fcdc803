#include "fmm/design.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/fail.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::detail::multipole {
namespace {

/// The share of the allowed error that compression may take in the nearest translation. It adds as much to the farther
/// ones, whose fields are weaker.
constexpr double compression_share = 0.1;

double norm_of(const Dense& a) {
  double largest = 0, sum = 0;
  for (const double element : a.elements) largest = std::max(largest, std::abs(element));
  for (const double element : a.elements) sum += element == 0 ? 0 : (element / largest) * (element / largest);
  return largest * std::sqrt(sum);
}

Dense operator-(Dense a, const Dense& b) {
  for (size_t k = 0; k < a.elements.size(); ++k) a.elements[k] -= b.elements[k];
  return a;
}

/// Columns from `first` up to `end`, each times its factor.
Dense scaled_columns(const Dense& a, int64_t first, int64_t end, const std::function<double(int64_t)>& factor) {
  Dense part(a.rows, end - first);
  for (int64_t column = first; column < end; ++column) {
    const double scale = factor(column);
    for (int64_t row = 0; row < a.rows; ++row) part[row][column - first] = scale * a[row][column];
  }
  return part;
}

/// Of the columns for all probes: those of the first half, or their differences from those of the second half.
Dense probe_columns(const Dense& a, bool is_differenced) {
  const auto half = [&](int64_t first) {
    return scaled_columns(a, first, first + a.columns / 2, [](int64_t) { return 1; });
  };
  return is_differenced ? half(0) - half(a.columns / 2) : half(0);
}

/// The field of 0, 1 or 2 derivatives, from the matrix between probes.
Dense probe_field(const Dense& a, int derivatives) {
  return probe_columns(transposed(probe_columns(transposed(a), derivatives > 0)), derivatives > 1);
}

/// Random points all over a box. Those of the second half lie close to those of the first, so that differences stand in
/// for dipoles and gradients.
Dense probes_in(int dimensions, double half_width, double shift) {
  constexpr int count = 96;
  constexpr double step = 0.04;
  std::mt19937_64 random;
  const auto uniform = [&] { return half_width * (static_cast<double>(random() >> 11) * 0x1p-52 - 1); };
  Dense points(2 * count, dimensions);
  for (int k = 0; k < count; ++k) {
    for (int axis = 0; axis < dimensions; ++axis) {
      const double centre = uniform() * (1 - step / 2) + (axis == 0 ? shift * half_width : 0), arm = uniform() * step;
      points[k][axis] = centre + arm, points[count + k][axis] = centre - arm;
    }
  }
  return points;
}

/// One order, tried on a box and the nearest box of its list 2.
class Trial {
 public:
  Trial(const Problem& problem, const Accuracy& accuracy, double half_width, int depth, int order)
      : surface(surface_for(problem, order)),
        fit(fit_surface(sampler_for(problem), surface, half_width, problem.real)),
        nearest(sampler_for(problem)(surface.inner(half_width), surface.inner(half_width, {4 * half_width}))) {
    const Sampler sample = sampler_for(problem);
    const auto rounded = [&](Dense a) {
      for (double& element : a.elements) element = problem.real == float32 ? static_cast<float>(element) : element;
      return a;
    };
    const auto probes = [&](double shift) { return probes_in(problem.dimensions, half_width, shift); };
    const Dense potentials = sample.for_fit(surface.outer(half_width), probes(0), half_width);
    for (const bool is_differenced : {false, true})
      charges_.push_back(rounded(fit.charges(rounded(probe_columns(potentials, is_differenced)))));

    // Beside near pairs, a kernel that dies out quickly needs few digits.
    const Dense exact = sample(probes(0), probes(4));
    const double near = accuracy.is_shared && problem.kernel.state().family != Family::laplace
                            ? 0.1 * norm_of(sample(probes(0), probes(2)))
                            : 0;
    const double slack = std::max(1.0, near / std::max(norm_of(exact), 1e-290));
    for (int derivatives = 0; derivatives <= problem.derivatives(); ++derivatives) {
      const Dense field = probe_field(exact, derivatives);
      const double error = norm_of(field_by(nearest, derivatives) - field);
      // A logarithm's constant depends on the unit of length, and so is no measure of its field.
      const bool is_free = derivatives == 0 && problem.kernel.state().is_logarithm(problem.dimensions);
      const double size =
          is_free ? static_cast<double>(field.rows) / (2 * std::numbers::pi) : std::max(norm_of(field), 1e-290) * slack;
      allowed_.push_back(accuracy.tol > 0 ? accuracy.allowance(derivatives) * size : 2 * error);
      note(error, allowed_.back());
    }
    if (depth == 0) return;
    Dense distant(1, problem.dimensions);
    for (int axis = 0; axis < problem.dimensions; ++axis) distant[0][axis] = std::ldexp(half_width, depth) / (axis + 1);
    const Dense gradient = transposed(probe_columns(sample(distant, probes(0)), true));
    note(norm_of(transposed(charges_[1]) * sample(surface.inner(half_width), distant) - gradient),
         accuracy.allowance(0) * std::max(norm_of(gradient), 1e-290));
  }

  /// The largest singular value of the nearest translation that may be dropped.
  double harmless_value(const Singular& singular) const {
    std::vector<Dense> targets, sources;
    for (const Dense& charges : charges_) {
      targets.push_back(transposed(charges) * singular.left);
      sources.push_back(transposed(charges) * singular.right);
    }
    const int64_t full = std::ssize(singular.values);
    const auto is_enough = [&](int64_t rank) {
      for (int derivatives = 0; derivatives < std::ssize(allowed_); ++derivatives) {
        const Dense dropped =
            scaled_columns(targets[derivatives > 0], rank, full, [&](int64_t k) { return singular.values[k]; }) *
            transposed(scaled_columns(sources[derivatives > 1], rank, full, [](int64_t) { return 1; }));
        if (norm_of(dropped) > compression_share * allowed_[derivatives]) return false;
      }
      return true;
    };
    int64_t low = 0, high = full;
    while (low < high) {
      const int64_t middle = (low + high) / 2;
      is_enough(middle) ? high = middle : low = middle + 1;
    }
    // Equal values come in groups, which must stay whole.
    return full == 0 ? 0 : singular.values[std::min(low, full - 1)] * (low == 0 ? 1.001 : 0.999);
  }

  const Surface surface;
  const Fit fit;
  const Dense nearest;
  /// The largest ratio of an error to what is allowed.
  double excess = 0;

 private:
  /// Evaluating a local expansion is the transpose of making a multipole one.
  Dense field_by(const Dense& translation, int derivatives) const {
    return transposed(charges_[derivatives > 0]) * (translation * charges_[derivatives > 1]);
  }
  void note(double error, double allowed) {
    excess = std::isfinite(error) ? std::max(excess, error / allowed) : INFINITY;
  }

  /// The multipole expansions of the probes, and of their differences.
  std::vector<Dense> charges_;
  std::vector<double> allowed_;
};

Design compress(const Problem& problem, const Trial& trial, double half_width, int order) {
  Design design{order, trial.fit};
  const double rounding = (problem.real == float32 ? 1e-8 : 2e-16) * norm_of(trial.nearest);
  const Singular nearest = decompose(trial.nearest, rounding, trial.nearest.rows / 3);
  const double least = std::max(trial.harmless_value(nearest), rounding);
  const int64_t most = std::ranges::count_if(nearest.values, [&](double value) { return value > least; });
  for (const Triple& offset : Offsets(problem.dimensions).classes) {
    check_interrupt();
    const Triple centre = {2 * half_width * offset[0], 2 * half_width * offset[1], 2 * half_width * offset[2]};
    const bool is_nearest = design.spreads.empty();
    const Singular singular =
        is_nearest
            ? nearest
            : decompose(sampler_for(problem)(trial.surface.inner(half_width), trial.surface.inner(half_width, centre)),
                        least, std::hypot(offset[0], offset[1], offset[2]) < 2.9 ? most : most * 3 / 5);
    const int64_t rank = is_nearest ? most : std::ssize(singular.values);
    design.spreads.push_back(
        transposed(scaled_columns(singular.left, 0, rank, [&](int64_t k) { return singular.values[k]; })));
    design.gathers.push_back(transposed(scaled_columns(singular.right, 0, rank, [](int64_t) { return 1; })));
  }
  return design;
}

}  // namespace

Sampler sampler_for(const Problem& problem) {
  return {problem.label, problem.kernel.state(), problem.dimensions, problem.device};
}

/// A wide outer surface halves the error of Laplace's expansions, but costs digits that only low orders can spare.
Surface surface_for(const Problem& problem, int order) {
  const bool is_wide =
      problem.kernel.state().is_homogeneous(problem.dimensions) && problem.real == float64 && order <= 9;
  return {problem.dimensions, order, is_wide};
}

Design design_level(const Problem& problem, const Accuracy& accuracy, double half_width, int depth) {
  // A search ends early once this many orders in a row have failed to gain.
  constexpr int patience = 4;
  const int highest = Accuracy::highest_order(problem);
  double best = INFINITY;
  for (int order = accuracy.first_order(problem, half_width), misses = 0; misses < patience;) {
    check_interrupt();
    const Trial trial(problem, accuracy, half_width, depth, order);
    if (accuracy.tol == 0 || trial.excess <= 1) return compress(problem, trial, half_width, order);
    // An error near 1 only shows that the nodes are still too few for the waves.
    misses = trial.excess < 0.8 * best || trial.excess * accuracy.allowance(0) > 1 ? 0 : misses + 1;
    best = std::min(best, trial.excess);
    if (order == highest) break;
    order = std::min(order + (problem.dimensions == 3 ? 1 : 2 + order / 40 * 2), highest);
  }
  fail<OutOfReach>(
      "{}: tol is {}, but this kernel reaches only {:.1e} between boxes of side {:.3g}; raise tol, or use fmm.direct",
      problem.label, accuracy.tol, 1.05 * best * accuracy.tol, 2 * half_width);
}

}  // namespace treadle::detail::multipole
