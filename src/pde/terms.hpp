#pragma once

#include "array/passing.hpp"
#include "fft/butterfly.hpp"
#include "pde/noise.hpp"

// The pointwise part of a step, which every schedule shares. With N = h F + G ΔW and the half-step propagator D, a step
// carries a pair of fields (a, b) through
//
//     opening:  (ψ, N(ψ))      D of both      midpoint:  (a + k3, a + (k1 + 2 k2 + 2 k3) / 6)
//                              D of both      closing:   ψ' = b + N(a) / 6
namespace treadle::detail::waves {

using fourier::Point;
using fourier::Points;

/// `joining` closes one step and opens the next.
enum class Phase : uint8_t { opening, midpoint, joining, closing };

/// Which step a launch works on: the one that is `offset` after `first`, which may be a stand-in.
struct Clock {
  Clock operator+(int64_t steps) const { return {level, first, offset + steps}; }

  int level;
  Scalar first;
  int64_t offset = 0;
};

/// A point of one trajectory, in traced code.
struct Site {
  /// Both are int64s.
  Value trajectory, cell;
  /// Along each axis of the grid.
  std::vector<Value> indices;
};

/// A value for each component of each of the two fields.
struct Pair {
  Points a, b;
};

/// a + weight · b.
Points add_scaled(const Points& a, const Operand& weight, const Points& b);

/// A model's terms as part of a call. The grid's shape is compiled in.
class Terms {
 public:
  Terms(Call& call, const Model& model, const Clock& clock);

  // While tracing.
  /// The clock's step.
  Value step() const { return first_() + offset_(); }
  /// Where a state has a component of a site.
  Value position(const Site& site, int component) const;
  Points load(const View& state, const Site& site) const;
  void store(const View& state, const Site& site, const Points& values) const;

  /// F - i V ψ, at this share of a step.
  Points rate(const Points& psi, const Site& site, const Value& step, double share) const;
  /// N, at this share of a step.
  Points change(const Points& psi, const Site& site, const Value& step, double share) const;
  void apply(Phase phase, Pair& pair, const Site& site, const Value& step) const;

 private:
  Points change(const Points& psi, const Site& site, const Value& step, double share, const Value& dw) const;
  Value draw(const Site& site, const Value& step) const;
  Value time_at(const Value& step, double share) const;
  Value coordinates_of(const Site& site) const;
  Points components_of(const Value& result) const;
  Value potential_at(const Site& site, int component, const Value& evaluated) const;

  const Model& model_;
  const Mesh& mesh_;
  Port drift_, diffusion_, potential_;
  std::optional<Increments> increments_;
  Call::ArrayArgument potential_values_{}, chemical_potential_{};
  Call::ScalarArgument first_{}, offset_{}, start_{}, tick_{}, span_{};
  std::vector<Call::ScalarArgument> spacings_, centres_;
};

}  // namespace treadle::detail::waves
