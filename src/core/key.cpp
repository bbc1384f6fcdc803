#include "treadle/core/detail/key.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace treadle::detail {

Key& Key::add(std::string_view text) {
  const XXH128_hash_t digest = XXH3_128bits(text.data(), text.size());
  return add(digest.low64).add(digest.high64);
}

std::string Key::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

}  // namespace treadle::detail
