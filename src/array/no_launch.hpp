#pragma once

#include <cstdint>

namespace treadle::detail {

/// As the number of groups, this makes Call::launch compile its kernel and launch nothing. With 0 it does neither.
inline constexpr int64_t no_launch = -1;

}  // namespace treadle::detail
