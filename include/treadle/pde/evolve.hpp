#pragma once

#include <filesystem>
#include <map>

#include "treadle/core/error.hpp"
#include "treadle/pde/samples.hpp"

namespace treadle::pde {

/// The Wiener increments of a diffusion. Each depends only on the seed, the trajectory's number, the source, the cell
/// and the step's position. Its mean square is the step divided by the volume of a cell.
struct Noise {
  /// By default, one is picked at random.
  std::optional<uint64_t> seed;
  /// The length of `dw`. By default there is one source for each component.
  std::optional<int> sources;
  /// Whether `dw` is complex, with half that mean square in each part.
  bool is_complex = false;
  /// The position of the first step.
  int64_t position = 0;
  /// The number of the first trajectory.
  int64_t first_trajectory = 0;
};

/// How far an evolution has come.
struct Run {
  /// At the time `end`. It is complex, and has the shape of the initial state.
  Array state;
  /// The times of the initial state and of this one.
  double start = 0, end = 0;
  /// What a run that continues this one should take, so that it repeats no increment.
  Noise noise;
  /// Those that led to the state.
  int64_t steps = 0;
  /// False if it was stopped early, or is still going.
  bool is_complete = false;

  /// When samples were taken, and what each observable gave.
  std::vector<double> times;
  std::map<std::string, Samples> samples;
  /// For each time, if errors are estimated: the largest relative L2 difference of a trajectory's state from that of
  /// the run with doubled steps. Without noise, the true error is about a fifteenth of it.
  std::vector<double> errors;
  /// Reasons to doubt the result, such as steps that are too long for the noise.
  std::vector<std::string> warnings;
};

/// How a run steps, what it records, and when it stops.
struct Options {
  /// How long to evolve, and in how many steps. Adaptive runs take no fewer, and by default two for each sample.
  double time = 0;
  int64_t steps = 0;
  /// The time of the initial state.
  double start = 0;
  /// What the diffusion gets as `dw`.
  Noise noise;

  /// They are sampled at the start, and at the end of each of `samples` equal intervals.
  std::map<std::string, Observable> observables;
  int64_t samples = 1;

  /// Whether to run with doubled steps too, on the same path of the noise.
  bool estimate_errors = false;
  /// Makes the steps adapt, so that each interval adds no more than this to the state's estimated error.
  std::optional<double> tol;
  /// The most steps that an adaptive run may take in one interval.
  int64_t max_steps = 16384;

  /// Changes the state in place, after every `filter_every` of the given steps. By default that is each step, or each
  /// second one if errors are estimated.
  std::function<void(const Array& state, double t)> filter;
  std::optional<int64_t> filter_every;

  /// Stop the run by returning true. The first is asked after each sample, and the second between batches of steps.
  /// The run's arrays change after they return.
  std::function<bool(const Run&)> until, progress;

  /// A file that is replaced at the start, at the end, and in between whenever `checkpoint_seconds` have passed. If it
  /// exists already, the run resumes from it.
  std::filesystem::path checkpoint;
  double checkpoint_seconds = 60;
};

/// The state is no longer finite, or an adaptive run cannot reach its tolerance.
struct Diverged : ValueError {
  Diverged(const std::string& message, Run run)
      : ValueError(message), run(std::make_shared<const Run>(std::move(run))) {}

  /// Up to the last good state.
  std::shared_ptr<const Run> run;
};

/// Integrates by the fourth-order Runge-Kutta method in the interaction picture. It works in single precision on
/// float32 and complex64, and in double precision on all other numbers. `psi` is not changed.
Run evolve(const Array& psi, const Equation& equation, const Options& options);

}  // namespace treadle::pde
