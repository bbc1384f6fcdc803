#pragma once

#include <string_view>

namespace treadle::detail {

/// The text of prelude/<name>.h, which the build embeds.
std::string_view prelude(std::string_view name);

}  // namespace treadle::detail
