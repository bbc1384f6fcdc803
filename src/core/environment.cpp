#include "core/environment.hpp"

#include <charconv>
#include <cstdlib>

#include "core/fail.hpp"

namespace treadle::detail {

std::optional<std::string> environment_text(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool environment_flag(const char* name) { return environment_text(name).value_or("0") != "0"; }

std::optional<int64_t> environment_integer(const char* name, int64_t least) {
  const auto text = environment_text(name);
  if (!text) return std::nullopt;
  int64_t value = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error != std::errc() || stop != end || value < least) {
    fail<ValueError>("{} is '{}'; it must be a whole number of at least {}", name, *text, least);
  }
  return value;
}

}  // namespace treadle::detail
