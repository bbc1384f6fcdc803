#pragma once

#include "fft/job.hpp"
#include "fft/pass.hpp"

namespace treadle::detail::fourier {

/// The digits of a job's whole index space, and the passes over them.
struct Spelling {
  Spelling(const Job& job, const Capabilities& device);

  /// For a job of one split axis: what remains to do once its slowest digit is transformed, and cut to this extent.
  Spelling past_slowest(int64_t extent) const;

  /// Launches the passes, between which the points are in `work`. If it `reorders_first`, they start at the last digit.
  void run(const Job& job, bool reorders_first, const Code& from, const Code& work, const Code& to) const;

  Digits digits;
  /// Positions among the digits, slowest first.
  AxisList transformed;
  /// One that has no digits.
  std::optional<int> awkward_axis;
};

}  // namespace treadle::detail::fourier
