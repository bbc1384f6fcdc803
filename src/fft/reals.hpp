#pragma once

#include "fft/job.hpp"

namespace treadle::detail::fourier {

/// Runs a job of one axis between its n reals and their n / 2 + 1 bins. The codes must have been checked.
void run_on_reals(Job job, const CodePointer& from, const CodePointer& to, Device device);

}  // namespace treadle::detail::fourier
