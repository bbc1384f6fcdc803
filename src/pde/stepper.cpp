#include "pde/stepper.hpp"

#include <numeric>

#include "pde/pointwise.hpp"
#include "pde/settings.hpp"
#include "treadle/array.hpp"
#include "treadle/fft.hpp"

namespace treadle::detail::waves {

Stepper::Stepper(const Model& model)
    : model_(model), linear_(model), schedule_(choose_schedule()), b_(model.mesh.new_state()) {
  if (schedule_ == Schedule::projected) stage_ = model.mesh.new_state();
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

void Stepper::advance(const Array& psi, int level, int64_t first, int64_t count) {
  prepare(level);
  auto& [propagator, plan] = levels_.at(level);
  const auto clock_at = [&](int64_t step) { return Clock{level, Scalar::of(step)}; };
  if (model_.mesh.ndim() == 0) return step_without_grid(model_, clock_at(first), count, propagator, psi);
  if (schedule_ == Schedule::resident)
    return sweep({0, Phase::opening, Phase::midpoint, Phase::closing, count}, psi, clock_at(first));

  const int64_t last = first + count - 1, recorded = wave_settings().recorded_steps;
  open(psi, clock_at(first));
  if (!plan && count > 2 * recorded) {
    const auto several = [&](const Array& a, const Scalar& step) {
      for (int64_t k = 0; k < recorded; ++k) continue_step(a, Clock{level, step} + k, Phase::joining);
    };
    plan.emplace(several, psi, Scalar::of(first));
  }
  for (; plan && first + recorded <= last; first += recorded) (*plan)(psi, Scalar::of(first));
  for (; first <= last; ++first) continue_step(psi, clock_at(first), first < last ? Phase::joining : Phase::closing);
}

void Stepper::sweep(const LineSweep& sweep, const Array& a, const Clock& clock) const {
  launch_sweep(sweep, model_, linear_, clock, levels_.at(clock.level).propagator, a, b_);
}

void Stepper::apply(Phase phase, int axis, const Array& a, const Clock& clock) const {
  if (schedule_ == Schedule::plain || schedule_ == Schedule::projected) return apply_phase(phase, model_, clock, a, b_);
  LineSweep turn{.axis = axis, .is_spectral = schedule_ == Schedule::spectral};
  (phase == Phase::opening ? turn.first : phase == Phase::closing ? turn.last : turn.middle) = phase;
  sweep(turn, a, clock);
}

void Stepper::open(const Array& a, const Clock& clock) const {
  apply(Phase::opening, model_.mesh.ndim() - 1, a, clock);
}

void Stepper::continue_step(const Array& a, const Clock& clock, Phase ending) const {
  const int last = model_.mesh.ndim() - 1;
  const bool is_projected = schedule_ == Schedule::projected;
  propagate_both(a, clock.level);
  is_projected ? projected_midpoint(a, clock)
               : apply(Phase::midpoint, schedule_ == Schedule::fused ? 0 : last, a, clock);
  propagate_both(a, clock.level);
  apply(is_projected ? Phase::closing : ending, last, a, clock);
  if (!is_projected) return;
  project(a);
  if (ending == Phase::joining) open(a, clock + 1);
}

void Stepper::propagate_both(const Array& a, int level) const {
  const Mesh& mesh = model_.mesh;
  const Array& propagator = levels_.at(level).propagator;
  if (schedule_ == Schedule::fused) {
    if (mesh.ndim() == 3) propagate_along(1, mesh, linear_, propagator, a, b_);
    return;
  }
  std::vector<int> axes(mesh.ndim() - (schedule_ == Schedule::spectral));
  std::iota(axes.begin(), axes.end(), 2);
  for (const Array& field : {a, b_}) fft::filter(field, linear_.response(propagator), field, axes);
}

void Stepper::project(const Array& psi) const {
  if (const auto& mask = linear_.mask()) fft::filter(psi, *mask, psi, model_.mesh.grid_axes());
}

void Stepper::projected_midpoint(const Array& a, const Clock& clock) const {
  midpoint_change(model_, clock, a, b_, stage_);
  project(stage_);
  b_.assign(a + b_ / 6 + stage_ / 3);
  midpoint_change(model_, clock, a, stage_, stage_);
  project(stage_);
  b_.assign(b_ + stage_ / 3);
  a.assign(a + stage_);
}

}  // namespace treadle::detail::waves
