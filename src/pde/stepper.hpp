#pragma once

#include <map>

#include "pde/sweeps.hpp"
#include "treadle/plan/plan.hpp"

namespace treadle::detail::waves {

/// Takes steps by the fastest schedule that a model allows.
class Stepper {
 public:
  explicit Stepper(const Model& model);

  /// The states that steps work in. A run holds them only while it steps, which leaves room for what it does between.
  struct Fields {
    /// ψ itself, the second field, and a third that has no elements unless there is a projector.
    Array a, b, stage;
  };
  Fields fields_for(const Array& psi) const;

  /// Takes `count` steps of this level in place, from the one with the number `first` on. Its rounding depends on how a
  /// run is cut into such calls, and on nothing else.
  void advance(const Fields& fields, int level, int64_t first, int64_t count);
  /// Applies the projector, if there is one.
  void project(const Array& psi) const;
  /// Makes what steps of this level need, which a recording could not.
  void prepare(int level);

  const Linear& linear() const { return linear_; }

 private:
  enum class Schedule : uint8_t {
    /// Pointwise kernels between whole transforms.
    plain,
    /// The same with the projector after each stage.
    projected,
    /// For any L: the phases are in sweeps along the last axis, and the other axes have whole transforms.
    spectral,
    /// Sweeps along the axes, there and back, with the phases in those that turn.
    fused,
    /// One kernel takes all the steps of a line, or of a point.
    resident,
  };
  struct Level {
    Array propagator;
    /// Several of `continue_step`.
    std::optional<Plan> plan;
  };

  Schedule choose_schedule() const;
  void open(const Fields& fields, const Clock& clock) const;
  /// The rest of an open step. `ending` closes it, or joins it to the next.
  void continue_step(const Fields& fields, const Clock& clock, Phase ending) const;
  void sweep(const LineSweep& sweep, const Fields& fields, const Clock& clock) const;
  /// A phase, within a sweep along this axis if the schedule has sweeps.
  void apply(Phase phase, int axis, const Fields& fields, const Clock& clock) const;
  /// What those sweeps leave of D.
  void propagate_both(const Fields& fields, int level) const;
  void projected_midpoint(const Fields& fields, const Clock& clock) const;

  const Model& model_;
  Linear linear_;
  Schedule schedule_;
  std::map<int, Level> levels_;
};

}  // namespace treadle::detail::waves
