#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace treadle::detail {

/// The directory of the kernel cache, created private to this user: TREADLE_CACHE_DIR, else `treadle` under
/// XDG_CACHE_HOME or ~/.cache. Nothing if the cache is off, or after one warning if the directory is unsafe or cannot
/// be made. Each call looks afresh, since it may have been deleted or replaced. It may be read-only or full.
std::optional<std::filesystem::path> cache_directory();

/// Reports a problem with the cache on stderr, unless this process has already reported one.
void warn_of_cache(std::string_view problem);

/// A file name that no other process, on any host, will choose.
std::string random_name();

}  // namespace treadle::detail
