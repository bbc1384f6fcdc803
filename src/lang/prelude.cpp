#include "lang/prelude.hpp"

#include <stdexcept>
#include <string>
#include <utility>

namespace treadle::detail {

std::string_view prelude(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "preludes.inc"
  };
  for (const auto& [file, text] : files) {
    if (file == name) return text;
  }
  throw std::logic_error("no prelude named " + std::string(name));
}

}  // namespace treadle::detail
