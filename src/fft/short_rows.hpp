#pragma once

#include "fft/pass.hpp"

namespace treadle::detail::fourier {

/// Launches a sweep in a quicker way, if it is one of short rows between plain arrays on a CPU. Returns whether it is.
bool launch_on_short_rows(const Sweep& sweep, const Code& from, const Code& to);

}  // namespace treadle::detail::fourier
