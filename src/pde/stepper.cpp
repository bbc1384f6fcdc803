#include "pde/stepper.hpp"

#include <numeric>

#include "pde/pointwise.hpp"
#include "pde/settings.hpp"
#include "treadle/array.hpp"
#include "treadle/fft.hpp"

namespace treadle::detail::waves {

Stepper::Stepper(const Model& model) : model_(model), linear_(model), schedule_(choose_schedule()) {}

Stepper::Fields Stepper::fields_for(const Array& psi) const {
  const Mesh& mesh = model_.mesh;
  return {psi, mesh.new_state(),
          schedule_ == Schedule::projected ? mesh.new_state() : empty(0, mesh.dtype, mesh.device)};
}

Stepper::Schedule Stepper::choose_schedule() const {
  const int last = model_.mesh.ndim() - 1;
  if (last < 0) return Schedule::resident;
  if (linear_.mask()) return Schedule::projected;
  if (wave_settings().is_plain || !can_sweep(model_.mesh, last)) return Schedule::plain;
  if (last == 0) return Schedule::resident;
  const bool fits = can_sweep(model_.mesh, 0) && can_sweep(model_.mesh, last - 1);
  return fits && linear_.is_separable() ? Schedule::fused : Schedule::spectral;
}

void Stepper::prepare(int level) {
  if (levels_.contains(level)) return;
  // Such a propagator is as large as a trajectory.
  if (!linear_.is_separable()) levels_.clear();
  const bool is_normalised = schedule_ == Schedule::fused || schedule_ == Schedule::resident;
  levels_[level].propagator = linear_.propagator(model_.step_at(level) / 2, is_normalised);
}

void Stepper::advance(const Fields& fields, int level, int64_t first, int64_t count) {
  prepare(level);
  auto& [propagator, plan] = levels_.at(level);
  const auto clock_at = [&](int64_t step) { return Clock{level, Scalar::of(step)}; };
  if (model_.mesh.ndim() == 0) return step_without_grid(model_, clock_at(first), count, propagator, fields.a);
  if (schedule_ == Schedule::resident)
    return sweep({0, Phase::opening, Phase::midpoint, Phase::closing, count}, fields, clock_at(first));

  const int64_t last = first + count - 1, recorded = wave_settings().recorded_steps;
  open(fields, clock_at(first));
  if (!plan && count > 2 * recorded) {
    const auto several = [&](const Array& a, const Array& b, const Array& stage, const Scalar& step) {
      for (int64_t k = 0; k < recorded; ++k) continue_step({a, b, stage}, Clock{level, step} + k, Phase::joining);
    };
    plan.emplace(several, fields.a, fields.b, fields.stage, Scalar::of(first));
  }
  for (; plan && first + recorded <= last; first += recorded)
    (*plan)(fields.a, fields.b, fields.stage, Scalar::of(first));
  for (; first <= last; ++first) continue_step(fields, clock_at(first), first < last ? Phase::joining : Phase::closing);
}

void Stepper::sweep(const LineSweep& sweep, const Fields& fields, const Clock& clock) const {
  launch_sweep(sweep, model_, linear_, clock, levels_.at(clock.level).propagator, fields.a, fields.b);
}

void Stepper::apply(Phase phase, int axis, const Fields& fields, const Clock& clock) const {
  if (schedule_ == Schedule::plain || schedule_ == Schedule::projected)
    return apply_phase(phase, model_, clock, fields.a, fields.b);
  LineSweep turn{.axis = axis, .is_spectral = schedule_ == Schedule::spectral};
  (phase == Phase::opening ? turn.first : phase == Phase::closing ? turn.last : turn.middle) = phase;
  sweep(turn, fields, clock);
}

void Stepper::open(const Fields& fields, const Clock& clock) const {
  apply(Phase::opening, model_.mesh.ndim() - 1, fields, clock);
}

void Stepper::continue_step(const Fields& fields, const Clock& clock, Phase ending) const {
  const int last = model_.mesh.ndim() - 1;
  const bool is_projected = schedule_ == Schedule::projected;
  propagate_both(fields, clock.level);
  is_projected ? projected_midpoint(fields, clock)
               : apply(Phase::midpoint, schedule_ == Schedule::fused ? 0 : last, fields, clock);
  propagate_both(fields, clock.level);
  apply(is_projected ? Phase::closing : ending, last, fields, clock);
  if (!is_projected) return;
  project(fields.a);
  if (ending == Phase::joining) open(fields, clock + 1);
}

void Stepper::propagate_both(const Fields& fields, int level) const {
  const Mesh& mesh = model_.mesh;
  const Array& propagator = levels_.at(level).propagator;
  if (schedule_ == Schedule::fused) {
    if (mesh.ndim() == 3) propagate_along(1, mesh, linear_, propagator, fields.a, fields.b);
    return;
  }
  std::vector<int> axes(mesh.ndim() - (schedule_ == Schedule::spectral));
  std::iota(axes.begin(), axes.end(), 2);
  for (const Array& field : {fields.a, fields.b}) fft::filter(field, linear_.response(propagator), field, axes);
}

void Stepper::project(const Array& psi) const {
  if (const auto& mask = linear_.mask()) fft::filter(psi, *mask, psi, model_.mesh.grid_axes());
}

// D follows, and projects both fields, so the third stage needs no projection of its own.
void Stepper::projected_midpoint(const Fields& fields, const Clock& clock) const {
  const auto& [a, b, stage] = fields;
  midpoint_change(model_, clock, a, b, stage);
  project(stage);
  b.assign(a + b / 6 + stage / 3);
  midpoint_change(model_, clock, a, stage, stage);
  b.assign(b + stage / 3);
  a.assign(a + stage);
}

}  // namespace treadle::detail::waves
