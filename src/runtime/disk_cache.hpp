#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "treadle/core/detail/key.hpp"

// Compiled kernels, one file each in cache_directory(). Processes share them without locks, which stall on network
// file systems: an entry appears by a rename, carries a checksum, and may vanish at any time.
namespace treadle::detail {

/// Nothing if the entry is missing or damaged.
std::optional<std::string> read_cached_binary(const Key& key);

/// Warns, once, if the entry cannot be written. Keeps the cache near TREADLE_CACHE_BYTES.
void store_cached_binary(const Key& key, std::string_view binary);

/// The same two for entries in any directory, which they neither refresh nor evict.
std::optional<std::string> read_cache_entry(const std::filesystem::path& directory, const Key& key);
std::error_code publish_cache_entry(const std::filesystem::path& directory, const Key& key, std::string_view binary);

/// TREADLE_CACHE_BYTES, or its default.
int64_t cache_budget();

struct CacheContents {
  std::filesystem::path directory;
  int64_t entries = 0, bytes = 0;
};

/// These tell what the cache holds, or held. They throw FileError if it cannot be listed, or an entry stays.
CacheContents cache_contents();
CacheContents clear_cache();

}  // namespace treadle::detail
