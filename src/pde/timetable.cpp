#include "pde/timetable.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "pde/model.hpp"
#include "pde/settings.hpp"

namespace treadle::detail::waves {
namespace {

bool has_tolerance(const pde::Options& options) {
  bool found = false;
  const auto note = [&](const std::optional<double>& tolerance) {
    if (tolerance && !(*tolerance > 0)) fail<ValueError>("evolve: a tolerance is {}, but must be positive", *tolerance);
    found |= tolerance.has_value();
  };
  note(options.tol);
  for (const auto& [name, observable] : options.observables) note(observable.tol);
  return found;
}

}  // namespace

Timetable::Timetable(const Mesh& mesh, const pde::Options& options, bool has_noise)
    : is_adaptive(has_tolerance(options)), estimates(is_adaptive || options.estimate_errors) {
  if (!std::isfinite(options.time + options.start))
    fail<ValueError>("evolve: the start is {} and the time {}, but both must be finite", options.start, options.time);
  if (has_noise && options.time < 0)
    fail<ValueError>("evolve: the time is {}, but an equation with noise cannot run backwards", options.time);
  if (options.samples < 1 || options.samples >= noise_positions / 2)
    fail<ValueError>("evolve: samples is {}, but must be from 1 to 2^39 - 1", options.samples);
  steps = is_adaptive && options.steps == 0 ? 2 * options.samples : options.steps;
  if (steps < 1) fail<ValueError>("evolve: steps is {}; give at least 1, or a tolerance as `tol`", steps);
  if (steps > noise_positions - std::max<int64_t>(options.noise.position, 0))
    fail<ValueError>("evolve: {} steps from the position {} pass 2^40", steps, options.noise.position);
  if (steps % options.samples != 0)
    fail<ValueError>("evolve: {} steps do not divide into {} samples; make them a multiple", steps, options.samples);
  interval = steps / options.samples;

  const int64_t pair = estimates ? 2 : 1;
  filter_period = options.filter_every.value_or(pair);
  if (filter_period < 1) fail<ValueError>("evolve: filter_every is {}, but must be at least 1", filter_period);
  if (interval % pair != 0 || filter_period % pair != 0) {
    fail<ValueError>("evolve: errors are estimated from doubled steps, so those between {} must be even, not {}",
                     interval % pair != 0 ? "samples" : "filters", interval % pair != 0 ? interval : filter_period);
  }
  filter_period = options.filter ? std::min(filter_period, steps + 2) : steps;
  if (is_adaptive && options.max_steps < interval)
    fail<ValueError>("evolve: max_steps is {}, but each interval starts with {}", options.max_steps, interval);
  if (!(options.checkpoint_seconds >= 0))
    fail<ValueError>("evolve: checkpoint_seconds is {}, but must be at least 0", options.checkpoint_seconds);

  const WaveSettings& settings = wave_settings();
  const auto [points, least] = mesh.device.capabilities().prefers_tiles ? settings.tiled_batch : settings.chunked_batch;
  batch = std::min(std::max(points / element_count(mesh.shape()), least), settings.most_batch_steps) / 2 * 2;
}

}  // namespace treadle::detail::waves
