#include "treadle/pde/evolve.hpp"

#include <chrono>

#include "core/fail.hpp"
#include "pde/checkpoint.hpp"
#include "pde/stepper.hpp"
#include "pde/timetable.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/array.hpp"

namespace treadle {
namespace detail::waves {
namespace {

using WallClock = std::chrono::steady_clock;

bool is_finite(const Array& state) { return all(isfinite(state)).item<bool>(); }

/// One call of `evolve`.
class Evolution {
 public:
  Evolution(const Array& psi, const pde::Equation& equation, const pde::Options& options)
      : options_(options),
        mesh_("evolve", psi, equation.box),
        timetable_(mesh_, options, static_cast<bool>(equation.diffusion)),
        model_(mesh_, equation, options.noise, options.start, options.time / static_cast<double>(timetable_.steps)),
        stepper_(model_),
        sampler_(model_, options),
        now_{mesh_.copy_of(psi)},
        backup_(mesh_.new_state()) {
    if (timetable_.estimates) now_.coarse = mesh_.new_state();
    if (!options.checkpoint.empty()) checkpoint_.emplace(model_, options, timetable_, sampler_, now_.state);
    warn_of_coarse_noise();
  }

  pde::Run run() {
    if (checkpoint_ && checkpoint_->exists()) {
      model_.noise.seed = checkpoint_->load(now_, sampler_);
      saved_position_ = now_.position;
    } else {
      begin();
    }
    while (!is_stopped() && now_.position < timetable_.steps) {
      if (WallClock::now() - saved_at_ >= std::chrono::duration<double>(options_.checkpoint_seconds)) save();
      timetable_.is_adaptive ? take_interval() : take_batch();
    }
    save();
    return report();
  }

 private:
  void warn_of_coarse_noise() {
    if (!model_.diffusion.code || mesh_.ndim() == 0 || timetable_.is_adaptive) return;
    const double turn = stepper_.linear().highest_frequency() * model_.step;
    if (turn <= 0.5) return;
    now_.warnings.push_back(fmt::format(
        "evolve: the fastest mode turns by {:.3g} radians in a step, and above 0.5 it gets too little noise; take at "
        "least {:.0f} steps",
        turn, std::ceil(2 * turn * static_cast<double>(timetable_.steps))));
  }

  void begin() {
    if (!is_finite(now_.state)) fail<ValueError>("evolve: the initial state holds NaN or an infinity");
    stepper_.project(now_.state);
    if (now_.coarse) now_.coarse->assign(now_.state);
    record(sampler_.measure(now_.state, {}, model_.start), 0);
    save();
  }

  bool is_stopped() {
    const bool is_sampled = now_.position % timetable_.interval == 0;
    is_stopped_ = is_stopped_ || (options_.progress && options_.progress(report())) ||
                  (is_sampled && options_.until && options_.until(report()));
    return is_stopped_;
  }

  void save() {
    if (!checkpoint_ || saved_position_ == now_.position) return;
    checkpoint_->save(model_.noise.seed.value_or(0), now_, sampler_);
    saved_position_ = now_.position, saved_at_ = WallClock::now();
  }

  double time_at(int64_t position) const {
    return position == timetable_.steps ? options_.start + options_.time : model_.time_after(position);
  }

  /// A position as the number of a step of this level.
  static int64_t on_level(int64_t position, int level) { return level < 0 ? position / 2 : position << level; }

  /// Takes the steps of a level from `first` up to `end`, and applies the filter where it is due.
  void advance(const Array& psi, int level, int64_t first, int64_t end) {
    const int64_t period = on_level(timetable_.filter_period, level);
    while (first < end) {
      const int64_t next = std::min(next_multiple(first, period), end);
      stepper_.advance(stepper_.fields_for(psi), level, first, next - first);
      if (options_.filter && next % period == 0)
        options_.filter(psi.reshape(mesh_.given_shape), time_at(next / period * timetable_.filter_period));
      first = next;
    }
  }

  void take_batch() {
    const int64_t first = now_.position;
    const int64_t end = std::min(first + timetable_.batch, next_multiple(first, timetable_.interval));
    backup_.assign(now_.state);
    advance(now_.state, 0, first, end);
    if (!is_finite(now_.state)) find_divergence(end);
    if (now_.coarse) advance(*now_.coarse, -1, first / 2, end / 2);
    now_.position = now_.steps_taken = end;
    if (end % timetable_.interval != 0) return;
    record(sampler_.measure(now_.state, now_.coarse, time_at(end)), state_error());
  }

  /// Takes the batch again, step by step.
  [[noreturn]] void find_divergence(int64_t end) {
    for (; now_.position + 1 < end; now_.steps_taken = ++now_.position) {
      now_.state.assign(backup_);
      advance(now_.state, 0, now_.position, now_.position + 1);
      if (!is_finite(now_.state)) break;
      backup_.assign(now_.state);
    }
    now_.state.assign(backup_);
    throw pde::Diverged(
        fmt::format("evolve: the state turned NaN or infinite at t = {:.10g}, in step {} of {}; take more "
                    "steps, or check the equation",
                    time_at(now_.position + 1), now_.position + 1, timetable_.steps),
        report());
  }

  /// Doubles the steps until they meet the tolerances. Each rejected result is the next one's comparison.
  void take_interval() {
    const int64_t end = now_.position + timetable_.interval;
    Array& coarse = now_.coarse.value();
    backup_.assign(now_.state);
    auto level = static_cast<int>(now_.level);
    if (!try_interval(coarse, level - 1)) return;
    for (; try_interval(now_.state, level); ++level) {
      const double error = state_error();
      const Sampler::Readings readings = sampler_.measure(now_.state, coarse, time_at(end));
      const int64_t steps = timetable_.interval << level;
      if (error <= options_.tol.value_or(INFINITY) && sampler_.meets_tolerances(readings)) {
        now_.position = end, now_.steps_taken += steps, now_.level = std::max(level - 1, 0);
        return record(readings, error);
      }
      if (2 * steps > options_.max_steps || level == deepest_level) give_up(end, steps, error);
      std::swap(now_.state, coarse);
    }
  }

  /// Takes the next interval into `psi`. If the run is stopped meanwhile, it stays at the interval's start.
  bool try_interval(const Array& psi, int level) {
    psi.assign(backup_);
    const int64_t end = on_level(now_.position + timetable_.interval, level);
    for (int64_t first = on_level(now_.position, level); first < end && !is_stopped_; first += timetable_.batch) {
      advance(psi, level, first, std::min(first + timetable_.batch, end));
      is_stopped_ = options_.progress && options_.progress(report(backup_));
    }
    if (is_stopped_) now_.state.assign(backup_);
    return !is_stopped_;
  }

  [[noreturn]] void give_up(int64_t end, int64_t steps, double error) {
    const std::string outcome = std::isnan(error)
                                    ? "the state turns NaN or infinite"
                                    : fmt::format("a tolerance is missed (the state's error is {:.3g})", error);
    throw pde::Diverged(
        fmt::format("evolve: from t = {:.10g} to {:.10g}, {} even with {} steps; raise max_steps or samples, "
                    "or check the equation and the tolerance",
                    time_at(now_.position), time_at(end), outcome, steps),
        report(backup_));
  }

  double state_error() const { return now_.coarse ? largest_difference(now_.state, *now_.coarse, mesh_.wide) : 0; }

  void record(const Sampler::Readings& readings, double error) {
    sampler_.record(std::ssize(now_.times), readings, timetable_.estimates);
    now_.times.push_back(time_at(now_.position));
    if (timetable_.estimates) now_.errors.push_back(error);
  }

  pde::Run report() const { return report(now_.state); }
  pde::Run report(const Array& state) const {
    pde::Noise noise = model_.noise;
    noise.position += now_.position;
    return {.state = state.reshape(mesh_.given_shape),
            .start = options_.start,
            .end = time_at(now_.position),
            .noise = noise,
            .steps = now_.steps_taken,
            .is_complete = now_.position == timetable_.steps,
            .times = now_.times,
            .samples = sampler_.first(std::ssize(now_.times)),
            .errors = now_.errors,
            .warnings = now_.warnings};
  }

  const pde::Options& options_;
  Mesh mesh_;
  Timetable timetable_;
  Model model_;
  Stepper stepper_;
  Sampler sampler_;
  Progress now_;
  /// The state at the start of the current batch, or of an adaptive run's interval.
  Array backup_;
  bool is_stopped_ = false;

  std::optional<Checkpoint> checkpoint_;
  int64_t saved_position_ = -1;
  WallClock::time_point saved_at_ = WallClock::now();
};

}  // namespace
}  // namespace detail::waves

pde::Run pde::evolve(const Array& psi, const Equation& equation, const Options& options) {
  return detail::waves::Evolution(psi, equation, options).run();
}

}  // namespace treadle
