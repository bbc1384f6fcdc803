#pragma once

#include "treadle/array/array.hpp"
#include "treadle/fmm/kernel.hpp"

namespace treadle::detail::multipole {
struct PlanState;
}

namespace treadle::tree {
struct Tree;
}

// The sums u(x) = Σ q G(|x - y|) + v · ∇_y G(|x - y|) over sources y with charges q and dipoles v, at targets x.
//
// Points have the shape (n, d), where d is 2 or 3. The work is in float32 if all points are, and else in float64.
namespace treadle::fmm {

/// The sources' q and v, real or complex. Either may be left out. Leading axes hold several weight vectors, and must be
/// the same for both.
struct Weights {
  /// Of shape (..., n) and (..., n, d).
  std::optional<Array> charges, dipoles;
};

/// The sums, which are complex if the kernel or a weight is. The leading axes are those of the weights.
struct Fields {
  /// u, of shape (..., m).
  Array potential;
  /// ∇u, of shape (..., m, d), if it was asked for.
  std::optional<Array> gradient;
};

/// Another kernel for exactly those pairs that are closer than a radius.
struct NearField {
  Kernel kernel;
  double radius;
};

/// Where the sums are wanted, which ones, and how accurately.
struct Options {
  /// Of shape (m, d). By default, the sources.
  std::optional<Array> targets;
  /// The relative ℓ2 error of each field over all targets: by default 1e-6, or 1e-3 in float32.
  std::optional<double> tol;
  /// The order of the expansions, instead of a tolerance.
  std::optional<int> order;
  /// Whether to find ∇u too.
  bool gradient = false;
  /// Whether a Plan may be given dipoles, which take a higher order.
  bool dipoles = false;
  /// Replaces the kernel at short range.
  std::optional<NearField> near;
  /// How many points a box may hold before it is split. By default it suits the order and the device.
  std::optional<int64_t> leaf_limit;
};

/// The fast multipole method on fixed points: their tree, its lists and the operators. Copies share them.
class Plan {
 public:
  /// Waits for the device. Throws ValueError, with the limit, for a tolerance, order or wavenumber out of reach.
  Plan(const Kernel& kernel, const Array& sources, const Options& options = {});

  /// The sums for these weights. It does not wait for the device.
  Fields operator()(const Weights& weights) const;

  /// The same plan for other points, however many, with the operators that this one has. It needs targets if this has
  /// them. Like a new plan, it makes a trial sum and raises its orders if it must. Without `check`, it trusts that the
  /// points lie much as before.
  Plan moved(const Array& sources, const std::optional<Array>& targets = {}, bool check = true) const;

  /// The tree of the sources and targets.
  const tree::Tree& tree() const;
  /// The order at each level of the tree. The first two levels have no expansions, and so have 0.
  std::vector<int> orders() const;

 private:
  explicit Plan(std::shared_ptr<const detail::multipole::PlanState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::multipole::PlanState> state_;
};

/// Makes a plan and runs it once. Few points are summed directly, unless an order or a leaf limit is given.
Fields evaluate(const Kernel& kernel, const Array& sources, const Weights& weights, const Options& options = {});

/// Sums every pair, exactly but for rounding. It takes no notice of `tol`, `order` and `leaf_limit`.
Fields direct(const Kernel& kernel, const Array& sources, const Weights& weights, const Options& options = {});

}  // namespace treadle::fmm
