#include "array/settings.hpp"

#include "core/environment.hpp"

namespace treadle::detail {

Settings& settings() {
  static Settings values{.eager = environment_flag("TREADLE_EAGER"),
                         .wide_indices = environment_flag("TREADLE_INDEX64")};
  return values;
}

}  // namespace treadle::detail
