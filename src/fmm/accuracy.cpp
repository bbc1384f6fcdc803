#include "fmm/accuracy.hpp"

#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "fmm/kernel.hpp"

namespace treadle::detail::multipole {
namespace {

// These tables go by the number of derivatives, of which dipoles and the gradient take one each.

/// The least tolerances in float32, and in float64.
constexpr double least_tolerance[2][3] = {{1e-5, 1e-4, 1e-3}, {1e-11, 1e-10, 1e-10}};
/// About how much larger the error is than that of the potential of charges.
constexpr double error_growth[3] = {1, 25, 200};
/// How far near pairs make up for that, even on a lattice, if the sources are the targets.
constexpr double near_share[3] = {1, 3, 15};
/// In two dimensions, the errors of all levels add up. More nodes cost little there.
constexpr double planar_share = 0.15;

constexpr int least_order = 2;

int highest_base_order(const Problem& problem) {
  return problem.dimensions == 2 ? 40 : Accuracy::highest_order(problem);
}

/// What one wavelength across a box adds to the order.
double order_per_wave(int dimensions) { return dimensions == 3 ? 2 : 4.6; }

}  // namespace

Accuracy::Accuracy(const Problem& problem, const fmm::Options& options, double margin)
    : margin(margin), is_shared(!options.targets), is_planar(problem.dimensions == 2) {
  if (options.order && options.tol) fail<ValueError>("{}: both tol and order are given; give one", problem.label);
  if (options.leaf_limit && *options.leaf_limit < 1)
    fail<ValueError>("{}: leaf_limit is {}; it must be at least 1", problem.label, *options.leaf_limit);
  if (options.order) {
    base_order = *options.order;
    if (base_order >= least_order && base_order <= highest_base_order(problem)) return;
    fail<ValueError>("{}: order is {}; this kernel takes {} to {} in {} dimensions", problem.label, base_order,
                     least_order, highest_base_order(problem), problem.dimensions);
  }
  const bool is_single = problem.real == float32;
  const int derivatives = problem.derivatives();
  tol = options.tol.value_or(is_single ? 1e-3 : 1e-6);
  if (!(tol > 0 && tol < 1)) fail<ValueError>("{}: tol is {}; it must lie between 0 and 1", problem.label, tol);
  if (const double least = least_tolerance[is_single ? 0 : 1][derivatives]; tol < least) {
    const char* fields[] = {"the potential of charges", "dipoles or a gradient", "the gradient of dipoles"};
    fail<ValueError>("{}: tol is {}, but {} can reach {} in {}; raise tol{}", problem.label, tol, fields[derivatives],
                     least, problem.real, is_single ? ", or give the points as float64" : ", or use fmm.direct");
  }
  // These lines run just below the orders that Laplace's kernel needs.
  const double digits = std::log10(error_growth[derivatives] / allowance(derivatives));
  base_order =
      std::max(least_order, static_cast<int>(problem.dimensions == 3 ? 1.15 * digits - 0.6 : 2.3 * digits - 5));
  base_order = std::min(base_order, highest_base_order(problem));
}

int Accuracy::highest_order(const Problem& problem) {
  if (problem.dimensions == 2) return problem.kernel.state().family == Family::helmholtz ? 599 : 99;
  return problem.kernel.is_complex() ? 15 : 18;
}

int Accuracy::first_order(const Problem& problem, double half_width) const {
  const double waves = std::abs(problem.kernel.state().wavenumber.real()) * half_width / std::numbers::pi;
  const double per_wave = order_per_wave(problem.dimensions);
  // In three dimensions, the orders that pass their test outgrow this guess, and each try then takes long.
  const double reached_share = problem.dimensions == 3 ? 0.74 : 1;
  const double most_waves = reached_share * (highest_order(problem) - base_order + 0.5) / per_wave;
  // The largest boxes with expansions are a quarter as wide as the root.
  if (waves >= most_waves) {
    fail<ValueError>(
        "{}: the points span {:.4g} wavelengths, but at this accuracy {:.4g} are the most; lower k or the accuracy, or "
        "use fmm.direct",
        problem.label, 4 * waves, 4 * most_waves);
  }
  if (const double rounding = 4 * waves * 4e-7; problem.real == float32 && tol > 0 && rounding > tol) {
    fail<ValueError>(
        "{}: tol is {}, but over {:.4g} wavelengths float32 can reach {:.1e}; raise tol, or give the points as float64",
        problem.label, tol, 4 * waves, rounding);
  }
  return base_order + static_cast<int>(std::lround(per_wave * waves));
}

double Accuracy::allowance(int derivatives) const {
  return tol * margin * (is_shared ? near_share[derivatives] : 1) * (is_planar ? planar_share : 1);
}

/// A distant source's potential is nearly constant over a small box, and errors in that constant grow in the gradient
/// as the box shrinks; dipoles mirror this. Laplace's expansions carry constants exactly, and so are immune.
bool Accuracy::fears_depth(const Problem& problem) {
  return problem.derivatives() > 0 && problem.kernel.state().family != Family::laplace;
}

int Accuracy::deepest_level(const Problem& problem) const {
  const double rounding = problem.real == float32 ? 3e-7 : 3e-14, share = is_planar ? planar_share : 1;
  return tol > 0 && fears_depth(problem) ? static_cast<int>(std::log2(share * tol / rounding))
                                         : tree::Options().max_level;
}

}  // namespace treadle::detail::multipole
