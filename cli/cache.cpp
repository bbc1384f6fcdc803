#include <fmt/core.h>

#include "command.hpp"
#include "core/environment.hpp"
#include "printing.hpp"
#include "runtime/cache_directory.hpp"
#include "runtime/disk_cache.hpp"

namespace treadle::cli {
namespace {

/// Says so if the cache is off. If it cannot be used, the library has given the reason.
bool has_cache() {
  if (detail::cache_directory()) return true;
  if (detail::environment_text("TREADLE_CACHE") != "0") throw FileError("there is no cache that can be used");
  fmt::print("The cache is off, since TREADLE_CACHE=0.\n");
  return false;
}

void show_cache() {
  if (!has_cache()) return;
  const detail::CacheContents contents = detail::cache_contents();
  print_aligned({{"directory", contents.directory},
                 {"kernels", std::to_string(contents.entries)},
                 {"size", format_bytes(contents.bytes)},
                 {"limit", format_bytes(detail::cache_budget())}});
}

void empty_cache() {
  if (!has_cache()) return;
  const detail::CacheContents removed = detail::clear_cache();
  fmt::print("Removed {} kernel{} ({}) from {}\n", removed.entries, removed.entries == 1 ? "" : "s",
             format_bytes(removed.bytes), removed.directory.string());
}

}  // namespace

Command cache_command() {
  return {
      .name = "cache",
      .summary = "Show or clear the cache of compiled kernels, or make a bundle",
      .notes = "TREADLE_CACHE_DIR moves the cache, TREADLE_CACHE_BYTES limits it, and TREADLE_CACHE=0 turns it off.",
      .run = show_cache,
      .subcommands = {
          {.name = "show", .summary = "Print its directory, size and limit (the default)", .run = show_cache},
          {.name = "clear", .summary = "Delete its kernels, and nothing else in its directory", .run = empty_cache},
          bundle_command()}};
}

}  // namespace treadle::cli
