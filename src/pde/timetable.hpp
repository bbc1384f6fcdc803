#pragma once

#include "pde/mesh.hpp"
#include "treadle/pde/evolve.hpp"

namespace treadle::detail::waves {

/// When a run does what. Its options are checked, and all is counted in the steps that they give.
struct Timetable {
  Timetable(const Mesh& mesh, const pde::Options& options, bool has_noise);

  bool is_adaptive, estimates;
  /// In all, between samples, and between calls of the filter.
  int64_t steps, interval, filter_period;
  /// The most that run without a word to the host. It is even, and depends on no clock, so that results repeat.
  int64_t batch;
};

/// The first multiple of `period` after `position`.
inline int64_t next_multiple(int64_t position, int64_t period) { return (position / period + 1) * period; }

}  // namespace treadle::detail::waves
